"""The ratings of a tournament: a Bradley-Terry fit, with likelihood-ratio intervals as a match has."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from matches.arena.statistics import ELO_PER_LOGIT, Z_95
from tree_builder.evaluation.odds import logistic

# Every pairing gets one more drawn game, which keeps the rating of an unbeaten side finite.
DRAW = 0.5
MOST_STEPS, PRECISION = 200, 1e-7


class Rating(NamedTuple):
    """In Elo above the mean of all sides, or on the scale of an anchor, with its 95% interval."""

    elo: float
    low: float
    high: float


class Anchor(NamedTuple):
    """A side whose rating is fixed."""

    side: int
    elo: float


def _log_likelihood(points: np.ndarray, logits: np.ndarray) -> float:
    return -float((points * np.logaddexp(0, logits[None, :] - logits[:, None])).sum())


def _slopes(points: np.ndarray, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The gradient of the log likelihood, and its negated Hessian."""
    games, expected = points + points.T, logistic(logits[:, None] - logits[None, :])
    information = games * expected * (1 - expected)
    return (points - games * expected).sum(axis=1), np.diag(information.sum(axis=1)) - information


def _fit(points: np.ndarray, start: np.ndarray, anchor: int | None, held: int | None = None) -> np.ndarray:
    """The likeliest logits that keep those that `start` has for `anchor` and `held`; with no anchor, its mean too."""
    free = np.array([side not in (anchor, held) for side in range(len(start))], float)
    allowed, logits = np.diag(free) - (np.outer(free, free) / free.sum() if anchor is None else 0), start.copy()
    for _ in range(MOST_STEPS):
        gradient, curvature = _slopes(points, logits)
        step = np.linalg.solve(allowed @ curvature @ allowed + np.eye(len(start)) - allowed, allowed @ gradient)
        logits += step / max(1, np.abs(step).max())
        if np.abs(step).max() < PRECISION:
            break
    return logits


def _lower_bound(points: np.ndarray, side: int, anchor: int | None) -> float:
    """Lowers the side, and fits the others anew, until the likelihood has fallen as far as a 95% interval allows."""
    if side == anchor:
        return 0.0
    padded = points.copy()
    # Its half of each extra draw would prop the bound up, so it keeps that only where it scored nothing.
    padded[side, points[side] > DRAW] -= DRAW
    logits = _fit(padded, np.zeros(len(points)), anchor)
    least = _log_likelihood(padded, logits) - Z_95**2 / 2
    upward, step = np.where(np.arange(len(points)) == side, 1, -1 / (len(points) - 1) if anchor is None else 0), -1.0
    for _ in range(MOST_STEPS):
        logits = _fit(padded, logits + max(step, -1) * upward, anchor, side)
        step = (least - _log_likelihood(padded, logits)) / (_slopes(padded, logits)[0] @ upward)
        if abs(step) < PRECISION:
            break
    return float(logits[side])


def ratings(
    side_count: int, scores: Mapping[tuple[int, int], tuple[float, int]], anchor: Anchor | None = None
) -> list[Rating]:
    """`scores` holds, for each pairing, its first side's points and the number of games."""
    points = np.zeros((side_count, side_count))
    for (first, second), (scored, played) in scores.items():
        points[first, second] = scored + DRAW
        points[second, first] = played - scored + DRAW
    fixed, elo = anchor or (None, 0.0)
    found = [
        (logit, _lower_bound(points, side, fixed), -_lower_bound(points.T, side, fixed))
        for side, logit in enumerate(_fit(points, np.zeros(side_count), fixed).tolist())
    ]
    return [Rating(*(elo + ELO_PER_LOGIT * each for each in logits)) for logits in found]
