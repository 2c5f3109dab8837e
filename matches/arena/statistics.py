"""Elo, its interval, the likelihood of superiority and the sequential test, as functions of points scored.

The last three rest on one quantity, the evidence against a mean score: the log of how much less likely the pairs are
under the likeliest distribution with that mean than under their own. It assumes no shape for the distribution, and
more points never weaken the evidence that the mean is higher.

Elo is logistic. The 95% interval holds every true score that this empirical likelihood-ratio test does not reject, so
the likelihood of superiority passes 97.5% just when the interval leaves 50%. Long matches agree with fastchess, whose
normal approximation is too narrow in short or lopsided ones. The tests check the coverage.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from statistics import NormalDist, stdev
from typing import NamedTuple

from scipy.optimize import brentq

from tree_builder.evaluation.odds import logistic

Z_95 = NormalDist().inv_cdf(0.975)
ELO_PER_LOGIT = 400 / math.log(10)
SPRT_ERROR_RATE = 0.05
SPRT_BOUND = math.log((1 - SPRT_ERROR_RATE) / SPRT_ERROR_RATE)
# Each bound is found as if this many more pairs had gone against it. With none, 14 even games cover only 88%.
ADVERSE_PAIRS = 0.5
PRECISION = 1e-11  # of a root, as a share of the range in which it is sought

Pairs = Sequence[Sequence[float]]
"""One side's points in each game of each pair. An unfinished pair has one game."""
Counts = Mapping[tuple[float, int], float]
"""How many pairs there are, by their points and their number of games."""


def elo_of(score: float) -> float:
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return ELO_PER_LOGIT * math.log(score / (1 - score))


def score_of(elo: float) -> float:
    return float(logistic(elo / ELO_PER_LOGIT))


class Estimate(NamedTuple):
    """A mean score, its 95% interval, and the likelihood that the true score is above a half."""

    score: float
    low: float
    high: float
    superiority: float


def _root(falling: Callable[[float], float], limit: float) -> float:
    """Where a falling function crosses zero strictly between 0 and `limit`, or the nearer end if it does not."""
    low, high = PRECISION * limit, (1 - PRECISION) * limit
    if falling(low) <= 0:
        return 0.0
    return high if falling(high) >= 0 else brentq(falling, low, high, xtol=low)


def _evidence_above(counts: Counts, mean: float) -> float:
    """That the true score is above `mean`; 0 if the pairs are not.

    The likeliest distribution is count / (1 + θ·offset), for the θ at which the offsets from the mean average to zero.
    """
    cells = [(count, (points - games * mean) / 2) for (points, games), count in counts.items()]
    theta = _root(lambda at: sum(count * offset / (1 + at * offset) for count, offset in cells), 1 / mean)
    return sum(count * math.log1p(theta * offset) for count, offset in cells)


def _mirrored(counts: Counts) -> Counts:
    """The same pairs, counted from the other side's point of view."""
    return {(games - points, games): count for (points, games), count in counts.items()}


def _deviations_above(counts: Counts, mean: float) -> float:
    """The evidence as a standard normal score."""
    padded = {**counts, (0, 2): counts.get((0, 2), 0) + ADVERSE_PAIRS}
    return math.sqrt(2 * max(_evidence_above(padded, mean), 0))


def _counted(pairs: Pairs) -> Counts:
    return Counter((sum(pair), len(pair)) for pair in pairs)


def deviations(pairs: Pairs, mean: float) -> float:
    """How far the pairs lie above a true score of `mean`. That score is in the interval if this is within ±Z_95."""
    counts = _counted(pairs)
    return _deviations_above(counts, mean) - _deviations_above(_mirrored(counts), 1 - mean)


def _lower_bound(counts: Counts) -> float:
    return _root(lambda mean: _deviations_above(counts, mean) - Z_95, 1)


def estimate(pairs: Pairs) -> Estimate:
    """Estimates the true score. The unit of sampling is the pair, since its two games are not independent."""
    score, counts = sum(map(sum, pairs)) / sum(map(len, pairs)), _counted(pairs)
    superiority = NormalDist().cdf(deviations(pairs, 0.5))
    return Estimate(score, _lower_bound(counts), 1 - _lower_bound(_mirrored(counts)), superiority)


def ratio_interval(samples: Sequence[tuple[float, float]]) -> tuple[float, float, float]:
    """The sum of the amounts over that of the lengths, and its 95% bounds by the delta method. Needs two samples."""
    total = sum(length for _, length in samples)
    ratio = sum(amount for amount, _ in samples) / total
    error = stdev(amount - ratio * length for amount, length in samples) * math.sqrt(len(samples)) / total
    return ratio, ratio - Z_95 * error, ratio + Z_95 * error


def pair_counts(pairs: Pairs) -> list[int]:
    """How many finished pairs scored 0, ½, 1, 1½ and 2 points."""
    counts = Counter(round(2 * sum(pair)) for pair in pairs if len(pair) == 2)
    return [counts[half_points] for half_points in range(5)]


def log_likelihood_ratio(counts: Sequence[int], low_elo: float, high_elo: float) -> float:
    """The generalised SPRT's evidence for `high_elo` over `low_elo`, from `pair_counts`."""
    by_points = {(half_points / 2, 2): count for half_points, count in enumerate(counts)}
    against_low, against_high = (
        _evidence_above(by_points, mean) + _evidence_above(_mirrored(by_points), 1 - mean)
        for mean in map(score_of, (low_elo, high_elo))
    )
    return against_low - against_high


def sequential_test(pairs: Pairs, low_elo: float, high_elo: float) -> tuple[float, str | None]:
    """The log likelihood ratio, and the accepted hypothesis or None. One inside the 95% interval is not rejected."""
    ratio = log_likelihood_ratio(pair_counts(pairs), low_elo, high_elo)
    if ratio >= SPRT_BOUND and deviations(pairs, score_of(low_elo)) > Z_95:
        return ratio, "H1"
    if ratio <= -SPRT_BOUND and deviations(pairs, score_of(high_elo)) < -Z_95:
        return ratio, "H0"
    return ratio, None
