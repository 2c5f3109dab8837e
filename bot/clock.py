"""Time management, from `seconds_left` alone: the bot is told neither the increment nor the network's delay."""

import math
import time
from collections import deque
from collections.abc import Callable

from bot.planning.tuning import PlannerTuning
from tree_builder.deadline import Deadline

# When every turn costs the clock something whatever we do, this many such turns are provided for first.
TURNS_TO_SURVIVE = 80
RESERVE_SECONDS, RESERVE_IN_DELAYS = 1.0, 20
TURNS_REMEMBERED = 9
# The first turns have few boards and little to find, so they have a cap, which doubles each turn.
OPENING_TURNS = 10


class Clock:
    """Call `start_turn` with the sense's `seconds_left`, `resume_turn` with the move's, then `end_turn`."""

    def __init__(self, longest_turn: float, tuning: PlannerTuning, now: Callable[[], float] = time.monotonic) -> None:
        self._longest_turn, self._tuning, self._now = longest_turn, tuning, now
        self._incomes: deque[float] = deque(maxlen=TURNS_REMEMBERED)
        self._delays: deque[float] = deque([0.0], maxlen=TURNS_REMEMBERED)
        self._turns = 0
        self.allowed = 0.0  # seconds, for the latest turn
        self._started = 0.0
        self._left_at_start = self._left_at_end = math.inf

    @property
    def income(self) -> float:
        """What the clock gains from the end of one turn to the start of the next: the increment less all delays."""
        return sum(self._incomes) / len(self._incomes) if self._incomes else 0.0

    @property
    def delay(self) -> float:
        """The longest that the arbiter recently took to answer a sense."""
        return max(self._delays)

    def start_turn(self, seconds_left: float) -> Deadline:
        if math.isfinite(seconds_left - self._left_at_end):
            self._incomes.append(seconds_left - self._left_at_end)
        self._started, self._left_at_start = self._now(), seconds_left
        self.allowed = self._allowance(seconds_left)
        self._turns += 1
        return Deadline.after(self.allowed, self._now)

    def resume_turn(self, seconds_left: float, thought: float) -> Deadline:
        """The move's deadline. `thought` is the time that the sense took; whatever else the clock lost was delay."""
        if math.isfinite(self._left_at_start - seconds_left):
            self._delays.append(max(self._left_at_start - seconds_left - thought, 0.0))
        self._started, self._left_at_start = self._now(), seconds_left
        return Deadline.after(min(self.allowed - thought, self._allowance(seconds_left)), self._now)

    def end_turn(self) -> None:
        self._left_at_end = self._left_at_start - (self._now() - self._started)

    def _allowance(self, seconds_left: float) -> float:
        """A share of the spare clock, so that the clock shrinks but never runs out."""
        tuning, turns = self._tuning, self._tuning.turns_to_plan_for
        net = self.income - sum(self._delays) / len(self._delays)
        spare = seconds_left - RESERVE_SECONDS - RESERVE_IN_DELAYS * self.delay + TURNS_TO_SURVIVE * min(net, 0)
        # Even with nothing spare a little is risked: a turn without thought loses over the board instead.
        share = max(spare / turns, seconds_left / (10 * turns)) + tuning.increment_share * max(net, 0)
        opening = tuning.first_turn_seconds * 2**self._turns if self._turns < OPENING_TURNS else math.inf
        return max(min(share, seconds_left / 5, opening, self._longest_turn), 0.0)
