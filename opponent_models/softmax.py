"""An opponent that plays chess on the true board, imperfectly."""

import numpy as np

from opponent_models.tuning import MODEL_TUNING, ModelTuning
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.rules.move_lists import Choices


class Softmax:
    """A move's odds fall by a factor of e for every `temperature` centipawns by which it trails the best."""

    def __init__(self, evaluator: Evaluator, temperature: float, tuning: ModelTuning = MODEL_TUNING) -> None:
        self._largest_mistake = tuning.softmax_largest_mistake
        self._evaluator, self._temperature = evaluator, temperature

    def probabilities(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        scores = self._evaluator.quick_scores(boards, choices)
        best = np.repeat(np.maximum.reduceat(scores, choices.offsets[:-1]), np.diff(choices.offsets))
        return np.exp(-np.minimum((best - scores) / self._temperature, self._largest_mistake))
