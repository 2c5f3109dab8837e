import chess
import numpy as np

from bot.planning.progress import Progress
from bot.tuning import Tuning
from tree_builder.rules.convert import pack_boards, pack_move

CHECK, WAIT, PUSH = (pack_move(chess.Move.from_uci(move)) for move in ("a1a8", "h1g1", "h2h3"))
REQUESTS = np.array([CHECK, WAIT, PUSH])


def board(fen="4k3/8/8/8/8/8/7P/R6K w - -"):
    return pack_boards([chess.Board(fen)])[0]


def test_repeating_a_request_costs_only_the_side_that_leads():
    progress = Progress(Tuning())
    progress.note(board(), CHECK)
    assert (progress.costs(board(), REQUESTS, lead=0.3) > 0).tolist() == [True, False, False]
    assert not progress.costs(board(), REQUESTS, lead=-0.3).any()


def test_near_the_draw_everything_but_a_pawn_move_costs_until_one_is_made():
    progress = Progress(Tuning())
    for _ in range(Tuning().patient_turns + 10):
        progress.note(board(), CHECK)
    check, wait, push = progress.costs(board(), REQUESTS, lead=0.3)
    assert check > wait > push == 0
    assert not progress.costs(board("4k3/8/8/8/8/7P/8/R6K w - -"), REQUESTS, lead=0.3).any()
