import gzip
import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner
from reconchess import GameHistory

from matches.cli import main
from tests.killing import visible
from tests.matches.arena.scripted_bots import KNIGHT_RUSH, START_ENGINE, marked_processes, wait_for, write_bot


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "--workers", "1"], catch_exceptions=False)


def report_of(*arguments):
    outcome = run(*arguments, "--json")
    assert outcome.exit_code == 0, outcome.stderr
    return json.loads(outcome.stdout, parse_constant=pytest.fail)


def test_bots_that_share_a_file_name_differ_and_the_test_stops_early(tmp_path):
    new, old = write_bot(tmp_path / "new/bot.py", choose_move=KNIGHT_RUSH), write_bot(tmp_path / "old/bot.py")
    command = ["match", f"new={new}", f"old={old}", "--games", 100, "--sprt", 0, 200, "--out", tmp_path / "out"]
    report = report_of(*command)
    assert (report["wins"], report["draws"], report["losses"], report["forfeits"]) == (16, 0, 0, [0, 0])
    assert report["sprt"]["accepted"] == "H1"
    assert report["by_color"]["black"]["wins"] == 8
    assert report["elo"] is None and report["elo_interval"][0] > 0
    history = GameHistory.from_file(tmp_path / "out/games/00002.json")
    assert (history.get_white_player_name(), history.get_winner_color()) == ("old", False)
    text = run(*command).stdout
    assert "new against old: +16 =0 -0" in text and "H1 (+200 Elo) accepted" in text


def test_forfeits_are_charged_and_the_match_goes_on(tmp_path):
    crashes_as_black = write_bot(tmp_path / "mine.py", handle_game_start="print('hello'); 1 / arguments[0]")
    report = report_of("match", "random", crashes_as_black, "--games", 5, "--turn-limit", 2, "--out", tmp_path / "out")
    assert (report["wins"], report["draws"], report["losses"], report["forfeits"]) == (3, 2, 0, [0, 3])
    assert report["elo"] == pytest.approx(240.82, abs=0.01)
    assert "ZeroDivisionError" in (tmp_path / "out/results/00001.json").read_text()
    assert (tmp_path / "out/logs/00002-white.log").read_text() == "hello\n"
    text = run("match", "random", crashes_as_black, "--games", 5, "--turn-limit", 2, "--out", tmp_path / "out").stdout
    assert "mine.py had 3 forfeits" in text.split("\n\n")[0]
    assert "results/00001.json (crash): ZeroDivisionError: division by zero" in text


def test_a_tournament_ranks_its_sides(tmp_path):
    rush, idle = write_bot(tmp_path / "rush.py", choose_move=KNIGHT_RUSH), write_bot(tmp_path / "idle.py")
    command = ["tournament", idle, f"rush={rush}", idle, "--games", 2, "--turn-limit", 4, "--out", tmp_path / "out"]
    best, second, third = report_of(*command)["sides"]
    assert (best["name"], best["wins"], third["name"]) == ("rush", 4, f"{idle}#2")
    assert best["elo_interval"][0] < best["elo"] == pytest.approx(-2 * second["elo"], abs=0.02)
    assert second["against"][third["name"]] == {"wins": 0, "draws": 2, "losses": 0}
    lines = run(*command).stdout.splitlines()
    assert lines[1].endswith("·  +2 =0 -0  +2 =0 -0") and lines[4] == f"Tied: {idle}, {idle}#2"
    anchor, *others = report_of(*command, "--anchor", "Rush=1500")["sides"]
    assert (anchor["elo"], anchor["elo_interval"]) == (1500, [1500, 1500])
    assert (
        others[0]["elo_interval"][0] < others[0]["elo"] == pytest.approx(1500 + second["elo"] - best["elo"], abs=0.03)
    )
    for text, cause in [
        ("nobody=0", "no side is called 'nobody'"),
        ("rush", "a side's name and a rating"),
        ("rush=nan", "not a number"),
    ]:
        assert cause in run(*command, "--anchor", text).stderr


@pytest.mark.parametrize(("stop", "exit_code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_match_leaves_no_process_and_resumes(tmp_path, stop, exit_code):
    out, starts = tmp_path / "out", tmp_path / "starts"
    hang_in_third_game = f"""
with open({str(starts)!r}, "a") as file: file.write("x")
if os.path.getsize({str(starts)!r}) == 3: {START_ENGINE}; open({str(tmp_path / "hung")!r}, "w"); time.sleep(600)
"""
    bot = write_bot(tmp_path / "mine.py", handle_game_end=hang_in_third_game)
    command = ["match", bot, "random", "--games", "4", "--turn-limit", "2", "--out", out]
    with subprocess.Popen(
        [sys.executable, "-m", "matches", *command, "--workers", "1"],
        env={**os.environ, "TEST_MARK": str(tmp_path)},
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as match:
        wait_for((tmp_path / "hung").exists)
        (os.killpg if stop == signal.SIGINT else os.kill)(match.pid, stop)
        assert b"Traceback" not in match.communicate()[1]
    assert match.returncode == exit_code
    wait_for(lambda: not marked_processes(tmp_path))
    report = report_of(*command)
    assert (report["games"], report["draws"], starts.read_text()) == (4, 4, "x" * 5)


def test_a_match_can_grow_but_not_change(tmp_path):
    command = ["match", "random", "random", "--turn-limit", 2, "--out", tmp_path]
    assert [report_of(*command, "--games", games)["games"] for games in (1, 2)] == [1, 2]
    for change, message in ((["--games", 1], "longer match"), (["--seconds", 5], "seconds: 900.0 there, 5.0 here")):
        refusal = run(*command, *change)
        assert refusal.exit_code == 1 and message in refusal.stderr


@pytest.mark.parametrize("option", [["--seconds", "nan"], ["--seconds", "inf"], ["--games", 0], ["--sprt", 5, 5]])
def test_a_senseless_option_is_refused(tmp_path, option):
    refusal = run("match", "random", "random", "--out", tmp_path / "out", *option)
    assert refusal.exit_code == 2 and option[0] in refusal.stderr


def test_force_replaces_another_match_and_nothing_else(tmp_path):
    (tmp_path / "games").mkdir()
    (tmp_path / "games/77777.json").write_text("mine")
    command = ["match", "random", "random", "--turn-limit", 2, "--out", tmp_path]
    assert "--force" in run(*command).stderr
    assert report_of(*command, "--games", 3, "--force")["games"] == 3
    assert report_of(*command, "--games", 1, "--force", "--seed", 1)["games"] == 1
    assert sorted(file.stem for file in tmp_path.glob("games/*")) == ["00001", "77777"]


@pytest.mark.parametrize(
    ("setting", "file"),
    [
        ('opponent_model = "rival.npz"', "rival.npz"),
        ('book = "b"', "b"),
        ('opponent_model = "habits:Mine"', "habits.py"),
    ],
)
def test_a_match_does_not_grow_once_a_file_that_its_settings_name_has_changed(tmp_path, monkeypatch, setting, file):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "mine.toml").write_text(setting)
    (tmp_path / file).write_text("first")
    command = ["match", f"random:{tmp_path}/mine.toml", "random", "--turn-limit", 1, "--out", tmp_path / "out"]
    assert report_of(*command, "--games", 1)["games"] == 1
    (tmp_path / file).write_text("second")
    refusal = run(*command, "--games", 2)
    assert refusal.exit_code == 1 and " files " + setting.replace("= ", "").replace('"', "") in refusal.stderr


def test_a_game_does_not_count_if_the_settings_change_under_it(tmp_path):
    (settings := tmp_path / "mine.toml").write_text("depth = 1")
    editor = write_bot(tmp_path / "editor.py", choose_move=f"open({str(settings)!r}, 'w').write('depth = 20')")
    refusal = run("match", f"random:{settings}", editor, "--turn-limit", 1, "--out", tmp_path / "out")
    assert refusal.exit_code == 1 and "mine.toml changed during the run" in refusal.stderr
    assert not (tmp_path / "out/results").exists()


def test_a_finished_match_is_reported_but_not_extended_once_its_bot_has_changed(tmp_path):
    command = ["match", f"mine={write_bot(tmp_path / 'mine.py')}", "random", "--turn-limit", 4, "--games"]
    out = ["--out", tmp_path / "out"]
    before, files = report_of(*command, 2, *out), visible(tmp_path / "out")
    write_bot(tmp_path / "mine.py", choose_move="1 / 0")
    assert before["other_versions"] == [] and report_of(*command, 2, *out) == before | {"other_versions": ["mine"]}
    assert "another version of mine" in run(*command, 2, *out).stdout
    for change in ([4], [2, "--seed", 1]):
        refusal = run(*command, *change, *out)
        assert refusal.exit_code == 1 and f"`barreleye report {tmp_path}/out` reads its 2 games" in refusal.stderr
    assert visible(tmp_path / "out") == files
    assert report_of(*command, 2, *out, "--force")["forfeits"] == [2, 0]


def test_a_match_that_is_moved_with_its_bot_and_settings_is_extended(tmp_path, monkeypatch):
    """The bot's helper stays between its two places in the order of paths."""
    write_bot(tmp_path / "a/mine.py", module="import far_helper")
    (tmp_path / "m").mkdir()
    (tmp_path / "m/far_helper.py").write_text("depth = 1")
    (tmp_path / "a/mine.toml").write_text('book = "b"')
    (tmp_path / "a/b").write_text("openings")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "m"), prepend=os.pathsep)

    def play(home, games):
        side = f"{home}/mine.py:{home}/mine.toml"
        return report_of("match", side, "random", "--turn-limit", 1, "--games", games, "--out", home / "out")

    first = play(tmp_path / "a", 1)
    second = play(shutil.move(tmp_path / "a", tmp_path / "z"), 2)
    assert (second["games"], second["sides"], second["other_versions"]) == (2, first["sides"], [])


def test_no_text_of_a_bots_or_a_users_steers_the_terminal(tmp_path):
    codes = "\x1b[2J\r\u202e"
    bot = write_bot(tmp_path / "mine.py", choose_move=f"raise ValueError({codes[:4]!r})")
    sides = [f"a{codes}\nb={bot}", f"c{codes}d=random", "--games", 2, "--out", tmp_path / f"out{codes}"]
    broken = write_bot(tmp_path / "broken.py", __init__=f"raise ValueError({codes!r} + '\\nError: forged')")
    for command in (["match", *sides], ["tournament", *sides], ["match", *sides, "--seed", 1]):
        outcome = CliRunner().invoke(main, [*map(str, command), "--workers", "1"], color=True)
        assert r"a\x1b[2J\r\u202e\nb" in outcome.output and outcome.output.replace("\n", "").isprintable()
    refusal = CliRunner().invoke(main, ["match", broken, "random", "--out", str(tmp_path / "never")], color=True)
    assert "ValueError: \\x1b[2J" in refusal.stderr and "\nError: forged" not in refusal.stderr


def test_a_pause_of_the_whole_run_is_charged_to_neither_bot(tmp_path):
    """White stops itself and its referee, which is its host's parent, for longer than its whole clock."""
    pause = """
import psutil
pids = f"{psutil.Process().parent().ppid()} {os.getpid()}"
subprocess.run(f"kill -STOP {pids}; sleep 2.5; kill -CONT {pids}", shell=True)
time.sleep(0.1)
"""
    bot = write_bot(tmp_path / "mine.py", choose_move=pause)
    clock = ["--seconds", 2, "--increment", 0, "--turn-limit", 1]
    report = report_of("match", bot, "random", "--games", 1, *clock, "--out", tmp_path / "out")
    assert (report["draws"], report["forfeits"]) == (1, [0, 0])


def test_what_a_bot_writes_is_saved_as_if_its_process_had_ended(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    opened = "import gzip; FILES = open('plain', 'a'), gzip.open('packed', 'at')"
    diary = write_bot(tmp_path / "diary.py", opened, handle_game_end="for file in FILES: file.write('x')")
    hook = "import atexit; ENDED = []; atexit.register(lambda: open('at-exit', 'a').write('x' * len(ENDED)))"
    hooked = write_bot(tmp_path / "hooked.py", hook, handle_game_end="ENDED.append(1)")
    assert report_of("match", diary, hooked, "--games", 2, "--turn-limit", 1, "--out", "out")["errors"] == [0, 0]
    assert (tmp_path / "plain").read_text() == (tmp_path / "at-exit").read_text() == "xx"
    assert gzip.decompress((tmp_path / "packed").read_bytes()) == b"xx"
