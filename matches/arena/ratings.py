"""The ratings of a tournament: a Bradley-Terry fit, with likelihood-ratio intervals as a match has.

The fit has Firth's correction, which keeps the rating of an unbeaten side finite without drawing far sides together.
The intervals are by profile likelihood. They count games rather than pairs and ignore the lower variance of draws, so
they err on the wide side.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from matches.arena.statistics import ELO_PER_LOGIT, Z_95
from tree_builder.evaluation.odds import logistic

CORRECTION_ROUNDS = 20
SOLVER = {"method": "SLSQP", "options": {"ftol": 1e-9, "maxiter": 1000}}


class Rating(NamedTuple):
    """A rating and its 95% interval, in Elo above the mean of all sides, or on the scale of an anchor."""

    elo: float
    low: float
    high: float


class Anchor(NamedTuple):
    """A side whose rating is fixed."""

    side: int
    elo: float


def _loss(logits: np.ndarray, points: np.ndarray) -> float:
    """The negative log likelihood. `points[a, b]` is what side a scored against side b."""
    return float((points * np.logaddexp(0, logits[None, :] - logits[:, None])).sum())


def _gradient(logits: np.ndarray, points: np.ndarray) -> np.ndarray:
    return ((points + points.T) * logistic(logits[:, None] - logits[None, :]) - points).sum(axis=1)


def _fit(points: np.ndarray) -> np.ndarray:
    """The likeliest logits. Only their differences mean anything."""
    return minimize(_loss, np.zeros(len(points)), (points,), jac=_gradient, **SOLVER).x


def _extra_points(points: np.ndarray) -> np.ndarray:
    """Firth's correction: each pairing gets a share of a drawn game, which is its leverage in the fit.

    The only pairing that links two groups gets a whole draw. One whose result follows from the others gets almost none.
    """
    games = points + points.T
    draws = np.sign(games)
    for _ in range(CORRECTION_ROUNDS):
        logits = _fit(points + draws / 2)
        chances = logistic(logits[:, None] - logits[None, :])
        information = games * chances * chances.T
        # The games leave the sum of the logits free. Adding 1 pins it, and changes no difference.
        covariance = np.linalg.pinv(np.diag(information.sum(axis=1)) - information + 1, hermitian=True)
        variances = np.diag(covariance)
        draws = information * (variances[:, None] + variances[None, :] - 2 * covariance)
    return draws / 2


def _lower_bound(scored: np.ndarray, extra: np.ndarray, side: int, contrast: np.ndarray) -> float:
    """The least `contrast @ logits` among the logits whose likelihood is within the 95% limit of the best."""
    points = scored + extra
    # The side's half of each extra draw would prop the bound up, so it keeps that only where it scored nothing.
    points[side] = np.where(scored[side] > 0, scored[side], extra[side])
    best = _fit(points)
    most = _loss(best, points) + Z_95**2 / 2
    likely = {"type": "ineq", "fun": lambda at: most - _loss(at, points), "jac": lambda at: -_gradient(at, points)}
    return float(minimize(contrast.dot, best, jac=lambda _: contrast, constraints=likely, **SOLVER).fun)


def ratings(
    side_count: int, scores: Mapping[tuple[int, int], tuple[float, int]], anchor: Anchor | None = None
) -> list[Rating]:
    """`scores` holds, for each pairing, its first side's points and the number of games."""
    points = np.zeros((side_count, side_count))
    for (first, second), (scored, played) in scores.items():
        points[first, second] = scored
        points[second, first] = played - scored
    extra = _extra_points(points)
    # A side's rating is its logit less the anchor's, or less the mean: `contrast @ logits`.
    contrasts = np.eye(side_count) - (np.eye(side_count)[anchor.side] if anchor else 1 / side_count)
    logits, base = _fit(points + extra), anchor.elo if anchor else 0.0
    found = [
        (
            float(contrast @ logits),
            _lower_bound(points, extra, side, contrast),
            -_lower_bound(points.T, extra, side, contrast),
        )
        for side, contrast in enumerate(contrasts)
    ]
    return [Rating(*(base + ELO_PER_LOGIT * logit for logit in row)) for row in found]
