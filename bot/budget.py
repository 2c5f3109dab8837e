"""How much thinking is allowed."""

import math
from typing import NamedTuple

from tree_builder.deadline import NEVER, Deadline

# What one core manages, for sizing a tree from a time budget.
ROLLOUTS_PER_SECOND = 4_000


class Budget(NamedTuple):
    """Whichever runs out first ends the work. A deeper rollout counts as several."""

    rollouts: float = math.inf
    deadline: Deadline = NEVER

    def share(self, fraction: float) -> "Budget":
        return Budget(self.rollouts * fraction, self.deadline.share(fraction))

    def within(self, limit: Deadline) -> "Budget":
        return Budget(self.rollouts, min(self.deadline, limit, key=lambda each: each.seconds_left()))

    def less(self, rollouts: float) -> "Budget":
        return Budget(max(self.rollouts - rollouts, 0), self.deadline)

    def expected_rollouts(self) -> float:
        return min(self.rollouts, max(self.deadline.seconds_left(), 0) * ROLLOUTS_PER_SECOND)


def work_or_time(rollouts: int | None, deadline: Deadline) -> Budget:
    """A work budget replaces the clock, so that a seeded game repeats on any machine."""
    return Budget(rollouts) if rollouts else Budget(deadline=deadline)
