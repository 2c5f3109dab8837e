"""The baseline for a model of senses: how often each square was sensed, by colour and turn."""

import itertools

import numpy as np

from opponent_models.fitting.watching import PLIES_PER_GAME, Watched
from opponent_models.planning.sense_features import SENSES

SMOOTHINGS = (0.3, 1, 3, 10, 30, 100, 300, 1000)


def sense_counts(turns: Watched) -> np.ndarray:
    """(plies, SENSES): how often each sense was made on each ply."""
    counts = np.zeros((PLIES_PER_GAME, SENSES))
    for turn in turns:
        if turn.sensing and turn.sensing.made is not None:
            counts[turn.ply, turn.sensing.made] += 1
    return counts


def _smoothed(counts: np.ndarray, towards: np.ndarray, weight: float) -> np.ndarray:
    return (counts + weight * towards) / (counts.sum(axis=1, keepdims=True) + weight)


def table_bits(counts: np.ndarray, check: np.ndarray) -> float:
    """The mean log loss of the senses in `check`, when predicted by `counts`.

    The counts are smoothed over nearby turns and over all turns, by the amounts that suit `check` best.
    """
    apart = np.abs(np.subtract.outer(np.arange(PLIES_PER_GAME), np.arange(PLIES_PER_GAME)))
    by_color = (apart % 2 == 0) @ counts + 1
    by_color, costs = by_color / by_color.sum(axis=1, keepdims=True), []
    for reach in SMOOTHINGS:
        nearby = np.where(apart % 2, 0, np.exp(-apart / reach)) @ counts
        for far, near in itertools.product(SMOOTHINGS, repeat=2):
            table = _smoothed(counts, _smoothed(nearby, by_color, far), near)
            costs.append(-np.average(np.log2(table), weights=check))
    return float(min(costs))
