"""An opponent that senses and replies from a belief of its own, as our observations have shown it so far."""

import contextlib
import functools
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
        last_move, belief, turns, shares = self.moves, OpponentBelief(), self.solver.turns, self.moves.type_shares
        if self.solves and self.last_turn:
            # Each step gives better chances of their reply, and the deadline may end it after any.
            with contextlib.suppress(OutOfTimeError):
                (before, taken), tuning = self.last_turn, turns.tuning
                ours, after = self.solver.solved(before.boards[0], deadline), played(before.boards, taken)
                belief = ours.belief_after(taken, tuning.opponent_belief_size)
                theirs = turns.solve(after, before.weights, turns.types.priors, deadline) if self.defence else None
                last_move = with_hints(self.moves, after[:1], belief, tuning.believed_boards, theirs)
                if depth := tuning.deep_feature_depth:
                    last_move = with_deep_features(last_move, after[:1], ours, taken, depth, deadline)
        solver = Solver(turns, belief, shares)
        return Forecast(
            last_move=last_move,
            later_moves=self.moves,
            observe=functools.partial(self._observe, solver),
            outlook=solver.outlook,
            weakness=float(shares @ turns.types.weakness),
            replies=self._replies if self.defence else None,
        )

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
