"""A model of moves that stands alone, as an opponent of one type."""

from typing import NamedTuple

import numpy as np

from tree_builder.opponent import OpponentModel
from tree_builder.rules.move_lists import Choices

# What every move keeps, so that a model that rules out the true move does not cost the true board.
LEAST_PROBABILITY = 1e-7


class ModelError(ValueError):
    """An opponent model cannot be loaded, or breaks its contract."""


class Single(NamedTuple):
    """A MoveChances with one type, which moves by a simple model or a user's."""

    name: str
    model: OpponentModel

    @property
    def shares(self) -> dict[str, float]:
        return {self.name: 1.0}

    def next_shares(self, types: np.ndarray) -> np.ndarray:
        return np.ones_like(types)

    def by_type(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        odds, counts = np.array(self.model.probabilities(boards, choices), np.float64), np.diff(choices.offsets)
        if odds.shape != choices.moves.shape:
            raise ModelError(f"{self.name} returned shape {odds.shape}, not one number per move: {choices.moves.shape}")
        if not ((odds >= 0) & (odds < np.inf)).all():
            raise ModelError(f"{self.name} returned a probability that is negative, infinite or not a number")
        totals = np.repeat(np.add.reduceat(odds, choices.offsets[:-1]), counts)
        chances = np.divide(odds, totals, out=np.repeat(1 / counts, counts), where=totals > 0)
        return np.maximum(chances, LEAST_PROBABILITY)[:, np.newaxis]
