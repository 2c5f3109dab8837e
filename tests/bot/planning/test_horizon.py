import chess
import numpy as np
import pytest

from bot.parts import assemble
from tests.support import candidates_of, first_move, quick_settings
from tree_builder.deadline import NEVER, Deadline
from tree_builder.evaluation.weights import Valuation, load_valuation, save_valuation
from tree_builder.opponent import Line
from tree_builder.rules.convert import pack_boards, pack_move, unpack_move
from tree_builder.turns.builder import Preferences, TurnTree
from tree_builder.turns.extensions import Extensions

# The king must defend the rook. On c3 it stands where any step of Black's king uncovers a check.
AMBUSH = "8/8/p7/1p6/8/1P2k2r/PK1R3P/8 w - -"
# Ng4 adds a knight's check to the rook's, and one sense cannot cover both.
PREPARATION = "4k3/1pp1p1p1/1p1p4/6p1/8/4N3/5PPP/R5K1 w - -"


def code(uci):
    return pack_move(chess.Move.from_uci(uci))


def parts_of(fen, **changes):
    return assemble(quick_settings(whim=0.0, **changes), chess.Board(fen), chess.WHITE, 0)


def chosen(fen, rollouts, **changes):
    return unpack_move(first_move(fen, rollouts, whim=0.0, **changes).action)


def swing(fen, move, turns=1, deadline=NEVER, trust=1.0, **changes):
    opponent, line = (
        parts_of(fen, **changes).opponent,
        Line(pack_boards([chess.Board(fen)]), np.ones(1), code(move), turns, trust),
    )
    return opponent.foresee(NEVER).swing(line, deadline)


def checks_after(fen, move):
    board = chess.Board(fen)
    board.push(move)
    return sum(map(board.gives_check, board.legal_moves))


def test_two_turns_see_the_checks_that_one_turn_walks_into(tmp_path):
    # The residual knows such ambushes too, so this network has only its chess.
    save_valuation(Valuation(load_valuation().chess), network := tmp_path / "chess.npz")
    one, two = (chosen(AMBUSH, 2000, horizon=horizon, network=network) for horizon in (1, 2))
    assert checks_after(AMBUSH, one) >= 3
    assert checks_after(AMBUSH, two) <= 1


def test_a_move_that_prepares_two_threats_wins_more_in_the_second_turn():
    prepared, plain = (swing(PREPARATION, move) for move in ("e3g4", "e3f1"))
    assert prepared.won > plain.won + 0.02


def test_a_third_turn_adds_to_what_the_second_found():
    two, three = (swing(AMBUSH, "b2c2", turns) for turns in (1, 2))
    assert three.lost > two.lost
    assert three.won > two.won


@pytest.mark.parametrize("changes", [{"trust": 0.0}, {"opponent_model": "softmax"}], ids=str)
def test_one_who_sees_the_board_gives_nothing_away_later_either(changes):
    assert swing(PREPARATION, "e3g4", **changes).won == 0


def test_an_extension_gives_way_when_time_is_short():
    assert swing(AMBUSH, "b2c2", deadline=Deadline(lambda: 0.0)) is None


@pytest.mark.parametrize("boards", [1, 2])
def test_a_second_turn_on_few_boards_does_not_raise_the_value(boards):
    evaluator, opponent, *_ = parts_of(AMBUSH, opponent_model="uniform")
    turn = TurnTree(evaluator, Preferences(per_bit=0, whim=0), random := np.random.default_rng(0))
    state = turn.add_move_state(*candidates_of([AMBUSH, AMBUSH.replace("p7", "1p6")][:boards])[:2])
    cells = turn.table.cells[: turn.table.used[0]["cells"]]
    open_cells = np.flatnonzero((cells["source"] == np.arange(len(cells))) & (cells["rung"] == 0))
    shifts = [
        Extensions(turn, opponent.foresee(NEVER).swing, 1, 1.0, random)(state, cell, NEVER) for cell in open_cells
    ]
    assert min(shifts) < -0.005
    assert max(shifts) <= 0
