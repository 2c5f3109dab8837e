"""Values as odds: a stronger player's chance of winning is an equal's, with the odds multiplied."""

import math
from typing import NamedTuple, TypeVar

import numpy as np

Chances = TypeVar("Chances", float, np.ndarray)


class Calibration(NamedTuple):
    """The log-odds of winning a game between equals, as a line in those of the planner's value."""

    shift: float
    slope: float

    def chance(self, values: Chances) -> Chances:
        ours = math.exp(self.shift) * values**self.slope
        return ours / (ours + (1 - values) ** self.slope)


UNCALIBRATED = Calibration(0.0, 1.0)


def with_odds(values: Chances, odds: float) -> Chances:
    """`1 / odds` undoes it."""
    return odds * values / (1 + (odds - 1) * values)


def slope_with_odds(value: float, odds: float) -> float:
    """How much a small change in that value counts, once its odds are multiplied."""
    return odds / (1 + (odds - 1) * value) ** 2
