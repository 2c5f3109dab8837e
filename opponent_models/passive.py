"""An opponent that stands still."""

import numpy as np

from tree_builder.rules.move_lists import Choices
from tree_builder.rules.moves import PASS


class Passive:
    """Always passes, or makes a request that fails."""

    def probabilities(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        return choices.moves == PASS
