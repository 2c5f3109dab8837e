"""Values as odds: a stronger player's chance of winning is an equal's, with the odds multiplied."""

from typing import NamedTuple, TypeVar

import numpy as np

Chances = TypeVar("Chances", float, np.ndarray)
SUREST = 1 - 1e-12


def log_odds(values: Chances) -> np.ndarray:
    """Finite even for a sure result."""
    return 2 * np.arctanh(SUREST * (2 * np.asarray(values) - 1))


def logistic(leads: float | np.ndarray) -> np.ndarray:
    """The chances with these log-odds. It does not overflow."""
    return (1 + np.tanh(np.asarray(leads) / 2)) / 2


class Calibration(NamedTuple):
    """The log-odds of winning a game between equals, as a rising cubic in those of the planner's value.

    A line does not fit: a small lead counts for less than the planner thinks, and a large one for more.
    """

    shift: float
    slope: float
    bend: float = 0.0

    def chance(self, values: Chances) -> Chances:
        lead = log_odds(values)
        chances = logistic(self.shift + self.slope * lead + self.bend * lead**3)
        return chances if isinstance(values, np.ndarray) else float(chances)


UNCALIBRATED = Calibration(0.0, 1.0)


def with_odds(values: Chances, odds: float) -> Chances:
    """The chances whose odds are `odds` times those of `values`. `1 / odds` undoes it."""
    return odds * values / (1 + (odds - 1) * values)


def slope_with_odds(value: float, odds: float) -> float:
    """How much a small change in that value counts, once its odds are multiplied."""
    return odds / (1 + (odds - 1) * value) ** 2
