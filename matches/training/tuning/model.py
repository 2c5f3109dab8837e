"""One model of the score, fitted to all the games of a study.

A side's strength is the sum of what each of its values is worth, and the log-odds of a win are the difference of the
two strengths, plus White's advantage. An opponent that is not tuned has one strength of its own. This is a logistic
regression. A Gaussian prior ties the values of a number to a smooth curve, so a game at one value informs the others.

That curve is a parabola with small ripples, and the intervals are the posterior's. The model has no term for two
parameters together, and it smooths over a sharp step.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from matches.arena.statistics import ELO_PER_LOGIT
from matches.training.tuning.space import Axis

# Standard deviations of the prior, in Elo. A number's curve is a slope, a bend and ripples, across its whole range.
SLOPE, BEND, RIPPLE, CHOICE, OPPONENT, WHITE = 200, 400, 5, 100, 600, 100
RIPPLE_LENGTH = 0.25  # of the range
TIME_PENALTY = 0.25  # Ridge's, for the logarithm of the time. It hardly counts after a few dozen games.

Levels = Sequence[int]  # one for each axis


class Game(NamedTuple):
    """A finished game, from the tuned side's point of view."""

    opponent: str
    is_white: bool
    ours: Levels
    theirs: Levels | None
    """None if the opponent is not tuned."""
    points: float
    log_time: float = 0.0
    """The logarithm of our processor time a turn, less theirs if they are tuned too."""


class Curve(NamedTuple):
    """What each level of an axis is worth, in Elo above its start."""

    elo: np.ndarray
    covariance: np.ndarray

    @property
    def errors(self) -> np.ndarray:
        return np.sqrt(self.covariance.diagonal())


def _basis(axis: Axis) -> np.ndarray:
    """[level, weight]: the log-odds that independent standard normal weights add. The start's row is zero."""
    if axis.places is None:
        prior = CHOICE**2 * np.eye(len(axis.values))
    else:
        x = np.array(axis.places) - 0.5
        ripples = np.exp(-0.5 * (np.subtract.outer(x, x) / RIPPLE_LENGTH) ** 2)
        prior = SLOPE**2 * np.outer(x, x) + BEND**2 * np.outer(x**2, x**2) + RIPPLE**2 * ripples
    variances, directions = np.linalg.eigh(prior)
    basis = directions[:, variances > 1] * np.sqrt(variances[variances > 1]) / ELO_PER_LOGIT
    return basis - basis[axis.start]


class Regression:
    """The games as a design matrix: a block of columns for each axis, then White's advantage and the opponents."""

    def __init__(self, axes: Sequence[Axis], games: Sequence[Game]) -> None:
        self._games, self._bases = games, [_basis(axis) for axis in axes]
        ends = np.cumsum([basis.shape[1] for basis in self._bases])
        self._blocks = [slice(end - basis.shape[1], end) for end, basis in zip(ends, self._bases, strict=True)]
        start = [axis.start for axis in axes]
        sides = [(game.ours, start if game.theirs is None else game.theirs) for game in games]
        ours, theirs = np.array(sides, int).reshape(len(games), 2, len(axes)).transpose(1, 2, 0)
        columns = [basis[our] - basis[their] for basis, our, their in zip(self._bases, ours, theirs, strict=True)]
        columns.append(np.array([WHITE if game.is_white else -WHITE for game in games]) / ELO_PER_LOGIT)
        for name in sorted({game.opponent for game in games if game.theirs is None}):
            columns.append(np.array([game.opponent == name for game in games]) * OPPONENT / ELO_PER_LOGIT)
        self._design = np.column_stack(columns)

    def strengths(self) -> list[Curve]:
        """The posterior of each axis, by Laplace's approximation. Without games it is the prior."""
        design, weights = self._design, np.zeros(self._design.shape[1])
        points = np.array([game.points for game in self._games])
        # With no slope at zero, as when every game is drawn, zero is the fit and the solver would find no step.
        if not np.allclose((points - 0.5) @ design, 0):
            # Each game is a win and a loss, weighted by its points, so that a draw is half of each.
            fit = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
            fit.fit(np.vstack([design, design]), np.repeat([1, 0], len(points)), np.append(points, 1 - points))
            weights = fit.coef_[0]
        chances = 1 / (1 + np.exp(-design @ weights))
        covariance = np.linalg.inv((design.T * chances * (1 - chances)) @ design + np.eye(len(weights)))
        return [
            Curve(ELO_PER_LOGIT * basis @ weights[block], ELO_PER_LOGIT**2 * basis @ covariance[block, block] @ basis.T)
            for basis, block in zip(self._bases, self._blocks, strict=True)
        ]

    def times(self) -> list[np.ndarray]:
        """For each level of each axis, the processor time of a turn as a multiple of the start's."""
        if not self._games:
            return [np.ones(len(basis)) for basis in self._bases]
        fit = Ridge(TIME_PENALTY, fit_intercept=False).fit(self._design, [game.log_time for game in self._games])
        return [np.exp(basis @ fit.coef_[block]) for basis, block in zip(self._bases, self._blocks, strict=True)]
