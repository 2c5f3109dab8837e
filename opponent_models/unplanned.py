"""An opponent that is taken to move on the true board, so that it has no belief and no sense to work out."""

import functools
from typing import NamedTuple

import numpy as np

from opponent_models.single import Single
from tree_builder.belief.observations import played
from tree_builder.deadline import Deadline
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.values import to_values
from tree_builder.opponent import USUAL_TRUST, Forecast, Outlook, mean_chances
from tree_builder.rules.board import BOARD, KING
from tree_builder.rules.move_lists import list_choices


class UnplannedOpponent(NamedTuple):
    """The Opponent for a simple model. Without an evaluator it serves the belief alone."""

    moves: Single
    evaluator: Evaluator | None = None

    def foresee(self, deadline: Deadline) -> Forecast:
        return Forecast(
            last_move=self.moves,
            later_moves=self.moves,
            observe=lambda before, taken: self,
            outlook=functools.partial(self._outlook, self.evaluator) if self.evaluator else None,
        )

    def _outlook(self, evaluator: Evaluator, board: np.void, deadline: Deadline) -> Outlook | None:
        """The model was never checked against real replies, so only a part of what its replies lose is counted."""
        if deadline.passed():
            return None
        moves = list_choices(before := np.array([board], BOARD)).moves
        made, losses = played(before, moves), np.zeros(len(moves))
        goes_on = np.bitwise_count(made["pieces"][:, KING]) == 2
        choices = list_choices(boards := made[goes_on])
        values, starts = to_values(evaluator.quick_scores(boards, choices), evaluator.value_scale), choices.offsets[:-1]
        expected = np.add.reduceat(values * mean_chances(self.moves, boards, choices), starts)
        losses[goes_on] = np.maximum(1 - expected / np.maximum.reduceat(values, starts), 0)
        return Outlook(moves, USUAL_TRUST * losses)
