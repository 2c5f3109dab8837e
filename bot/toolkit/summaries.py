"""A belief reduced to what a person reads."""

import numpy as np

from tree_builder.belief.candidates import Candidates, select
from tree_builder.kernels import kernel
from tree_builder.rules.bitboards import lowest, without_lowest
from tree_builder.rules.last_moves import without_last_moves


@kernel
def piece_chances(boards: np.ndarray, weights: np.ndarray, color: int) -> np.ndarray:
    """(384,): the chance that a piece of that colour stands there, by 64 * piece type + square."""
    chances = np.zeros(6 * 64)
    for index in range(len(boards)):
        for piece in range(6):
            squares = boards[index].pieces[piece] & boards[index].colors[color]
            while squares:
                chances[64 * piece + lowest(squares)] += weights[index]
                squares = without_lowest(squares)
    return chances


def merged(candidates: Candidates) -> Candidates:
    """Each board once. Our own move can make boards equal, as when they differed only in the piece that it took."""
    as_bytes = without_last_moves(candidates.boards).view(f"V{candidates.boards.itemsize}")
    _, firsts, groups = np.unique(as_bytes, return_index=True, return_inverse=True)
    return select(candidates, firsts)._replace(weights=np.bincount(groups, candidates.weights))
