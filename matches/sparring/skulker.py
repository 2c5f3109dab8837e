"""Hides. It stays at home, declines captures, which are announced, and passes as readily as it moves.

A sense that finds nothing cannot tell a pass from a move elsewhere, so the opponent's boards multiply, and they do
so fastest when the skulker has many moves and threatens checks that have to be watched.
"""

import numpy as np

from matches.sparring import tracker
from tree_builder.deadline import Deadline
from tree_builder.rules.board import KING, PAWN
from tree_builder.rules.moves import PASS, Move

# In centipawns, for each field of `tactics.OUTCOME`.
OUTCOME_WEIGHTS = {
    "score": 1,
    "captures": -320,
    "contact": -35,
    "mobility": 13,
    "prepares_check": 120,
    "hidden_check": -50,
}
PASS_BONUS, PAWN_BONUS, KING_PENALTY = 185, 90, 60
LENGTH_BONUS, ADVANCE_PENALTY = 22, 40  # for each square travelled, and each rank that a piece advances
NOISE = 110
LAST_RANK_COUNTED = 4


def _stealth(board: np.void, requests: np.ndarray) -> np.ndarray:
    """By request: a bonus in centipawns for which piece moves and how far, whatever the position."""
    origins, targets = requests % 64, requests // 64 % 64
    by_pawn, by_king = (board["pieces"][piece] >> origins.astype(np.uint64) & np.uint64(1) for piece in (PAWN, KING))
    length = np.maximum(abs(origins % 8 - targets % 8), abs(origins // 8 - targets // 8))
    ranks = np.minimum((np.arange(64) ^ (0 if board["turn"] else 56)) // 8, LAST_RANK_COUNTED)
    by_piece = -ADVANCE_PENALTY * (ranks[targets] - ranks[origins]) - KING_PENALTY * by_king.astype(int)
    return np.where(requests == PASS, PASS_BONUS, LENGTH_BONUS * length + np.where(by_pawn, PAWN_BONUS, by_piece))


class Skulker(tracker.Tracker):
    vigilance = 0.5

    def pick_move(self, requests: np.ndarray, deadline: Deadline) -> Move:
        outcomes = self.expected_outcomes(requests)
        appeal = sum(weight * outcomes[field] for field, weight in OUTCOME_WEIGHTS.items())
        appeal += _stealth(self.belief.candidates.boards[0], requests) + NOISE * self.random.random(len(requests))
        return requests[np.argmax(appeal)]
