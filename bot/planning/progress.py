"""Keeps a won game moving. A tree of one or two turns cannot see the draw that fifty quiet turns bring."""

from collections import Counter

import numpy as np

from bot.planning.tuning import PlannerTuning
from tree_builder.belief.quiet_plies import QUIET_LIMIT, QuietPlies
from tree_builder.rules.board import PAWN
from tree_builder.rules.moves import Move
from tree_builder.turns.builder import Preferences


def _own_pieces(board: np.void) -> np.ndarray:
    return board["pieces"] & board["colors"][board["turn"]]


def _stage(board: np.void) -> tuple[int, int]:
    return int(_own_pieces(board)[PAWN]), int(board["colors"].sum()).bit_count()


class Progress:
    """What we have requested since the last capture or move of one of our pawns. The boards have us to move."""

    def __init__(self, tuning: PlannerTuning, quiet_plies: QuietPlies) -> None:
        self._tuning, self._quiet_plies = tuning, quiet_plies
        self._stage: tuple[int, int] | None = None
        self._requested: Counter[tuple[bytes, Move]] = Counter()

    def minding_the_draw(self, preferences: Preferences) -> Preferences:
        """With `progress` off, a lead keeps its whole value until the draw is a ply away."""
        patience = self._tuning.patient_plies if self._tuning.progress else QUIET_LIMIT - 2
        return preferences._replace(quiet_plies=self._quiet_plies, patience=patience)

    def costs(self, board: np.void, requests: np.ndarray, lead: float) -> np.ndarray:
        """What each request pays for having been made from this very placement. `lead` is what a draw would lose us."""
        if not self._tuning.progress or _stage(board) != self._stage:
            return np.zeros(len(requests))
        placement = _own_pieces(board).tobytes()
        repeats = np.array([self._requested[placement, request] for request in requests.tolist()])
        return max(lead, 0.0) * self._tuning.repetition_cost * repeats

    def note(self, board: np.void, request: Move) -> None:
        if _stage(board) != self._stage:
            self._stage = _stage(board)
            self._requested.clear()
        self._requested[_own_pieces(board).tobytes(), request] += 1
