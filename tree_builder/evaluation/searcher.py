"""The working memory of a search, and the steps that move through it.

Everything lies in one record, because passing one pointer through the recursion is many times cheaper than
passing arrays. A frame holds the board at one ply; making a move copies the board into the next frame.
"""

from typing import Any, TypeAlias

import numpy as np

from tree_builder.evaluation.network import HIDDEN, NETWORK, network_score, refresh, update
from tree_builder.evaluation.tuning import SEARCH_TUNING, SearchTuning
from tree_builder.kernels import aligned_zeros, inline, kernel
from tree_builder.rules.board import BOARD, Board, board_key, in_check, piece_at
from tree_builder.rules.move_lists import MAX_MOVES
from tree_builder.rules.moves import MOVE, PASS, SQUARE_PAIRS, Move, from_square, play, to_square
from tree_builder.tuning import as_record, record_type

Searcher: TypeAlias = Any  # one record of SEARCHER
Frame: TypeAlias = Any  # one record of FRAME

MAX_PLY = 64
TABLE_SLOTS = 1 << 19
MAX_PAST_BOARDS = 100
PLACEMENTS = 2 * 6 * 64 + 1  # a piece of a colour arriving on a square; the last stands for no move
NO_PLACEMENT = PLACEMENTS - 1

# The side to move takes the king at once with the score WIN, and `n` plies later with WIN - n.
WIN = 30_000
FORCED_WIN = WIN - 4 * MAX_PLY
UNBOUNDED = WIN + 1

FRAME = np.dtype(
    [
        ("board", BOARD),
        ("key", np.uint64),
        ("placement", np.int64),  # of the move that led here
        ("sums_ply", np.int64),  # the nearest ply, this or an earlier one, whose accumulators are computed
        ("static_score", np.int64),
        ("killer", np.int64),  # the quiet move that last refuted a sibling
        ("table_move", np.int64),
        ("stage", np.int64),  # how far the listing of moves has got
        ("length", np.int64),  # of `moves`
        ("checking_squares", np.uint64, (6,)),  # by piece type
        ("checks_only", np.bool_),  # other quiet moves are no longer tried
        ("in_check", np.bool_),
        ("moves", MOVE, (MAX_MOVES,)),
        ("ranks", np.int32, (MAX_MOVES,)),
    ],
    align=True,
)
SLOT = np.dtype(
    [
        ("key", np.uint64),
        ("move", MOVE),
        ("score", np.int16),
        ("static_score", np.int16),
        ("depth", np.int8),
        ("bound", np.int8),
    ]
)
SEARCHER = np.dtype(
    [
        ("sums", np.int16, (MAX_PLY + 1, 2, HIDDEN)),
        ("network", NETWORK),
        ("table", SLOT, (TABLE_SLOTS,)),
        ("frames", FRAME, (MAX_PLY + 1,)),
        ("history", np.int16, (2, SQUARE_PAIRS)),  # how well a quiet move has done, by colour
        ("sequels", np.int16, (PLACEMENTS, PLACEMENTS)),  # the same, by an earlier move's placement and its own
        ("tuning", record_type(SearchTuning)),
        ("reductions", np.int8, (MAX_PLY, MAX_PLY)),  # of a late move, by depth and by the moves tried
        ("past_keys", np.uint64, (MAX_PAST_BOARDS,)),  # boards before the root whose return counts as a draw
        ("past_count", np.int64),
        ("nodes", np.int64),  # since the searcher was made
        ("node_limit", np.int64),  # the value of `nodes` at which the running search gives up
        ("patience", np.int64),  # unless 0, a search that has taken this many nodes starts no deeper iteration
        ("best_move", np.int64),  # at the root
    ],
    align=True,
)


def new_searcher(network: np.ndarray, tuning: SearchTuning = SEARCH_TUNING) -> np.ndarray:
    """An array of one SEARCHER record. One thread at a time may use it."""
    searcher = aligned_zeros(1, SEARCHER)
    searcher["network"], searcher["tuning"] = network, as_record(tuning, SearchTuning)
    logs = np.log(np.maximum(np.arange(MAX_PLY), 1))
    searcher["reductions"] = tuning.reduction_base + np.outer(logs, logs) / tuning.reduction_divisor
    return searcher


@inline
def placement(board: Board, move: Move) -> int:
    return 384 * board.turn + 64 * piece_at(board, from_square(move)) + to_square(move)


@kernel
def set_root(searcher: Searcher, board: Board) -> None:
    """Puts a board that has both kings into the first frame."""
    root = searcher.frames[0]
    root.board = board
    root.key = board_key(board)
    root.placement = NO_PLACEMENT
    root.sums_ply = 0
    root.in_check = in_check(board, board.turn)
    for viewer in range(2):
        refresh(searcher.network, board, viewer, searcher.sums[0][viewer])


@kernel
def descend(searcher: Searcher, ply: int, move: Move) -> bool:
    """Plays a move that captures no king into the next frame. False if it leaves the mover's king attacked."""
    frame, child = searcher.frames[ply], searcher.frames[ply + 1]
    child.board = frame.board
    play(child.board, move)
    if in_check(child.board, frame.board.turn):
        return False
    child.key = board_key(child.board)
    child.placement = NO_PLACEMENT if move == PASS else placement(frame.board, move)
    child.sums_ply = frame.sums_ply
    child.in_check = in_check(child.board, child.board.turn)
    return True


@kernel
def evaluate(searcher: Searcher, ply: int) -> int:
    """The static score of a frame. Its accumulators are brought up to date only now that they are needed."""
    frame = searcher.frames[ply]
    if frame.sums_ply != ply:
        before = searcher.frames[frame.sums_ply].board
        update(searcher.network, before, frame.board, searcher.sums[frame.sums_ply], searcher.sums[ply])
        frame.sums_ply = ply
    return network_score(searcher.network, frame.board, searcher.sums[ply])
