"""Exact wins of a king and one or two officers against a lone king, by retrograde analysis under this game's rules.

The lone king may pass, and is never stalemated. One sense always finds it again, so a win on the board is a real one.
Such a win can take over 30 moves, which no search reaches. A whole ending is solved in about a quarter of a second.
"""

from typing import NamedTuple

import chess
import numpy as np

from tree_builder.deadline import Deadline
from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.bitboards import EMPTY, KING_ATTACKS, ONE, Mask, bit, lowest, without_lowest
from tree_builder.rules.board import KING, KNIGHT, NO_PIECE, PAWN, has_king, king_square, piece_attacks

_NOT_FILE_A, _NOT_FILE_H = ~np.uint64(chess.BB_FILE_A), ~np.uint64(chess.BB_FILE_H)
_RANK = np.uint64(8)


class Ending(NamedTuple):
    """Arrays are by the squares of the hunter's king, first officer and second officer, which is 0 if there is none."""

    first: int  # piece types, the lesser first
    second: int  # or NO_PIECE
    lost: np.ndarray  # uint64: the squares on which the lone king, to move, is known to be lost
    moves: np.ndarray  # int8, also by that square: the hunter's moves until it takes the king, or 0 if not known


@inline
def _within_a_step(squares: Mask) -> Mask:
    squares |= (squares << ONE) & _NOT_FILE_A | (squares >> ONE) & _NOT_FILE_H
    return squares | squares << _RANK | squares >> _RANK


@inline
def _lost_after_any(lost: np.ndarray, targets: Mask) -> Mask:
    """`lost` is by the square of the piece that moves."""
    squares = EMPTY
    while targets:
        squares |= lost[lowest(targets)]
        targets = without_lowest(targets)
    return squares


@kernel
def _deepen(ending: Ending, moves: int) -> bool:
    """Adds the wins in that many moves to those in fewer. False if there are none."""
    before, found = ending.lost.copy(), False
    for king, first, second in np.ndindex(before.shape):
        pieces = bit(king) | bit(first) | (EMPTY if ending.second == NO_PIECE else bit(second))
        by_first = piece_attacks(ending.first, int64(0), first, pieces)
        by_second = EMPTY if ending.second == NO_PIECE else piece_attacks(ending.second, int64(0), second, pieces)
        won = before[king, first, second] | _lost_after_any(before[:, first, second], KING_ATTACKS[king] & ~pieces)
        won |= _lost_after_any(before[king, :, second], by_first & ~pieces)
        won |= _lost_after_any(before[king, first, :], by_second & ~pieces)
        # The lone king escapes by taking an undefended piece, or by any step or pass that leaves no win.
        won = won & ~pieces | KING_ATTACKS[king] | by_first | by_second
        lost = ~_within_a_step(~won | bit(king)) & ~pieces
        ending.lost[king, first, second], new = lost, lost & ~before[king, first, second]
        while new:
            ending.moves[king, first, second, lowest(new)], found = moves, True
            new = without_lowest(new)
    return found


@kernel
def _moves_to_win(ending: Ending, boards: np.ndarray) -> np.ndarray:
    moves = np.zeros(len(boards), np.int64)
    for index in range(len(boards)):
        board = boards[index]
        if has_king(board, board.turn):
            first = lowest(board.pieces[ending.first])
            second = 0 if ending.second == NO_PIECE else lowest(board.pieces[ending.second] & ~bit(first))
            hunter, prey = king_square(board, 1 - board.turn), king_square(board, board.turn)
            moves[index] = ending.moves[hunter, first, second, prey]
    return moves


def _officers(board: np.void) -> tuple[int, int] | None:
    """The mover's, if the board is such an ending."""
    if board["pieces"][PAWN] or int(board["colors"][1 - board["turn"]]).bit_count() > 1:
        return None
    officers = [piece for piece in range(KNIGHT, KING) for _ in range(int(board["pieces"][piece]).bit_count())]
    return (officers[0], [*officers, NO_PIECE][1]) if 1 <= len(officers) <= 2 else None


class Endings:
    """Holds the ending that one game has reached, in up to 20 MB."""

    def __init__(self) -> None:
        self._ending: Ending | None = None
        self._moves, self._is_solved = 0, False

    def solve(self, board: np.void, deadline: Deadline) -> bool:
        """Whether the mover has such an ending. Work that the deadline cuts off goes on at the next call."""
        if not (officers := _officers(board)):
            return False
        if not self._ending or self._ending[:2] != officers:
            shape = (64, 64, 1 if officers[1] == NO_PIECE else 64)
            self._ending = Ending(*officers, np.zeros(shape, np.uint64), np.zeros((*shape, 64), np.int8))
            self._moves, self._is_solved = 0, False
        while not (self._is_solved or deadline.passed()):
            self._moves += 1
            self._is_solved = not _deepen(self._ending, self._moves)
        return True

    def covers(self, board: np.void) -> bool:
        """Whether a board with the officers to move is of the ending last solved."""
        return self._ending is not None and _officers(board) == (self._ending.first, self._ending.second)

    def plies_to_win(self, boards: np.ndarray) -> np.ndarray:
        """For boards of the ending last solved, with the lone king to move. 0 where no win is known."""
        assert self._ending
        return 2 * _moves_to_win(self._ending, boards)
