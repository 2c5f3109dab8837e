"""An opponent that senses and replies by a plan of its own, as our observations have shown it so far."""

import functools
from typing import NamedTuple

import numpy as np

from opponent_models.mixture import Mixture
from opponent_models.planning.evidence import likelihoods
from opponent_models.planning.lookahead import Lookahead
from opponent_models.planning.minds import EQUALS
from opponent_models.planning.reply import Replier, Reply
from opponent_models.planning.solver import Solver
from tree_builder.belief.candidates import Candidates, heaviest, select
from tree_builder.deadline import Deadline
from tree_builder.opponent import Forecast, Sight
from tree_builder.rules.moves import Move

BOARDS_AS_EVIDENCE = 256


class PlanningOpponent(NamedTuple):
    """Meets Opponent."""

    replier: Replier
    lookahead: Lookahead
    moves: Mixture
    solver: Solver  # of our last turn, with the minds' shares after it
    last_turn: tuple[Candidates, Move] | None = None  # our move, and the likeliest boards before it

    def foresee(self, deadline: Deadline) -> Forecast:
        return self.forecast(self.reply(deadline))

    def reply(self, deadline: Deadline) -> Reply:
        if not self.last_turn:
            return self.replier.blank()
        return self.replier.work_out(*self.last_turn, self.moves, self.solver, deadline)

    def forecast(self, reply: Reply) -> Forecast:
        minds, shares = self.replier.minds, self.solver.shares
        solver = Solver(self.solver.student, reply.mirror, shares)
        named = dict(zip(minds.names, shares.tolist(), strict=True))
        return Forecast(
            last_move=reply.chances(self.moves),
            later_moves=self.moves,
            observe=functools.partial(self._observe, reply, solver),
            sight=Sight(named, minds.minds.trust[..., 0] @ shares, sum(named[name] for name in EQUALS), solver.outlook),
            swing=functools.partial(self.lookahead.swing, self.moves, solver),
        )

    def _observe(self, reply: Reply, solver: Solver, before: Candidates, taken: Move) -> "PlanningOpponent":
        likely, shares, tuning = heaviest(before, BOARDS_AS_EVIDENCE), solver.shares, self.replier.tuning
        if reply.expectations:
            evidence = likelihoods(reply.expectations, likely, tuning)
            shares = shares * evidence / (shares @ evidence)
        kept = select(likely, np.argsort(-likely.weights, kind="stable")[: 1 + tuning.own_belief_size])
        return self._replace(
            moves=self.moves.following(before), solver=solver.reweighed(shares), last_turn=(kept, taken)
        )
