"""The yardstick for a model of senses: how often each square was sensed, by colour and turn."""

import itertools
from collections.abc import Sequence

import numpy as np

from opponent_models.fitting.watching import PLIES_PER_GAME, Watched
from opponent_models.planning.sense_traits import SENSES

SMOOTHINGS = (0.3, 1, 3, 10, 30, 100, 300, 1000)


def _plies_and_senses(players: Sequence[Watched]) -> np.ndarray:
    pairs = [(turn.ply, turn.sensing.made) for turns in players for turn in turns if turn.sensing]
    return np.array([pair for pair in pairs if pair[1] is not None], np.int64).reshape(-1, 2).T


def _smoothed(counts: np.ndarray, towards: np.ndarray, weight: float) -> np.ndarray:
    return (counts + weight * towards) / (counts.sum(axis=1, keepdims=True) + weight)


def table_bits(training: Sequence[Watched], check: Sequence[Watched]) -> float:
    """For a sense of `check`, by counts smoothed over nearby turns and all turns as suits `check` best."""
    counts = np.zeros((PLIES_PER_GAME, SENSES))
    np.add.at(counts, tuple(_plies_and_senses(training)), 1)
    plies, made = _plies_and_senses(check)
    apart = np.abs(np.subtract.outer(np.arange(PLIES_PER_GAME), np.arange(PLIES_PER_GAME)))
    by_color = (apart % 2 == 0) @ counts + 1
    by_color, costs = by_color / by_color.sum(axis=1, keepdims=True), []
    for reach in SMOOTHINGS:
        nearby = np.where(apart % 2, 0, np.exp(-apart / reach)) @ counts
        for far, near in itertools.product(SMOOTHINGS, repeat=2):
            table = _smoothed(counts, _smoothed(nearby, by_color, far), near)
            costs.append(-np.log2(table[plies, made]).mean())
    return float(min(costs))
