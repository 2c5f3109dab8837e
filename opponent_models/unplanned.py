"""An opponent that is taken to move on the true board, so that there is nothing to work out about its turn."""

import functools
from typing import NamedTuple

from opponent_models.mixture import Mixture
from opponent_models.planning.lookahead import Lookahead
from tree_builder.belief.candidates import Candidates
from tree_builder.deadline import Deadline
from tree_builder.opponent import Forecast
from tree_builder.rules.moves import Move


class UnplannedOpponent(NamedTuple):
    """Meets Opponent."""

    moves: Mixture
    lookahead: Lookahead | None = None

    def foresee(self, deadline: Deadline) -> Forecast:
        swing = functools.partial(self.lookahead.swing, self.moves, None) if self.lookahead else None
        return Forecast(self.moves, self.moves, self._observe, swing=swing)

    def _observe(self, before: Candidates, taken: Move) -> "UnplannedOpponent":
        return self._replace(moves=self.moves.following(before))
