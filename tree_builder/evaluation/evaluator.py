"""The evaluation as the rest of the bot calls it."""

import numpy as np

from tree_builder.evaluation.crew import Crew
from tree_builder.evaluation.odds import UNCALIBRATED, Calibration
from tree_builder.evaluation.tuning import SEARCH_TUNING, SearchTuning
from tree_builder.evaluation.values import quick_scores
from tree_builder.rules.move_lists import Choices


class Evaluator:
    """The searchers and the scale of their values. One thread at a time may call it."""

    def __init__(
        self,
        network: np.ndarray,
        value_scale: float,
        threads: int = 1,
        calibration: Calibration = UNCALIBRATED,
        tuning: SearchTuning = SEARCH_TUNING,
    ) -> None:
        self.crew = Crew(network, threads, tuning)
        self.searchers = self.crew.searchers[0]
        self.value_scale, self.calibration = value_scale, calibration
        self._scored: Choices | None = None
        self._scores = np.empty(0, np.int64)

    def quick_scores(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        """The quiescence score of every choice, for its mover.

        The last answer is kept, since several parts of the opponent model ask the same question.
        """
        if choices is not self._scored:
            self._scored, self._scores = choices, quick_scores(self.searchers, boards, choices)
        return self._scores
