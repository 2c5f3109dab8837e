import json
import shutil
import tempfile
from pathlib import Path

import chess
import pytest
from click.testing import CliRunner
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from matches.arena.statistics import estimate
from matches.cli import main
from matches.games.replay.reading import GameFiles
from matches.training.opponent import move_model
from tests.scripted_games import record_of, saved, saved_match, scripted

RAID = "e7/e2e3 a2/f7f6 e7/d1h5 a2/a7a6 e7/h5e8"
OTHER_RAID = "b7/e2e4 g2/f7f5 b7/d1h5 g2/h7h6 b7/h5e8"
# White always wins, and Zed, the first side, plays one game twice.
SCRIPTS = [RAID, RAID, RAID, OTHER_RAID]
SIDES = {"Zed": {"told name": "ZedBot"}, "Ada": {"told name": "AdaBot"}}
SAVINGS = {
    "indented": lambda document: json.dumps(document, indent=3).replace("\n", "\r\n"),
    "sorted": lambda document: json.dumps(document, sort_keys=True, separators=",:"),
    "marked": lambda document: "\ufeff" + json.dumps(document),
    "wrapped": lambda document: json.dumps({"game_history": document} if "senses" in document else document),
}


def games(names=("Zed", "Ada")):
    return [scripted(script, *names[:: (-1) ** number]) for number, script in enumerate(SCRIPTS)]


def records(names=("Zed", "Ada"), side=0):
    colors = ["white", "black"] * 3
    return {
        f"r{number}": game | record_of(colors[number + side], 2, number + 1, opponent=["AdaBot", "ZedBot"][side])
        for number, game in enumerate(games(names))
    }


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """Folders that each hold all four games, and `some`, which holds copies of single games."""
    top = tmp_path_factory.mktemp("shelf")
    saved_match(top / "match", games(), SIDES)
    shutil.copytree(top / "match/games", top / "histories")
    saved(top / "records", **records())
    saved(top / "renamed", **records(("Barreleye", "Rival"), side=1))
    saved(top / "some", **{"00001 copy": games()[0], "again": games()[0], "last": games()[3]})
    saved(top / "some/.ipynb_checkpoints", **{"00002-checkpoint": games()[1]})
    return top


def placed(source, target, saving, packing):
    for file in source.rglob("*.json"):
        (copy := target / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(SAVINGS[saving](json.loads(file.read_text())) if saving else file.read_text(), "utf-8")
    if packing:
        archive = shutil.make_archive(target, "zip", target)
        shutil.rmtree(target)
        return Path(archive)
    return target


def parts(names):
    return st.tuples(st.sampled_from(names), st.sampled_from([None, *SAVINGS]), st.booleans())


def mixes(whole):
    others = st.lists(parts(["match", "histories", "records", "renamed", "some"]), min_size=1, max_size=3)
    return st.tuples(parts(whole), others).flatmap(lambda both: st.permutations([both[0], *both[1]]))


def figures_of(command, *arguments):
    result = CliRunner().invoke(main, [command, *map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def figures_without_paths(command, paths, out):
    options = {"report": ["--max-boards", 20], "fit": ["--out", out, "--hold-out", 0]}.get(command, [])
    figures = figures_of(command, *paths, "--player", "zed", *options)
    figures["lost_games"] = sorted((loss["turn"], loss["cause"]) for loss in figures.get("lost_games", []))
    return figures | {"copies": None, "model": out.read_bytes() if command == "fit" else None}


@settings(max_examples=30, phases=[Phase.generate])
@given(mix=mixes(["match", "histories", "records", "renamed"]), as_one_folder=st.booleans())
def test_any_mix_of_copies_holds_each_game_once(shelf, mix, as_one_folder):
    with tempfile.TemporaryDirectory() as top:
        paths = [placed(shelf / name, Path(top, str(place)), *form) for place, (name, *form) in enumerate(mix)]
        files = GameFiles([Path(top)] if as_one_folder else paths)
        assert [game.plies for _, game in files] == [game.plies for _, game in GameFiles([shelf / "match"])]
        assert len(files.games) == 4
        assert files.left_out == {"copies": 4 * len(mix) - 4, "unreadable": 0, "without_history": 0, "skipped": 0}


@pytest.mark.parametrize("command", ["report", "scout", "fit", "replay", "calibrate"])
def test_every_command_gives_the_figures_of_the_games_taken_once(shelf, tmp_path, monkeypatch, command):
    monkeypatch.setattr(move_model, "EPOCHS", 1)
    monkeypatch.setattr(move_model, "FEWEST_BATCHES", 4)
    once = figures_without_paths(command, [shelf / "match"], tmp_path / "once.npz")

    @settings(max_examples=3, phases=[Phase.generate])
    @given(mix=mixes(["match"]))
    def check(mix):
        top = Path(tempfile.mkdtemp(dir=tmp_path))
        paths = [placed(shelf / name, top / str(place), *form) for place, (name, *form) in enumerate(mix)]
        assert figures_without_paths(command, paths, top / "mixed.npz") == once

    check()


def test_the_dropped_copies_are_announced(shelf):
    result = CliRunner().invoke(main, ["scout", str(shelf / "match"), str(shelf / "records")])
    assert "4 copies were dropped" in result.stderr and "2 players in 4 games" in result.stdout


def test_the_first_side_is_reported_whoever_kept_records_and_however_the_match_was_saved(shelf, tmp_path):
    match = placed(shelf / "match", tmp_path / "match", "sorted", False)
    found = figures_of("report", shelf / "renamed", match, "--max-boards", 20)
    assert (found["players"], found["games"], found["copies"]) == (["Zed"], 4, 4)
    assert figures_of("scout", shelf / "renamed", match, "--player", "barreleye")["by_color"]["white"]["wins"] == 2
    with_records = figures_of("report", match, shelf / "records", "--records", shelf / "records", "--max-boards", 20)
    assert [loss["record"]["boards"] for loss in with_records["lost_games"]] == [77, 77]


def test_two_players_who_met_are_never_one_side(tmp_path):
    saved(tmp_path / "zed", **records())
    saved(tmp_path / "ada", **records(side=1))
    assert len(GameFiles([tmp_path]).games) == 4
    assert "say whose losses" in CliRunner().invoke(main, ["report", str(tmp_path)]).stderr


@pytest.mark.parametrize("change", [{"seed": 1}, {"seconds": 2}], ids=["another seed", "played again"])
def test_another_match_with_the_same_moves_counts_too(shelf, tmp_path, change):
    other = saved_match(tmp_path, games(), SIDES, **change)
    found = figures_of("report", shelf / "match", other, shelf / "records", "--max-boards", 20)
    assert found["games"] == 8
    assert found["score_interval"] == pytest.approx(estimate([[1, 0]] * 4)[1:3], abs=1e-4)


def test_a_copy_from_before_a_resumption_or_without_results_is_the_same_match(shelf, tmp_path):
    resumed = saved_match(tmp_path, games(), SIDES, adjudicate=False)
    shutil.rmtree(resumed / "results")
    assert len(GameFiles([resumed, shelf / "match"]).games) == 4


def test_the_same_moves_by_other_players_are_another_game(tmp_path):
    saved(tmp_path, one=scripted(RAID), other=scripted(RAID, "Cy"), same=scripted(RAID, "ADA"))
    assert len(GameFiles([tmp_path]).games) == 2


def test_equal_records_that_the_bot_named_apart_are_two_games(tmp_path):
    record = scripted("") | record_of("black", 0)
    saved(tmp_path, **{f"20260101-120000-black-Ada-0000000{number}": record for number in range(2)}, copy=record)
    assert len(GameFiles([tmp_path]).games) == 2


def cut_short(turns, seconds=1):
    """White's record of RAID, without a history."""
    record = record_of("white", turns, seconds, start=chess.STARTING_FEN)["barreleye"]
    moves = ({"requested": move, "taken": move, "capture": None} for move in ("e2e3", "d1h5"))
    observed = ({"lost": None, "sense": "e7", "seen": {}, "move": move} for move in moves)
    turns = [turn | {"observed": seen} for turn, seen in zip(record["turns"], observed, strict=False)]
    return {"barreleye": record | {"turns": turns}}


@pytest.mark.parametrize(
    ("beside", "record", "count"),
    [
        ("match", cut_short(2), 4),
        ("match", cut_short(1), 5),
        ("records", cut_short(1), 4),
        ("records", cut_short(1, seconds=9), 5),
    ],
    ids=["stopped by the match", "far shorter", "copied during play", "another playing"],
)
def test_a_record_without_a_history_is_matched_by_its_turns(shelf, tmp_path, beside, record, count):
    assert len(GameFiles([saved(tmp_path, one=record, copy=record), shelf / beside]).games) == count


def test_a_name_is_one_player_however_its_accent_is_encoded(tmp_path):
    saved(tmp_path, one=scripted("e2e4", "Zo\u00eb"), two=scripted("d2d4", "ZOE\u0308"))
    assert [player["games"] for player in figures_of("scout", tmp_path)["players"]] == [2, 2]
    found = figures_of("report", tmp_path, "--player", "zoe\u0308")
    assert (found["games"], len(found["players"])) == (2, 1)
