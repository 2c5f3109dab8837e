"""A weighted set of distinct boards."""

from typing import NamedTuple

import numpy as np

from tree_builder.rules.board import BOARD

# No board that is possible ever counts as impossible.
LEAST_WEIGHT = 1e-24


class Candidates(NamedTuple):
    """Boards that agree on our own pieces and on the side to move."""

    boards: np.ndarray  # BOARD, (boards,)
    weights: np.ndarray  # float64, (boards,)
    types: np.ndarray  # float32, (boards, types): the chance of each type of opponent, given the moves that led here


def empty_candidates(length: int, types: int) -> Candidates:
    """Uninitialised: the system provides the memory only as it is written."""
    return Candidates(np.empty(length, BOARD), np.empty(length), np.empty((length, types), np.float32))


def select(candidates: Candidates, indices: np.ndarray) -> Candidates:
    return Candidates(*(array.take(indices, axis=0) for array in candidates))


def keep(candidates: Candidates, wanted: np.ndarray) -> Candidates:
    return select(candidates, np.flatnonzero(wanted))


def top_indices(weights: np.ndarray, limit: int) -> np.ndarray:
    """Where the `limit` largest weights are, in ascending order of place."""
    if len(weights) <= limit:
        return np.arange(len(weights))
    return np.sort(np.argpartition(weights, -limit)[-limit:])


def most_likely(candidates: Candidates, limit: int) -> Candidates:
    if len(candidates.weights) <= limit:
        return candidates
    return select(candidates, top_indices(candidates.weights, limit))


def normalised(candidates: Candidates) -> Candidates:
    return candidates._replace(weights=np.maximum(candidates.weights / candidates.weights.sum(), LEAST_WEIGHT))


def entropy(weights: np.ndarray) -> float:
    """The entropy in bits of weights that sum to 1."""
    return abs(float(np.sum(weights * np.log2(weights))))
