"""Features for the exact move in the exact position, since bots repeat their openings.

There are too many such pairs to number, so a hash of each picks its feature.
"""

import numpy as np

from tree_builder.kernels import inline, int64
from tree_builder.rules.bitboards import Mask, count, scramble
from tree_builder.rules.board import Board
from tree_builder.rules.moves import Move

BUCKETS = 1 << 15
OPENING_SHAPES = {
    "move, the squares of our pieces": (BUCKETS,),
    "move, our last move": (BUCKETS,),
    "move, the squares of both sides' pieces": (BUCKETS,),
}
FEWEST_AT_HOME = 9
_HOME_RANKS = np.array([0xFFFF << 48, 0xFFFF], np.uint64)
_MIX = np.uint64(0x9E37_79B9_7F4A_7C15)


@inline
def pieces_at_home(board: Board) -> int:
    return count(board.colors[board.turn] & _HOME_RANKS[board.turn])


@inline
def _bucket(setting: Mask, move: Move) -> int:
    return int64(scramble(scramble(setting, _MIX) + np.uint64(move), _MIX) % np.uint64(BUCKETS))


@inline
def describe_by_opening(board: Board, move: Move, features: np.ndarray) -> None:
    """Fills OPENING_SHAPES while the game is young."""
    if pieces_at_home(board) >= FEWEST_AT_HOME:
        ours, theirs = board.colors[board.turn], board.colors[1 - board.turn]
        features[0] = _bucket(ours, move)
        features[1] = _bucket(np.uint64(2 * board.last_moves[board.turn] + board.turn), move)
        features[2] = _bucket(scramble(ours, _MIX) ^ theirs, move)
