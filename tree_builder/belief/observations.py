"""What we learn in one turn, and the boards that our own sense and move leave standing."""

from dataclasses import dataclass
from typing import NamedTuple

import chess
import numpy as np

from tree_builder.belief.candidates import Candidates, keep
from tree_builder.kernels import kernel
from tree_builder.rules.bitboards import Square
from tree_builder.rules.board import Color
from tree_builder.rules.convert import pack_move, pack_square
from tree_builder.rules.moves import MOVE, Move, capture_square, captures_king, play_each, taken_move
from tree_builder.rules.senses import NOTHING_SEEN, Sighting, agree_with


class MoveResult(NamedTuple):
    requested: Move
    taken: Move
    capture_square: Square


def to_move_result(requested: chess.Move | None, taken: chess.Move | None, captured: int | None) -> MoveResult:
    return MoveResult(pack_move(requested), pack_move(taken), pack_square(captured))


@dataclass
class Turn:
    """The observations of one of our turns so far."""

    capture_square: Square  # of the opponent's move before it
    sighting: Sighting = NOTHING_SEEN
    move: MoveResult | None = None


@kernel
def _give_result(boards: np.ndarray, result: MoveResult) -> np.ndarray:
    gives = np.empty(len(boards), np.bool_)
    for index in range(len(boards)):
        board = boards[index]
        gives[index] = (
            taken_move(board, result.requested) == result.taken
            and capture_square(board, result.taken) == result.capture_square
            and not captures_king(board, result.taken)
        )
    return gives


@kernel
def _results(boards: np.ndarray, request: Move) -> np.ndarray:
    results = np.empty((len(boards), 2), np.int64)
    for index in range(len(boards)):
        taken = taken_move(boards[index], request)
        results[index, 0], results[index, 1] = taken, capture_square(boards[index], taken)
    return results


def results_of(boards: np.ndarray, request: Move) -> list[MoveResult]:
    """The different results that a request has on these boards."""
    return [MoveResult(request, *result) for result in np.unique(_results(boards, request), axis=0).tolist()]


def after_sense(candidates: Candidates, opponent: Color, sighting: Sighting) -> Candidates:
    return keep(candidates, agree_with(candidates.boards, opponent, sighting))


def giving(candidates: Candidates, result: MoveResult) -> Candidates:
    """The boards on which our move has that result and the game goes on, as they were before it."""
    return keep(candidates, _give_result(candidates.boards, result))


def played(boards: np.ndarray, taken: Move | np.ndarray) -> np.ndarray:
    """New boards: one move on each of many, or each of many moves on one."""
    boards, moves = np.broadcast_arrays(boards, np.asarray(taken, MOVE))
    play_each(boards := boards.copy(), moves.copy())
    return boards


def after_move(candidates: Candidates, result: MoveResult) -> Candidates:
    """Boards that differed only in a captured piece are now equal; the next expansion merges them."""
    fitting = giving(candidates, result)
    return fitting._replace(boards=played(fitting.boards, result.taken))
