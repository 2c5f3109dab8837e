import json
import math
import re
import shlex
import shutil
from pathlib import Path

import chess
import pytest
from click.testing import CliRunner

from matches.cli import main
from matches.games.replay.players import Seat
from matches.games.replay.reading import read_game
from matches.games.scout import prediction
from matches.games.scout.endings import Endings
from matches.games.scout.misses import Misses
from tests.scripted_games import saved, scripted

PROJECT = Path(__file__).parents[4]
RAID = "e2e4 e4/f7f6 d1h5 b2/a7a6 h5e8"


def scout(*arguments):
    return CliRunner().invoke(main, ["scout", *map(str, arguments)], catch_exceptions=False)


def figures_of(*arguments):
    return json.loads(scout(*arguments, "--json").stdout)


@pytest.fixture
def games(tmp_path):
    """Bob loses twice as Black, and as White wins, draws and has a game without a result."""
    return saved(
        tmp_path / "games",
        raid=scripted(RAID),
        late=scripted("e2e4 e4/f7f6 d2d4", black=" BOB", reason="TIMEOUT"),
        won=scripted("g1f3", "Bob", "Cy"),
        drawn=scripted("g1f3 a7a6", "Bob", "Cy", reason="TURN_LIMIT") | {"winner_color": None},
        crashed=scripted("", "Bob", "Cy") | {"winner_color": None, "win_reason": None},
    )


def judged(part, tmp_path, script, color=chess.BLACK, **options):
    path = saved(tmp_path, game=scripted(script, **options)) / "game.json"
    part.add(Seat(path, read_game(path), color))
    return part.figures()


def test_without_a_name_the_players_are_listed(games):
    players = [tuple(player.values()) for player in figures_of(games)["players"]]
    assert players == [("Bob", 5, 1, 1, 2, 1), ("Cy", 3, 0, 1, 1, 1), ("Ada", 2, 2, 0, 0, 0)]


def test_a_profile_counts_results_openings_senses_and_clock_losses(games):
    found = figures_of(games, "--player", "bob")
    assert [found[key] for key in ("games", "wins", "draws", "losses", "unfinished")] == [5, 1, 1, 2, 1]
    assert found["score"] == 0.375
    white, black = (found["openings"][color] for color in ("white", "black"))
    assert [(each["moves"], each["wins"], each["draws"]) for each in white["first_moves"]] == [(["Ng1-f3"], 1, 1)]
    assert [(each["moves"], each["losses"]) for each in black["lines"]] == [(["f7-f6"], 1), (["f7-f6", "a7-a6"], 1)]
    assert found["senses"]["black"]["stages"] == [
        {"turns": [1, 1], "centres": {"e4": 2}},
        {"turns": [2, 2], "centres": {"b2": 1}},
    ]
    assert found["senses"]["habits"]["quiet_move"] == {"turns": 3, "times": 2}
    assert found["senses"]["habits"]["no_sense"] == {"turns": 5, "times": 2}
    assert found["clock_losses"] == [{"game": str(games / "late.json"), "turn": 1, "material_lead": 0}]


@pytest.mark.parametrize(
    ("script", "kind", "counts"),
    [
        (RAID, "check", (1, 1, 0)),
        ("e2e4 f7f6 d1h5 g5/a7a6", "check", (1, 1, 1)),
        ("e2e4 f7f6 d1h5 g7g6", "check", (1, 0, 0)),
        ("e2e4 f7f6 a2a3 g7g5 d1h5 a7a6", "check", (0, 0, 0)),
        ("f2f3 e7e6 a2a3 d8h4 a3a4 a7a6", "king_capture", (1, 1, 0)),
        ("e2e4 g8f6 d1h5 g5/a7a6", "loose_piece", (1, 1, 1)),
        ("e2e4 g8f6 d1h5 f6e4", "loose_piece", (1, 1, 0)),
        ("e2e4 g8f6 d1h5 f6h5", "loose_piece", (1, 0, 0)),
        ("a2a3 g8f6 a3a4 f6e4 d2d3 a7a6", "own_loose_piece", (1, 1, 0)),
        ("a2a3 g8f6 a3a4 f6e4 d2d3 e4f6", "own_loose_piece", (1, 0, 0)),
    ],
)
def test_a_miss_is_judged_on_the_true_board(tmp_path, script, kind, counts):
    assert tuple(judged(Misses(), tmp_path, script)[kind].values()) == counts


@pytest.mark.parametrize(
    ("script", "kind", "turn"),
    [
        (RAID, "check_unseen", 2),
        ("e2e4 f7f6 d1h5 g5/a7a6 h5e8", "check_seen", 2),
        ("e2e4 a7a6 d1h5 a6a5 h5f7 a5a4 f7e8", "check_seen", 3),
        ("e2e4 a7a6 d1h5 f7f6 h5e8", "moved_into_check", 2),
        ("e2e4 f7f6 a2a3 g7g5 d1h5 a7a6 h5e8", "mated", 3),
        ("e2e4", "resigned", 1),
    ],
)
def test_each_ending_is_told_apart(tmp_path, script, kind, turn):
    endings = judged(Endings(), tmp_path, script)["endings"]
    assert {key: each["median_turn"] for key, each in endings.items() if each["games"]} == {kind: turn}


def test_the_shipped_model_predicts_a_usual_move_better_than_an_odd_one(tmp_path):
    saved(tmp_path, usual=scripted("e2e4", "usual"), odd=scripted("g1h3", "odd"))
    usual, odd = (figures_of(tmp_path, "--player", name)["prediction"]["moves"] for name in ("usual", "odd"))
    assert usual["bits"] < usual["uniform_bits"] == round(math.log2(21), 3) < odd["bits"]
    assert odd["first_guess"] == 0


def test_senses_are_predicted_on_a_bounded_sample(games, monkeypatch):
    assert figures_of(games, "--player", "bob")["prediction"]["senses"]["senses"] == 3
    monkeypatch.setattr(prediction, "SAMPLED_GAMES", 1)
    monkeypatch.setattr(prediction, "SAMPLED_TURNS", 1)
    assert figures_of(games, "--player", "bob")["prediction"]["senses"]["senses"] == 1


def test_an_archive_gives_the_same_figures(games, tmp_path):
    assert figures_of(shutil.make_archive(tmp_path / "all", "zip", games)) == figures_of(games)


def test_an_unknown_name_is_refused_with_those_that_there_are(games):
    result = scout(games, "--player", "Dee")
    assert result.exit_code == 1
    assert "no game has a player called 'Dee'" in result.stderr and "'Ada'" in result.stderr


def test_the_moves_of_other_players_games_are_not_checked(games):
    illegal = scripted("d2d4", "Cy", "Dee")
    illegal["requested_moves"]["true"][0]["value"] = "e2h8"
    saved(games, illegal=illegal)
    assert [figures_of(games, "--player", name)["unreadable"] for name in ("Ada", "Cy")] == [0, 1]
    assert "no game of 'Dee' could be read" in scout(games, "--player", "Dee").stderr


def test_a_bad_file_is_named_and_a_record_without_history_is_only_counted(games):
    saved(games, record={"barreleye": {"version": 2, "color": "white", "opponent": "Bob", "settings": {}}})
    assert scout(games).exit_code == 0
    (games / "bad.json").write_text("{")
    result = scout(games)
    assert result.exit_code == 1 and "bad.json: not JSON" in result.stderr
    assert "Left out: 1 unreadable file, 1 unfinished decision record" in result.stdout


def test_the_page_replaces_only_itself(games, tmp_path):
    out = tmp_path / "page.html"
    assert [scout(games, "--out", out).exit_code for _ in range(2)] == [0, 0]
    out.write_text("mine")
    assert scout(games, "--out", out).exit_code == 1 and out.read_text() == "mine"
    assert "would replace a game" in scout(games, "--out", games / "won.json", "--force").stderr


def test_replay_follows_only_the_named_player(games):
    found = json.loads(CliRunner().invoke(main, ["replay", str(games), "--player", "ADA", "--json"]).stdout)
    assert (found["games"], found["sides"]) == (2, 2)


def test_the_manuals_examples_run_and_print_the_table_that_it_shows(tmp_path, monkeypatch):
    saved(tmp_path / "games", one=scripted(RAID, black="trout"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(prediction, "SAMPLED_TURNS", 1)
    manual = (PROJECT / "docs/rival.md").read_text()
    printed = "".join(scout(*shlex.split(line)).stdout for line in re.findall(r"uv run barreleye scout (.*)", manual))
    heading, first_row, *_ = re.search(r"```text\n(.*?)```", manual, re.DOTALL)[1].splitlines()
    assert heading in printed and first_row.split("  ")[0] in printed


def test_the_model_that_the_settings_give_for_the_player_is_scored_and_named(games, tmp_path, monkeypatch):
    (config := tmp_path / "mine.toml").write_text('[opponents.bob]\nopponent_model = "uniform"')
    monkeypatch.setenv("BARRELEYE_CONFIG", str(config))
    own = figures_of(games, "--player", "Bob")["own_prediction"]
    assert (own["model"], own["moves"]["bits"]) == ("uniform", own["moves"]["uniform_bits"])
    assert "Under uniform" in scout(games, "--player", "Bob").stdout
    assert figures_of(games, "--player", "Ada")["own_prediction"] is None
