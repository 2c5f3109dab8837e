"""Counts the plies since the last capture or pawn move, as far as one side can know them.

The start board's count is known, and so is every capture, but a move of an opposing pawn may go unseen.
"""

import chess
import numpy as np

from tree_builder.kernels import kernel
from tree_builder.rules.bitboards import count, lowest, without_lowest
from tree_builder.rules.board import PAWN, occupied
from tree_builder.rules.convert import pack_boards

# The game is drawn when the count reaches this.
QUIET_LIMIT = 100


@kernel
def _resets_left(boards: np.ndarray) -> np.ndarray:
    """By board: its pieces, plus the ranks that its pawns have still to go. Captures and pawn moves alone lower it."""
    left = np.empty(len(boards), np.int64)
    for index in range(len(boards)):
        board = boards[index]
        left[index], pawns = count(occupied(board)), board.pieces[PAWN]
        while pawns:
            rank = lowest(pawns) // 8
            left[index] += rank if board.colors[0] >> np.uint64(lowest(pawns)) & np.uint64(1) else 7 - rank
            pawns = without_lowest(pawns)
    return left


class QuietPlies:
    """What one side knows of the count of plies since the last capture or pawn move."""

    def __init__(self, start: chess.Board, color: chess.Color) -> None:
        self._at_start = min(start.halfmove_clock, QUIET_LIMIT)
        # For each ply before our turn: the least and the most `_resets_left` of the boards that were then possible.
        self._ranges: list[tuple[int, int]] = []
        if start.turn != color:
            self.note(pack_boards([start]))

    def note(self, boards: np.ndarray) -> None:
        """Call it twice in each of our turns: with the boards before our move, and with those after it."""
        left = _resets_left(boards)
        self._ranges.append((int(left.min()), int(left.max())))

    def bounds(self, boards: np.ndarray) -> np.ndarray:
        """(boards, 2): the least and the most that the count can be, on boards of our next turn."""
        left, (least, most) = _resets_left(boards)[:, np.newaxis], np.reshape(self._ranges[::-1], (-1, 2)).T
        # Going back in time: for how long no board was behind this one, and for how long some board was as far on.
        plies = np.logical_and.accumulate([most <= left, least <= left], axis=-1).sum(axis=-1).T
        return np.minimum(plies + self._at_start * (plies == len(self._ranges)), QUIET_LIMIT - 1)
