import math

import chess
import pytest

from bot.settings import Settings
from matches.games.replay.reading import read_game
from matches.games.review import analysis
from matches.games.review.turning_points import falls, king_lost, shocks, underweighted
from tests import scripted_games

UNIFORM = Settings(opponent_model="uniform")


@pytest.fixture(scope="module")
def analysed(scripted):
    return analysis.analyse(read_game(scripted), UNIFORM)


def chances(snapshot):
    pairs = zip(snapshot["heat"][::2], snapshot["heat"][1::2], strict=True)
    return {chess.piece_symbol(place // 64 + 1) + chess.square_name(place % 64): share for place, share in pairs}


def test_the_heat_before_blacks_first_sense_counts_whites_21_choices(analysed):
    snapshot = analysed["plies"][1]["before"]
    assert (snapshot["boards"], snapshot["truth"]) == (21, pytest.approx(1 / 21, rel=0.01))
    heat = chances(snapshot)
    assert [heat[place] for place in ("pe4", "pe2", "nf3", "ke1")] == [48, 905, 48, 1000]
    assert "pe7" not in heat


def test_every_belief_holds_the_true_board_and_no_more_pieces_than_there_are(analysed):
    for number, ply in enumerate(analysed["plies"]):
        for stage, opponent in (("before", number % 2), ("after", number % 2), ("waiting", 1 - number % 2)):
            pieces = chess.BaseBoard(ply["fen"]).occupied_co[opponent].bit_count()
            assert ply[stage]["truth"] > 0
            assert sum(chances(ply[stage]).values()) == pytest.approx(1000 * pieces, abs=30)


def test_the_value_is_whites_and_ends_at_the_result(analysed):
    assert 0.4 < analysed["values"][0] < 0.6
    assert analysed["values"][-1] == 1


def test_the_largest_fall_is_the_move_that_left_the_king_to_be_taken(analysed):
    assert next(point["ply"] for point in analysed["points"] if point["kind"] == "fall") == 7


@pytest.mark.parametrize(
    ("script", "points"),
    [
        ("e2e4 f7f6 d1h5 a7a6 h5e8", [("stayed_in_check", 3)]),
        ("e2e4 a7a6 d1h5 f7f6 h5e8", [("moved_into_check", 3)]),
        ("e2e4 f7f6 d1h5 a7a6", []),
    ],
)
def test_the_move_that_lost_the_king_is_a_turning_point(tmp_path, script, points):
    game = read_game(scripted_games.saved(tmp_path, game=scripted_games.scripted(script)) / "game.json")
    assert [(point["kind"], point["ply"]) for point in king_lost(game.plies)] == points


def test_a_long_game_gets_a_lower_cap(scripted, monkeypatch):
    monkeypatch.setattr(analysis, "BOARDS_PER_GAME", 90)
    capped = analysis.analyse(read_game(scripted), UNIFORM)
    assert capped["cap"] == max(ply["before"]["boards"] for ply in capped["plies"]) == 10


def test_falls_are_charged_to_the_mover_and_small_ones_are_left_out():
    points = falls([0.5, 0.3, 0.31, 0.6, 0.9])
    assert [(point["ply"], point["size"]) for point in points] == [(3, 0.3), (0, 0.2)]


def test_a_dropped_board_ranks_first_and_counts_once():
    truths = [0.5, 0.01, 0.0, 0.4, 0.0, 0.1, 0.0, 0.2]
    points = underweighted([{"truth": truth, "top_weight": 0.5} for truth in truths])
    assert [(point["ply"], point["size"]) for point in points] == [(2, math.inf), (1, 50), (5, 5)]


def test_a_shock_is_a_fall_in_the_bots_own_value(recorded):
    record = read_game(recorded).record
    for turn, value in zip(record.turns, [0.5, 0.7, 0.3, 0.3], strict=True):
        turn.move.options[0].value, turn.move.options[0].rollouts = value, 1
    assert shocks(record, 8) == [{"kind": "shock", "ply": 5, "size": 0.4}]
    record.turns[2].move.options[0].rollouts = 0
    assert shocks(record, 8) == []


def test_the_bots_own_observations_give_the_beliefs_that_the_history_gives(recorded, timed_out):
    whole, own = (analysis.analyse(read_game(path), UNIFORM, 2000)["plies"] for path in (recorded, timed_out))
    assert own[::2] == [None] * 4
    for told, seen in zip(whole[1::2], own[1::2], strict=True):
        assert [seen[stage] for stage in ("before", "after")] == [
            told[stage] | {"truth": None} for stage in ("before", "after")
        ]
