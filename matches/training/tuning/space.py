"""The values that a study tries. Numbers, switches and choices alike become a short list of values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

GRID_POINTS = 9
SIGNIFICANT_DIGITS = 2  # Games cannot tell finer differences.


class Axis(NamedTuple):
    """One parameter of a study. A *level* is an index into `values`."""

    name: str
    values: list[Any]
    start: int
    """The level of the starting settings, against which effects are measured."""
    places: list[float] | None = None
    """Where each value of a number lies in its range, from 0 to 1. A switch or a choice has no order."""


def values_at(axes: Sequence[Axis], levels: Sequence[int]) -> dict[str, Any]:
    return {axis.name: axis.values[level] for axis, level in zip(axes, levels, strict=True)}


def choice_axis(name: str, choices: list[Any], start: Any) -> Axis:
    values = [value for index, value in enumerate([*choices, start]) if value not in choices[:index]]
    return Axis(name, values, values.index(start))


def grid(low: float, high: float, log: bool, whole: bool) -> list[float]:
    """Evenly spaced round values, with both ends of the range."""
    inner = (np.geomspace if log else np.linspace)(low, high, GRID_POINTS)[1:-1]
    # A narrow range, such as 0.95 to 0.99, needs more digits to keep its values apart.
    digits = SIGNIFICANT_DIGITS + max(int(np.log10(max(abs(low), abs(high)) / (high - low)) + 0.5), 0)
    values = [low, *(float(f"{value:.{digits}g}") for value in inner), high]
    return [round(value) if whole else float(value) for value in values]


def number_axis(name: str, numbers: list[float], start: float, log: bool) -> Axis:
    values = sorted({*numbers, start})
    scaled = np.log(values) if log and values[0] > 0 else np.array(values, float)
    return Axis(name, values, values.index(start), ((scaled - scaled[0]) / (np.ptp(scaled) or 1)).tolist())
