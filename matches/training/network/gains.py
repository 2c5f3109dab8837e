"""Whether a fit predicts held-out data better than what it is to replace, and the advice that follows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from matches.arena.statistics import ratio_interval

# Neighbouring samples are alike, so an interval takes runs of them as its units. It needs enough units to be normal.
MOST_RUNS, FEWEST_RUNS = 40, 20


class Gain(NamedTuple):
    """How much lower a mean squared error has become."""

    subject: str
    interval: tuple[float, float, float] | None  # the mean, and its 95% bounds; None if the data are too few

    @property
    def sign(self) -> int:
        """0 unless the interval lies on one side of zero."""
        return (self.interval[1] > 0) - (self.interval[2] < 0) if self.interval else 0

    def __str__(self) -> str:
        if not self.interval:
            return f"{self.subject}: too little is held out to judge it."
        verdict = {1: "better", 0: "no gain is shown", -1: "worse"}[self.sign]
        mean, low, high = (f"{each:+.2g}" for each in self.interval)
        return f"{self.subject}: {verdict}. The gain in held-out squared error is {mean} [{low}, {high}] at 95%."


def runs_of(count: int) -> list[np.ndarray]:
    """Splits the indices of so many samples into runs of neighbours."""
    return np.array_split(np.arange(count), min(count, MOST_RUNS))


def gain_of(subject: str, runs: Sequence[tuple[float, float]]) -> Gain:
    """Each run gives the sum of its old squared errors less its new ones, and their number."""
    runs = [(float(gain), float(size)) for gain, size in runs if size]
    return Gain(subject, ratio_interval(runs) if len(runs) >= FEWEST_RUNS else None)


def advice(gains: Sequence[Gain], more_data: str) -> str:
    signs = {gain.sign for gain in gains}
    if -1 in signs:
        return f"Keep the network that you play with. A run with more {more_data} may do better."
    if 1 in signs:
        return "To try it, name it in the setting `network`. Only a match shows whether it also plays better."
    return f"Nothing shows a gain, so keep the network that you play with, or extend the run with more {more_data}."
