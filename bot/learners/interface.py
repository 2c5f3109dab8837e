"""What a planner asks of a learner, and the work that it gives it beside searches."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from bot.budget import Budget
from bot.decision import Option, Stop
from bot.learners.budget_share import BudgetShare
from tree_builder.deadline import Deadline
from tree_builder.mdp.later import LaterTurns

RollOut = Callable[[np.ndarray, Deadline], np.ndarray]
PolicyLookup = Callable[[int], tuple[int, float] | None]
"""A policy: for a state, its action and that action's value. None in a state of which nothing was learned."""


class Expansions(NamedTuple):
    later: LaterTurns
    share: BudgetShare


class Contender(NamedTuple):
    """The challenger."""

    choices: PolicyLookup
    advantage: float  # the most by which it can be better than the leader


class TreeLearner(Protocol):
    """Learns one tree, which may gain roots between calls."""

    def learn(self, root: int, budget: Budget) -> tuple[Stop, float]:
        """Returns why it stopped, and the rollouts that it spent."""

    def options(self, limit: int) -> list[Option]:
        """The best actions of the tree at the root last learned, best first, each followed by its best policy."""

    def leaders(self) -> tuple[PolicyLookup, Contender | None]:
        """The best policy from that root, and the one that may still beat it."""
