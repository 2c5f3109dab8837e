"""Chooses the boards that a tree is built on."""

from typing import NamedTuple

import numpy as np

from tree_builder.belief.candidates import Candidates
from tree_builder.kernels import kernel
from tree_builder.rules.bitboards import lowest
from tree_builder.rules.board import attackers, king_square, occupied
from tree_builder.turns.tuning import TREE_TUNING, TreeTuning

SAFE = 64


class Caution(NamedTuple):
    """A model of good play is blind to bad play that wins, so planning does not take the belief at its word."""

    flattening: float  # the power to which weights are raised
    danger_share: float  # the least share of the weight for boards with our king in check
    tuning: TreeTuning = TREE_TUNING


class Sample(NamedTuple):
    boards: np.ndarray  # BOARD
    weights: np.ndarray  # float64, summing to 1
    danger_boost: np.ndarray  # by checking square: what the weights of those boards were multiplied by


@kernel
def _checkers(boards: np.ndarray) -> np.ndarray:
    """By board: a square from which our king is attacked, or SAFE."""
    squares = np.empty(len(boards), np.int64)
    for index in range(len(boards)):
        board = boards[index]
        hostile = attackers(board, king_square(board, board.turn), occupied(board)) & board.colors[1 - board.turn]
        squares[index] = lowest(hostile) if hostile else SAFE
    return squares


def _danger_boost(checkers: np.ndarray, weights: np.ndarray, caution: Caution) -> np.ndarray:
    """By checking square. A likely check must not use up the fear that an unlikely one needs."""
    share, tuning = caution.danger_share, caution.tuning
    masses = np.bincount(checkers, weights, SAFE + 1)
    boost, feared = np.ones(SAFE + 1), np.flatnonzero(masses[:SAFE])
    if len(feared):
        danger, wanted = masses[feared], share / (1 - share) * masses[SAFE]
        total = np.clip(tuning.largest_check_boost * danger.sum(), tuning.least_check_share * wanted, wanted)
        flattened = danger**tuning.check_flattening
        boost[feared] = np.maximum(total * flattened / flattened.sum() / danger, 1)
    return boost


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
    candidates: Candidates, size: int, caution: Caution, random: np.random.Generator, boost: np.ndarray | None = None
) -> Sample:
    """`boost` repeats an earlier sample's danger boost, so that a sense which finds no danger lessens the fear."""
    weights, checkers = candidates.weights**caution.flattening, _checkers(candidates.boards)
    if boost is None:
        boost = _danger_boost(checkers, weights, caution)
    endangered = checkers != SAFE
    weights[endangered] *= boost[checkers[endangered]] * caution.tuning.check_oversampling
    places, weights = draw(weights, size, random)
    weights = weights / np.where(endangered[places], caution.tuning.check_oversampling, 1.0)
    return Sample(candidates.boards.take(places), weights / weights.sum(), boost)
