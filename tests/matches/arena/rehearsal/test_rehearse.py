import json
import os
import subprocess
import sys

import chess
import pytest
from click.testing import CliRunner
from reconchess import GameHistory

from matches.arena.folder import MatchFolder, claimed_folder
from matches.cli import main
from tests.killing import visible
from tests.matches.arena.scripted_bots import KNIGHT_RUSH, START_ENGINE, marked_processes, wait_for, write_bot


def rehearse(bot, out, games, *options):
    """All the games are played at once, since the client looks for new ones only every 5 s."""
    arguments = ["rehearse", bot, "--out", out, "--games", games, "--at-once", games, *options]
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def result_of(out, number):
    return json.loads((out / f"results/{number:05}.json").read_text())


def test_a_sound_bot_plays_through_the_networks_faults(tmp_path):
    bot = write_bot(
        tmp_path / "rush.py",
        __init__="self.ballast = b'x' * (150 << 20)",
        handle_game_start="assert arguments[2] == 'Scripted'",
        choose_sense="return chess.E2",
        handle_sense_result="assert len(arguments[0]) == 9",
        choose_move=KNIGHT_RUSH,
        handle_game_end="assert arguments[2].get_winner_color() == self.white; time.sleep(0.6)",
    )
    faults = ["--fault", "5xx", "--fault", "drop", "--fault", "delay", "--fault-rate", 0.04]
    out, idle = tmp_path / "out", write_bot(tmp_path / "idle.py")
    outcome = rehearse(bot, out, 2, "--opponent", idle, "--seconds", 100, "--json", *faults)
    report = json.loads(outcome.stdout, parse_constant=pytest.fail)
    assert (outcome.exit_code, report["wins"], report["forfeits"], report["failures_after_the_end"]) == (0, 2, 0, 0)
    assert report["faults"]["delay"] > 50 and len(report["faults"]) > 1
    assert 0 < report["least_seconds_left"] < 100
    assert 150 < report["peak_memory_mb"] <= report["peak_total_memory_mb"]
    assert GameHistory.from_file(out / "games/00002.json").get_winner_color() == chess.BLACK


def test_each_failure_of_the_bots_is_a_forfeit_and_the_opponents_are_not(tmp_path):
    bot = write_bot(
        tmp_path / "mine.py",
        handle_game_start="self.plan = arguments[2].split('-')[not arguments[0]]",
        choose_sense="return {'numpy': numpy.int64(9), 'illegal': 99}.get(self.plan)",
        choose_move="{'exit': lambda: os._exit(0), 'hang': lambda: time.sleep(600)}.get(self.plan, int)()",
    )
    opponents = [f"--opponent={plans}=random" for plans in ("pass-pass", "numpy-illegal", "exit-hang")]
    options = ["--seconds", 3, "--increment", 1, "--turn-limit", 2, "--fault", "resign", "--fault", "stall"]
    outcome = rehearse(bot, tmp_path / "out", 6, *opponents, *options)
    results = [result_of(tmp_path / "out", number) for number in range(1, 7)]
    assert [(result["winner"], result["reason"]) for result in results] == [
        ("white", "resign"),
        ("black", "timeout"),
        ("black", "crash"),
        ("white", "illegal action"),
        ("black", "crash"),
        ("white", "timeout"),
    ]
    assert "not JSON serializable" in results[2]["forfeit"]["detail"]
    assert outcome.exit_code == 1 and "Forfeits: 4" in outcome.stdout and "1 resign, 1 stall" in outcome.stdout


def test_an_opponent_that_cannot_start_is_no_fault_of_the_bots(tmp_path):
    broken = write_bot(tmp_path / "broken.py", handle_game_start="1 / arguments[0]")
    report = json.loads(rehearse("random", tmp_path / "out", 1, "--opponent", broken, "--json").stdout)
    assert (report["wins"], report["forfeits"], report["failures_after_the_end"], report["tracebacks"]) == (1, 0, 0, 0)
    assert report["opponent_forfeits"] == 1


def test_its_records_stay_apart_from_the_real_ones_and_go_with_it(tmp_path):
    (tmp_path / "ladder.toml").write_text('record_dir = "records"\n[opponents.rival]\nrecord_dir = "rivals"')
    keep_record = """
import pathlib, tomllib
settings = pathlib.Path(os.environ["BARRELEYE_CONFIG"])
values = tomllib.loads(settings.read_text())
for name, table in {"usual": values, **values["opponents"]}.items():
    (folder := settings.parent / table["record_dir"]).mkdir(exist_ok=True)
    (folder / f"{name}-{os.getpid()}.json").write_text("{}")
"""
    side, out = (
        f"{write_bot(tmp_path / 'mine.py', handle_game_end=keep_record)}:{tmp_path}/ladder.toml",
        tmp_path / "out",
    )
    assert rehearse(side, out, 1, "--opponent", side, "--turn-limit", 1).exit_code == 0
    assert len(list(out.glob("rehearsal-records/*.json"))) == 4
    assert not (tmp_path / "records").exists() and not (tmp_path / "rivals").exists()
    with claimed_folder(MatchFolder(out), {}, force=True):
        assert list(visible(out)) == ["match.json"]


def test_no_process_outlives_a_killed_rehearsal(tmp_path):
    hang = f"{START_ENGINE}; open({str(tmp_path / 'hung')!r}, 'w'); time.sleep(600)"
    command = ["rehearse", write_bot(tmp_path / "mine.py", choose_move=hang), "--opponent", "random", "--games", "1"]
    with subprocess.Popen(
        [sys.executable, "-m", "matches", *command, "--out", tmp_path / "out"],
        env={**os.environ, "TEST_MARK": str(tmp_path)},
    ) as rehearsal:
        wait_for((tmp_path / "hung").exists)
        assert any(process.name() == "sleep" for process in marked_processes(tmp_path))
        rehearsal.kill()
    wait_for(lambda: not marked_processes(tmp_path))
