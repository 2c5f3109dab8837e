"""Turns a model of a player's moves on the true board into features of its requests on a belief.

The model was fitted on true boards, so its chances already hold the player's misses: it takes a loose queen only as
often as the player happened to see one. A mean over the belief would add the belief's own misses to those. So the
boards' log-odds are averaged instead, as a player averages values.
"""

import numpy as np

from tree_builder.kernels import int64, kernel
from tree_builder.opponent import OpponentModel
from tree_builder.rules.board import in_check
from tree_builder.rules.move_lists import Choices, list_choices
from tree_builder.rules.moves import captures_king, play, taken_move

LEAST_CHANCE = 1e-9

RESULT = np.dtype([("choice", np.int64), ("takes_king", np.bool_), ("loses_king", np.bool_)], align=True)


@kernel
def _results(boards: np.ndarray, choices: Choices, requests: np.ndarray) -> np.ndarray:
    """(boards, requests) of RESULT. `choice` is the place of the taken move in `choices.moves`."""
    results, after = np.zeros((len(boards), len(requests)), RESULT), np.empty(1, boards.dtype)
    for row in range(len(boards)):
        for column in range(len(requests)):
            result, move = results[row, column], taken_move(boards[row], int64(requests[column]))
            for choice in range(choices.offsets[row], choices.offsets[row + 1]):
                if choices.moves[choice] == move:
                    result.choice = choice
            result.takes_king = captures_king(boards[row], move)
            if not result.takes_king:
                after[0] = boards[row]
                play(after[0], move)
                result.loses_king = in_check(after[0], int64(boards[row].turn))
    return results


def imitation_features(
    model: OpponentModel, boards: np.ndarray, weights: np.ndarray, requests: np.ndarray
) -> np.ndarray:
    """(requests, 3): the log of the model's chance, the chance of taking their king, and that of leaving ours safe.

    The boards' `weights` sum to 1.
    """
    choices = list_choices(boards)
    results = _results(boards, choices, requests)
    taken = results["choice"]
    # Requests that come to the same move on a board share its chance there.
    by_board = model.probabilities(boards, choices)[taken] / np.bincount(taken.ravel())[taken]
    by_feature = np.log(np.maximum(by_board, LEAST_CHANCE)), results["takes_king"], ~results["loses_king"]
    return np.column_stack([weights @ each for each in by_feature])
