"""Rations a kind of work that costs much more than a rollout."""

from bot.budget import Budget


class BudgetShare:
    """Each task of one kind counts as `cost` rollouts, and together they may take that `fraction` of a budget."""

    def __init__(self, cost: float, fraction: float) -> None:
        self._cost, self.fraction, self._spent = cost, fraction, 0.0

    def start(self) -> None:
        """Begins a new budget."""
        self._spent = 0.0

    def is_due(self, spent: float, left: Budget, idle: bool = False) -> bool:
        """Whether such a task comes next, once all kinds of work have `spent` so much.

        `idle` says that no rollout is wanted, so that the task may go beyond its share.
        """
        return 0 < self._cost <= left.expected_rollouts() and (idle or self._spent <= self.fraction * spent)

    def charge(self) -> float:
        self._spent += self._cost
        return self._cost


# A budget share of zero, for a kind of work that is switched off.
SWITCHED_OFF = BudgetShare(0, 0)
