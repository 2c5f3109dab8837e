"""Chooses the boards that a tree is built on."""

import numpy as np

from tree_builder.belief.candidates import Candidates
from tree_builder.rules.keys import checked
from tree_builder.turns.tuning import TREE_TUNING, TreeTuning


def draw(weights: np.ndarray, size: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """At most `size` distinct places, and weights for them whose expectation is `weights`.

    The likeliest places are all kept as they are. The others are drawn systematically and share one weight.
    """
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    top = np.argpartition(weights, -size)[-size:]
    top = top[np.argsort(-weights[top])]
    # With the k likeliest kept, each of the other draws stands for thresholds[k].
    thresholds = (np.delete(weights, top).sum() + np.cumsum(weights[top][::-1])[::-1]) / np.arange(size, 0, -1)
    kept = int(np.argmax(weights[top] <= thresholds))
    rest = weights.copy()
    rest[top[:kept]] = 0
    points = (random.random() + np.arange(size - kept)) * thresholds[kept]
    drawn = np.unique(np.searchsorted(np.cumsum(rest), points, side="right"))
    drawn = drawn[drawn < len(weights)]
    return np.concatenate([top[:kept], drawn]), np.concatenate(
        [weights[top[:kept]], np.full(len(drawn), thresholds[kept])]
    )


def sample_boards(
    candidates: Candidates, size: int, flattening: float, random: np.random.Generator, tuning: TreeTuning = TREE_TUNING
) -> tuple[np.ndarray, np.ndarray]:
    """At most `size` boards, and weights that sum to 1 and stand for the belief's, raised to the power `flattening`.

    A board with our king in check decides the game however unlikely it is, so it is drawn more often and weighted back.
    """
    favour = np.where(checked(candidates.boards), tuning.check_oversampling, 1.0)
    places, weights = draw(favour * candidates.weights**flattening, size, random)
    weights = weights / favour[places]
    return candidates.boards.take(places), weights / weights.sum()
