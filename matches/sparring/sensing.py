"""Chooses a sense by how it splits the boards, with no regard to the move that follows."""

import numpy as np

from tree_builder.kernels import kernel
from tree_builder.rules.keys import checked
from tree_builder.rules.senses import INNER_SQUARES, sense_label


@kernel
def _labels(boards: np.ndarray, sense: int) -> np.ndarray:
    labels = np.empty(len(boards), np.int64)
    for index in range(len(boards)):
        labels[index] = sense_label(boards[index], 1 - boards[index].turn, sense)
    return labels


def best_sense(boards: np.ndarray, weights: np.ndarray, vigilance: float) -> int:
    """The sense that leaves the smallest expected share of the weight.

    To that share it adds `vigilance` times the chance that a board in check looks the same as a safe one.
    """
    danger = weights * checked(boards)
    safety = weights - danger
    all_pairs = danger.sum() * safety.sum()

    def cost(sense: int) -> float:
        sights = np.unique(_labels(boards, sense), return_inverse=True)[1]
        shares = np.bincount(sights, weights)
        confusion = np.bincount(sights, danger) @ np.bincount(sights, safety) / all_pairs if all_pairs else 0.0
        return float(shares @ shares + vigilance * confusion)

    return min(INNER_SQUARES.tolist(), key=cost)
