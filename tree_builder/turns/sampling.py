"""Chooses the boards that a tree is built on."""

from typing import NamedTuple

import numpy as np

from tree_builder.belief.candidates import Candidates
from tree_builder.kernels import kernel
from tree_builder.rules.bitboards import lowest
from tree_builder.rules.board import attackers, king_square, occupied

SAFE = 64  # in place of the square from which a check comes


class Caution(NamedTuple):
    """How the weights of a tree's boards depart from the belief's."""

    flattening: float  # the power to which they are raised
    boosts: np.ndarray = np.ones(SAFE + 1)  # by checking square: what they are then multiplied by
    oversampling: float = 1.0  # a board with our king in check is drawn as if this much likelier, and weighted back


@kernel
def _checkers(boards: np.ndarray) -> np.ndarray:
    """By board: a square from which our king is attacked, or SAFE."""
    squares = np.empty(len(boards), np.int64)
    for index in range(len(boards)):
        board = boards[index]
        hostile = attackers(board, king_square(board, board.turn), occupied(board)) & board.colors[1 - board.turn]
        squares[index] = lowest(hostile) if hostile else SAFE
    return squares


def wary_of_checks(candidates: Candidates, flattening: float, share: float, oversampling: float) -> Caution:
    """The belief can badly underrate a check that only a reckless player would give.

    So the squares from which a check could come divide `share` of the weight evenly, and none has less than its part.
    The same Caution serves after the sense, so that a sense which finds no check lessens the fear.
    """
    masses = np.bincount(_checkers(candidates.boards), candidates.weights**flattening, SAFE + 1)
    boosts, feared = np.ones(SAFE + 1), np.flatnonzero(masses[:SAFE])
    boosts[feared] = np.maximum(share / (1 - share) * masses[SAFE] / (len(feared) * masses[feared]), 1)
    return Caution(flattening, boosts, oversampling)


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
    candidates: Candidates, size: int, caution: Caution, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """At most `size` boards, and weights for them that sum to 1."""
    checkers = _checkers(candidates.boards)
    favour = np.where(checkers == SAFE, 1.0, caution.oversampling)
    places, weights = draw(favour * caution.boosts[checkers] * candidates.weights**caution.flattening, size, random)
    weights = weights / favour[places]
    return candidates.boards.take(places), weights / weights.sum()
