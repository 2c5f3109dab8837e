"""An opponent that goes for the king, whatever it costs."""

import numpy as np

from opponent_models.tuning import MODEL_TUNING, ModelTuning
from tree_builder.evaluation.exposure import checking_squares
from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.bitboards import Square
from tree_builder.rules.board import Board, in_check, king_square, occupied, piece_at, piece_attacks
from tree_builder.rules.move_lists import Choices
from tree_builder.rules.moves import PASS, Move, captures_king, from_square, play, to_square

TAKES_KING, GIVES_CHECK, THREATENS_CHECK, APPROACHES, IDLES = range(5)


@inline
def _distance(first: Square, second: Square) -> int:
    return abs(first % 8 - second % 8) + abs(first // 8 - second // 8)


@inline
def _kind(board: Board, move: Move, after: Board) -> int:
    """`after` is a copy of `board`, on which the move is played."""
    if move == PASS:
        return IDLES
    if captures_king(board, move):
        return TAKES_KING
    play(after, move)
    attacker, defender, target = board.turn, after.turn, to_square(move)
    if in_check(after, defender):
        return GIVES_CHECK
    king, piece = king_square(after, defender), piece_at(after, target)
    if piece_attacks(piece, attacker, target, occupied(after)) & checking_squares(after, piece, defender):
        return THREATENS_CHECK
    return APPROACHES if _distance(target, king) < _distance(from_square(move), king) else IDLES


@kernel
def attack_kinds(boards: np.ndarray, choices: Choices) -> np.ndarray:
    kinds, scratch = np.empty(len(choices.moves), np.int64), np.empty(1, boards.dtype)
    for index in range(len(boards)):
        for choice in range(choices.offsets[index], choices.offsets[index + 1]):
            scratch[0] = boards[index]
            kinds[choice] = _kind(boards[index], int64(choices.moves[choice]), scratch[0])
    return kinds


class Attacker:
    """Prefers a move the nearer it comes to taking the king."""

    def __init__(self, tuning: ModelTuning = MODEL_TUNING) -> None:
        self._odds = np.array(
            [
                tuning.attacker_king_odds,
                tuning.attacker_check_odds,
                tuning.attacker_threat_odds,
                tuning.attacker_approach_odds,
                tuning.attacker_idle_odds,
            ]
        )

    def probabilities(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        return self._odds[attack_kinds(boards, choices)]
