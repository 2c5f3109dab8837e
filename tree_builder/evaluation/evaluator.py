"""The evaluation as the rest of the bot calls it."""

import numpy as np

from tree_builder.deadline import Deadline
from tree_builder.evaluation.odds import UNCALIBRATED, Calibration
from tree_builder.evaluation.search import search_boards
from tree_builder.evaluation.searcher import new_searcher
from tree_builder.evaluation.tuning import SEARCH_TUNING, SearchTuning
from tree_builder.evaluation.values import quick_scores
from tree_builder.rules.move_lists import Choices

# Turns the time left into a node limit. It is about half of what one core does, since a core may be shared.
NODES_PER_SECOND = 1_000_000
MOST_NODES = 20_000_000


class Evaluator:
    """A searcher, and the scale of its values. One thread at a time may call it."""

    def __init__(
        self,
        network: np.ndarray,
        value_scale: float,
        calibration: Calibration = UNCALIBRATED,
        tuning: SearchTuning = SEARCH_TUNING,
    ) -> None:
        self.search_memory = new_searcher(network, tuning)
        self.value_scale, self.calibration = value_scale, calibration
        self._scored: Choices | None = None
        self._scores = np.empty(0, np.int64)

    def search(self, boards: np.ndarray, depths: np.ndarray, deadline: Deadline) -> np.ndarray:
        """The score of each board at its depth, or of as many of the first as the deadline allows."""
        nodes = int(min(max(deadline.seconds_left() * NODES_PER_SECOND, 0), MOST_NODES))
        return search_boards(self.search_memory, boards, depths, nodes)

    def quick_scores(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        """The quiescence score of every choice, for its mover.

        The last answer is kept, since several parts of the opponent model ask the same question.
        """
        if choices is not self._scored:
            self._scored, self._scores = choices, quick_scores(self.search_memory, boards, choices)
        return self._scores
