"""Which effects the games have shown, and which values therefore replace the start.

A parameter moves to its best value only if that gain passes a test which allows for all the values and parameters
tried, with a false discovery rate of 5%. Each clear gain lowers the bar for the next, so among many of them a value may
be taken whose own interval just holds zero. A value that is shown to lose against any one opponent is not taken.
"""

from collections.abc import Sequence

import numpy as np

from matches.arena.statistics import Z_95
from matches.training.tuning.model import Curve
from matches.training.tuning.space import Axis

FALSE_MOVES = 0.05  # the expected share, among the parameters that are moved, of those that gain nothing
LARGEST_P_VALUE = 0.2  # however many other parameters have gained
NOISE_SAMPLES = 20_000


def _scores(curve: Curve) -> tuple[np.ndarray, np.ndarray]:
    """Each value but the start in standard errors, and [sample, value] the same for a parameter with no effect."""
    others = np.flatnonzero(curve.errors > 0)
    errors = curve.errors[others]
    correlation = curve.covariance[np.ix_(others, others)] / np.outer(errors, errors)
    noise = np.random.default_rng(0).multivariate_normal(0 * errors, correlation, NOISE_SAMPLES, check_valid="ignore")
    return curve.elo[others] / errors, noise


def shows_effect(curve: Curve) -> bool:
    """Whether any value has an effect, at the 95% level and allowing for the number of values."""
    scores, noise = _scores(curve)
    bar = Z_95 if len(scores) == 1 else max(Z_95, np.quantile(np.abs(noise).max(axis=1), 0.95))
    return bool(np.abs(scores).max() > bar)


def chance_on_noise(curve: Curve) -> float:
    """The p-value of the clearest gain: how often a parameter with no effect would show one as clear at some value."""
    scores, noise = _scores(curve)
    return float(np.mean(noise.max(axis=1) >= scores.max()))


def discoveries(p_values: Sequence[float]) -> set[int]:
    """The step-down test of Gavrilov, Benjamini and Sarkar.

    With nothing to find it finds something in FALSE_MOVES of all studies. Each discovery lowers the bar for the next.
    """
    found: set[int] = set()
    for rank, index in enumerate(np.argsort(p_values).tolist(), start=1):
        bar = rank * FALSE_MOVES / (len(p_values) + 1 - rank * (1 - FALSE_MOVES))
        if p_values[index] > min(bar, LARGEST_P_VALUE):
            break
        found.add(index)
    return found


def winning_levels(
    axes: Sequence[Axis], curves: Sequence[Curve], by_opponent: Sequence[Sequence[Curve]] = ()
) -> list[int]:
    """Each axis's best level if its gain is no noise, and else its start. A level shown to lose to anyone is out."""
    gaining = discoveries(list(map(chance_on_noise, curves)))
    levels = [axis.start for axis in axes]
    for index in gaining:
        harmful = np.any([each[index].elo < -Z_95 * each[index].errors for each in [curves, *by_opponent]], axis=0)
        levels[index] = int(np.argmax(np.where(harmful, -np.inf, curves[index].elo)))
    return levels
