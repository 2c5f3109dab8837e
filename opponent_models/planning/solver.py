"""How the opponent would meet our moves in one turn, worked out for each board when it is first asked for."""

import numpy as np

from opponent_models.planning.answer_table import OutOfTimeError
from opponent_models.planning.opponent_belief import OpponentBelief
from opponent_models.planning.solved_turn import SolvedTurn, TurnSolver
from tree_builder.deadline import Deadline
from tree_builder.opponent import Outlook

TURNS_KEPT = 192


class Solver:
    """Solves our turns against an opponent that holds `belief`, and is of each type with its chance in `shares`."""

    def __init__(self, turns: TurnSolver, belief: OpponentBelief, shares: np.ndarray) -> None:
        self.turns, self.belief, self.shares = turns, belief, shares
        self._kept: dict[bytes, SolvedTurn] = {}

    def solved(self, board: np.void, deadline: Deadline) -> SolvedTurn:
        """Our moves on that board. May raise OutOfTimeError."""
        boards, weights = self.belief.beside(board)
        key = boards.tobytes() + weights.tobytes()
        kept = self._kept.pop(key, None)
        if not kept and deadline.passed():
            raise OutOfTimeError
        self._kept[key] = solved = kept or self.turns.solve(boards, weights, self.shares, deadline)
        if len(self._kept) > TURNS_KEPT:
            del self._kept[next(iter(self._kept))]
        return solved

    def outlook(self, board: np.void, deadline: Deadline) -> Outlook | None:
        try:
            solved = self.solved(board, deadline)
        except OutOfTimeError:
            return None
        return Outlook(solved.moves, solved.losses, solved.unseen, solved.looks)
