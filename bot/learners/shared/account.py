"""Work that is dearer than a rollout, and so has a share of the budget."""

from bot.budget import Budget


class Account:
    """`cost` is that of one piece of the work, in first-rung rollouts."""

    def __init__(self, cost: float, share: float) -> None:
        self._cost, self._share, self._spent = cost, share, 0.0

    def start(self) -> None:
        """For a new budget."""
        self._spent = 0.0

    def is_due(self, spent: float, left: Budget, idle: bool = False) -> bool:
        """Whether a piece comes next, when so much is spent in all. `idle` says that no cell wants the work."""
        return 0 < self._cost <= left.expected_rollouts() and (idle or self._spent <= self._share * spent)

    def charge(self) -> float:
        self._spent += self._cost
        return self._cost


# Of work that is switched off: it is never due.
CLOSED = Account(0, 0)
