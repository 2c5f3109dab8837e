import chess
import numpy as np
import pytest

from bot.planning.progress import Progress
from bot.tuning import Tuning
from tests.support import first_move
from tree_builder.belief.quiet_plies import QuietPlies
from tree_builder.rules.convert import pack_boards, pack_move, unpack_move

CHECK, WAIT, PUSH = (pack_move(chess.Move.from_uci(move)) for move in ("a1a8", "h1g1", "h2h3"))
REQUESTS = np.array([CHECK, WAIT, PUSH])


def board(fen="4k3/8/8/8/8/8/7P/R6K w - -"):
    return pack_boards([chess.Board(fen)])[0]


def test_repeating_a_request_costs_only_the_side_that_leads_and_only_until_a_pawn_moves():
    progress = Progress(Tuning(), QuietPlies(chess.Board(), chess.WHITE))
    progress.note(board(), CHECK)
    assert (progress.costs(board(), REQUESTS, lead=0.3) > 0).tolist() == [True, False, False]
    assert not progress.costs(board(), REQUESTS, lead=-0.3).any()
    assert not progress.costs(board("4k3/8/8/8/8/7P/8/R6K w - -"), REQUESTS, lead=0.3).any()


@pytest.mark.parametrize("learner", ["shared", "ucb-t"])
@pytest.mark.parametrize(
    ("fen", "resets"),
    [
        ("8/8/8/4k3/8/8/P7/3QK3 w - - 99 80", {"a2a3", "a2a4"}),
        ("8/8/8/4k3/8/8/P7/3QK3 w - - 96 80", {"a2a3", "a2a4"}),
        ("7k/8/6K1/8/8/8/P7/3Q4 w - - 98 80", {"a2a3", "a2a4"}),  # Qd8 mates, but the reply draws.
        ("3qk3/8/8/8/8/8/8/3N3K b - - 99 80", {"d8d1"}),
    ],
)
def test_near_the_draw_the_leader_captures_or_moves_a_pawn(fen, resets, learner):
    assert str(unpack_move(first_move(fen, 300, learner=learner).action)) in resets


def test_a_mate_that_comes_just_in_time_is_played():
    assert str(unpack_move(first_move("7k/8/6K1/8/8/8/P7/3R4 w - - 97 80", 60).action)) == "d1d8"


def test_the_side_that_trails_takes_the_draw():
    option = first_move("3qk3/2q5/8/8/8/8/7p/7K w - - 99 80", 60).options[0]
    assert str(unpack_move(option.action)) != "h1h2"
    assert option.value == pytest.approx(0.5, abs=0.06)
