"""An opponent that plays against what we can know."""

import numpy as np

from opponent_models.tuning import ModelTuning
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.values import to_values
from tree_builder.rules.keys import board_keys
from tree_builder.rules.move_lists import Choices

MOVE_CODES = 1 << 15


def sly_odds(
    chances: np.ndarray, values: np.ndarray, gains: np.ndarray, offsets: np.ndarray, tuning: ModelTuning
) -> np.ndarray:
    """For the moves of boards end to end, as in Choices: of one who counts what each wins unseen into its value."""
    lifted = values + (1 - values) * np.minimum(gains, 1)
    shortfalls = np.repeat(np.maximum.reduceat(lifted, offsets[:-1]), np.diff(offsets)) - lifted
    counted = np.minimum(shortfalls, tuning.deceptive_largest_shortfall)
    return chances**tuning.deceptive_prior_power * np.exp(-counted / tuning.deceptive_temperature)


class Sly:
    """Has the habits of the fitted model, and plans as we do. Where nothing was studied, it has only the habits."""

    def __init__(self, evaluator: Evaluator, tuning: ModelTuning) -> None:
        self._evaluator, self._tuning = evaluator, tuning
        self._by_move = np.zeros(MOVE_CODES)
        self._by_board: dict[int, np.ndarray] = {}

    def expecting(self, board: np.ndarray, moves: np.ndarray, gains: np.ndarray) -> "Sly":
        """With the gains on one more board. Those of the first also stand for the same moves on the other boards."""
        sly = Sly(self._evaluator, self._tuning)
        sly._by_board = self._by_board | {int(board_keys(board)[0]): gains}
        if self._by_board:
            sly._by_move = self._by_move
        else:
            sly._by_move[moves] = gains
        return sly

    def tilted(self, boards: np.ndarray, choices: Choices, chances: np.ndarray) -> np.ndarray:
        """`chances` are the fitted model's."""
        if not self._by_board:
            return chances
        gains = self._by_move[choices.moves]
        for index, key in enumerate(board_keys(boards).tolist()):
            if key in self._by_board:
                gains[slice(*choices.offsets[index : index + 2])] = self._by_board[key]
        values = to_values(self._evaluator.quick_scores(boards, choices), self._evaluator.value_scale)
        return sly_odds(chances, values, gains, choices.offsets, self._tuning)
