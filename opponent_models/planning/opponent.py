"""An opponent that senses and replies from a belief of its own, as our observations have shown it so far."""

import contextlib
import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from opponent_models.move_policy import MovePolicy
from opponent_models.planning.answer_table import OutOfTimeError
from opponent_models.planning.opponent_belief import OpponentBelief
from opponent_models.planning.reply import with_deep_features, with_hints
from opponent_models.planning.solver import Solver
from tree_builder.belief.candidates import Candidates, most_likely, select
from tree_builder.belief.observations import played
from tree_builder.deadline import Deadline
from tree_builder.opponent import Forecast
from tree_builder.rules.moves import Move


class PlanningOpponent(NamedTuple):
    """The fitted Opponent. It is a value: observing a turn gives a new one."""

    moves: MovePolicy
    solver: Solver  # of our last turn
    solves: bool  # their reply to our last move is worked out, on our likeliest board
    defence: bool  # they are expected to play for what we will miss
    last_turn: tuple[Candidates, Move] | None = None  # our move, and the boards before it, the likeliest first

    def foresee(self, deadline: Deadline) -> Forecast:
        found = [(self.moves, OpponentBelief())]
        with contextlib.suppress(OutOfTimeError):
            for step in self._steps(*self.last_turn, deadline) if self.solves and self.last_turn else ():
                found.append(step)
        (last_move, belief), shares, turns = found[-1], self.moves.type_shares, self.solver.turns
        solver = Solver(turns, belief, shares)
        return Forecast(
            last_move=last_move,
            later_moves=self.moves,
            observe=functools.partial(self._observe, solver),
            outlook=solver.outlook,
            weakness=float(shares @ turns.types.weakness),
            replies=self._replies if self.defence else None,
        )

    def _steps(
        self, before: Candidates, taken: Move, deadline: Deadline
    ) -> Iterator[tuple[MovePolicy, OpponentBelief]]:
        """Yields their belief when they replied, with ever better chances of the reply. The deadline may end that."""
        turns, after = self.solver.turns, played(before.boards, taken)
        tuning, ours = turns.tuning, self.solver.solved(before.boards[0], deadline)
        belief = ours.belief_after(taken, tuning.opponent_belief_size)
        yield self.moves, belief
        theirs = turns.solve(after, before.weights, turns.types.priors, deadline) if self.defence else None
        yield (policy := with_hints(self.moves, after[:1], belief, tuning.believed_boards, theirs)), belief
        if depth := tuning.deep_feature_depth:
            yield with_deep_features(policy, after[:1], ours, taken, depth, deadline), belief

    def _replies(self, ours: Candidates, deadline: Deadline) -> MovePolicy | None:
        turns = self.solver.turns
        try:
            theirs = turns.solve(ours.boards, ours.weights, turns.types.priors, deadline)
        except OutOfTimeError:
            return None
        return with_hints(self.moves, ours.boards[:1], OpponentBelief(), 0, theirs)

    def _observe(self, solver: Solver, before: Candidates, taken: Move) -> "PlanningOpponent":
        likely = most_likely(before, 1 + solver.turns.tuning.own_belief_size)
        kept = select(likely, np.argsort(-likely.weights, kind="stable"))
        return self._replace(moves=self.moves.following(before), solver=solver, last_turn=(kept, taken))
