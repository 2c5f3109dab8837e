"""A moment by which some work must stop."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Deadline:
    """When work must end. `seconds_left` is asked afresh every time, so it can follow a clock or a test's script."""

    seconds_left: Callable[[], float]

    @classmethod
    def after(cls, seconds: float, now: Callable[[], float] = time.monotonic) -> "Deadline":
        end = now() + seconds
        return cls(lambda: end - now())

    def passed(self) -> bool:
        return self.seconds_left() <= 0

    def share(self, fraction: float) -> "Deadline":
        """An earlier deadline, which leaves `1 - fraction` of the time that remains now."""
        left = self.seconds_left()
        spared = (1 - fraction) * left if 0 < left < math.inf else 0.0
        return Deadline(lambda: self.seconds_left() - spared)


NEVER = Deadline(lambda: math.inf)
