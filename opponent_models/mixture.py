"""Several models at once, each trusted as far as it has explained the opponent's moves."""

from collections.abc import Mapping

import numpy as np

from tree_builder.kernels import kernel
from tree_builder.opponent import OpponentModel
from tree_builder.rules.move_lists import Choices

# What every move keeps, so that a model that rules out the true move does not cost the true board.
LEAST_PROBABILITY = 1e-7


class ModelError(ValueError):
    """An opponent model cannot be loaded, or breaks its contract."""


@kernel
def _fill_column(odds: np.ndarray, offsets: np.ndarray, share: float, joint: np.ndarray, column: int) -> bool:
    """Scales each board's odds to sum to `share`. False if one is negative, infinite or no number."""
    for index in range(len(offsets) - 1):
        total = 0.0
        for choice in range(offsets[index], offsets[index + 1]):
            if not 0 <= odds[choice] < np.inf:
                return False
            total += odds[choice]
        for choice in range(offsets[index], offsets[index + 1]):
            probability = odds[choice] / total if total else 1 / (offsets[index + 1] - offsets[index])
            joint[choice, column] = share * max(probability, LEAST_PROBABILITY)
    return True


class Mixture:
    """Each opposing move comes from one model, drawn by the shares.

    A model's share is in proportion to its prior, counted in moves, plus the moves that it is credited with.
    Each of those counts `learning_rate` times.
    """

    sight = None

    def __init__(
        self, models: Mapping[str, OpponentModel], priors: Mapping[str, float], learning_rate: float = 1.0
    ) -> None:
        self.names, self._learning_rate = tuple(models), learning_rate
        self._models = tuple(models.values())
        self._priors = np.array([priors[name] for name in models], np.float64)
        self.shares = self._priors / self._priors.sum()

    def joint(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        joint = np.empty((len(choices.moves), len(self._models)))
        for column, (name, model) in enumerate(zip(self.names, self._models, strict=True)):
            odds = np.array(model.probabilities(boards, choices), np.float64)
            if odds.shape != choices.moves.shape:
                raise ModelError(f"{name} returned shape {odds.shape}, not one number per move: {choices.moves.shape}")
            if not _fill_column(odds, choices.offsets, self.shares[column], joint, column):
                raise ModelError(f"{name} returned a probability that is negative, infinite or not a number")
        return joint

    def follow(self, credit: np.ndarray) -> None:
        moves = self._priors + self._learning_rate * credit
        self.shares = moves / moves.sum()
