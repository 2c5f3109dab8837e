"""Keeps a won game moving. A tree of one or two turns cannot see the draw that fifty quiet turns bring."""

from collections import Counter

import numpy as np

from bot.planning.tuning import PlannerTuning
from tree_builder.rules.board import PAWN
from tree_builder.rules.moves import Move

TURNS_TO_THE_DRAW = 50


def _own_pieces(board: np.void) -> np.ndarray:
    return board["pieces"] & board["colors"][board["turn"]]


def _stage(board: np.void) -> tuple[int, int]:
    return int(_own_pieces(board)[PAWN]), int(board["colors"].sum()).bit_count()


class Progress:
    """What we have requested since the last capture or move of one of our pawns. The boards have us to move."""

    def __init__(self, tuning: PlannerTuning) -> None:
        self._tuning = tuning
        self._stage: tuple[int, int] | None = None
        self._requested: Counter[tuple[bytes, Move]] = Counter()

    def costs(self, board: np.void, requests: np.ndarray, lead: float) -> np.ndarray:
        """For each request: for having been made from this very placement, and late on for moving no pawn."""
        tuning = self._tuning
        if not tuning.progress or _stage(board) != self._stage:
            return np.zeros(len(requests))
        placement, pawns = _own_pieces(board).tobytes(), int(_own_pieces(board)[PAWN])
        lateness = max(self._requested.total() - tuning.patient_turns, 0) / (TURNS_TO_THE_DRAW - tuning.patient_turns)
        repeats = np.array([self._requested[placement, request] for request in requests.tolist()])
        idle = np.array([not (request and pawns >> request % 64 & 1) for request in requests.tolist()])
        # A pawn's request that has failed here before is no way out either.
        stalling = tuning.stalling_cost * min(lateness, 1) ** 2 * (idle | (repeats > 0))
        return max(lead, 0.0) * (tuning.repetition_cost * repeats + stalling)

    def note(self, board: np.void, request: Move) -> None:
        if _stage(board) != self._stage:
            self._stage = _stage(board)
            self._requested.clear()
        self._requested[_own_pieces(board).tobytes(), request] += 1
