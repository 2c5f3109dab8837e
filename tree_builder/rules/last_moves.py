"""What a board remembers of each side's last move. It tells an opponent model what the mover can have noticed.

    13   12 11       6 5        0
    | kind |    to    |   from   |

The last moves are no part of the position: boards that differ only in them are the same board, and merge.
"""

from typing import TypeAlias

import numpy as np

from tree_builder.kernels import inline

LastMove: TypeAlias = int

# The last move is unknown at the start of a game, and on a board that was not reached by playing.
UNKNOWN, PASSED, QUIET, CAPTURED = range(4)
KINDS = 4


@inline
def make_last_move(kind: int, squares: int) -> LastMove:
    """`squares` is a move without its promotion, so `from_square` and `to_square` read the result too."""
    return squares | kind << 12


@inline
def last_move_kind(last_move: LastMove) -> int:
    return last_move >> 12


def without_last_moves(boards: np.ndarray) -> np.ndarray:
    """A copy in which equal positions are equal records."""
    boards = boards.copy()
    boards["last_moves"] = UNKNOWN
    return boards
