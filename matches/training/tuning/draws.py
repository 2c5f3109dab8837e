"""Draws the parameter values that the two sides of a game are given."""

from collections.abc import Sequence

import numpy as np

from matches.training.tuning.model import Curve
from matches.training.tuning.space import Axis

# In Elo. A value that is surely this far below the best is played e times less often,
PLAYED_WITHIN = 150
# and counts e times less as a candidate for the winner.
CANDIDATE_WITHIN = 8
# In an ablation, the chance that a mechanism is off on one side. So each side keeps three quarters of the bot.
ABLATED_SHARE = 0.5

Chances = np.ndarray
"""[our level, their level] of one axis. It sums to 1, and is symmetric."""


def search_chances(curve: Curve) -> Chances:
    """Two different values that are not hopeless, and whose game tells most about the candidates for the winner.

    What matters of a candidate is its lead over the start and over the best value so far. A game between levels a and b
    lowers the variance of such a lead in proportion to the square of its covariance with elo[a] - elo[b].
    """
    best, covariance = int(np.argmax(curve.elo)), curve.covariance
    doubt = np.sqrt(np.maximum(covariance.diagonal() + covariance[best, best] - 2 * covariance[best], 0))
    shortfall = np.max(curve.elo + doubt) - (curve.elo + doubt)
    leads = np.stack([covariance, covariance - covariance[best]])  # [kind of lead, candidate, level]
    told = np.einsum("c,kcab->ab", np.exp(-shortfall / CANDIDATE_WITHIN), (leads[..., None] - leads[..., None, :]) ** 2)
    chances = np.exp(-np.add.outer(shortfall, shortfall) / PLAYED_WITHIN) * told**2
    return chances / chances.sum()


def ablation_chances(axis: Axis) -> Chances:
    """The axis has two levels: on, which is its start, and off."""
    chances = (1 - np.eye(2)) * ABLATED_SHARE / 2
    chances[axis.start, axis.start] = 1 - ABLATED_SHARE
    return chances


def draw_levels(chances: Sequence[Chances], random: np.random.Generator) -> tuple[list[int], list[int]]:
    """Draws our levels and theirs. The axes are drawn independently, which lets one game test them all."""
    pairs = [divmod(int(random.choice(each.size, p=each.ravel())), len(each)) for each in chances]
    return [ours for ours, _ in pairs], [theirs for _, theirs in pairs]
