"""Which effects the games have shown, and which values therefore replace the start."""

from collections.abc import Sequence

import numpy as np

from matches.arena.statistics import Z_95
from matches.tuning.model import Curve
from matches.tuning.space import Axis

FALSE_MOVES = 0.05  # the expected share, among the parameters that are moved, of those that gain nothing
NOISE_SAMPLES = 20_000


def shows_effect(curve: Curve) -> bool:
    """Whether the 95% interval of some value leaves out zero."""
    return bool((np.abs(curve.elo) > Z_95 * curve.errors).any())


def chance_on_noise(curve: Curve, start: int) -> float:
    """The p-value of the clearest gain: how often a parameter with no effect would show one as clear at some value."""
    others = np.flatnonzero(np.arange(len(curve.elo)) != start)
    errors = curve.errors[others]
    correlation = curve.covariance[np.ix_(others, others)] / np.outer(errors, errors)
    noise = np.random.default_rng(0).multivariate_normal(0 * errors, correlation, NOISE_SAMPLES, check_valid="ignore")
    return float(np.mean(noise.max(axis=1) >= np.max(curve.elo[others] / errors)))


def discoveries(p_values: Sequence[float]) -> set[int]:
    """The step-down test of Gavrilov, Benjamini and Sarkar.

    With nothing to find it finds something in FALSE_MOVES of all studies. Each discovery lowers the bar for the next.
    """
    found: set[int] = set()
    for rank, index in enumerate(np.argsort(p_values).tolist(), start=1):
        if p_values[index] > rank * FALSE_MOVES / (len(p_values) + 1 - rank * (1 - FALSE_MOVES)):
            break
        found.add(index)
    return found


def winning_levels(
    axes: Sequence[Axis], curves: Sequence[Curve], by_opponent: Sequence[Sequence[Curve]] = ()
) -> list[int]:
    """Each axis's best level if its gain is no noise, and else its start. A level shown to lose to anyone is out."""
    gaining = discoveries([chance_on_noise(curve, axis.start) for axis, curve in zip(axes, curves, strict=True)])
    levels = [axis.start for axis in axes]
    for index in gaining:
        if shows_effect(curve := curves[index]):
            harmful = np.any([each[index].elo < -Z_95 * each[index].errors for each in [curves, *by_opponent]], axis=0)
            levels[index] = int(np.argmax(np.where(harmful, -np.inf, curve.elo)))
    return levels
