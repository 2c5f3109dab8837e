"""An opponent that moves as the players of some recorded games did."""

from typing import NamedTuple

import numpy as np

from opponent_models.deep_features import DeepFacts, describe_deeply
from opponent_models.features import (
    DEEP_FAMILIES,
    DEEP_STARTS,
    FEATURES,
    GENERAL_FAMILIES,
    GENERAL_FEATURES,
    describe_moves,
)
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.kernels import inline, kernel
from tree_builder.rules.keys import board_keys
from tree_builder.rules.move_lists import Choices

UNITS = 32
UNIT_SIGNS = np.resize(np.array([0.7, -0.7], np.float32), UNITS)


class Model(NamedTuple):
    """float32. A move's log-odds are its features' weights, plus the units that their `hidden` rows sum to above 0."""

    weights: np.ndarray  # (FEATURES,)
    hidden: np.ndarray  # (GENERAL_FEATURES, UNITS)


def blank_model() -> Model:
    """A model that moves at random."""
    return Model(np.zeros(FEATURES, np.float32), np.zeros((GENERAL_FEATURES, UNITS), np.float32))


@inline
def log_odds(model: Model, features: np.ndarray, move: int, units: np.ndarray) -> float:
    """Leaves the move's units in `units`."""
    total = np.float32(0)
    for unit in range(UNITS):
        units[unit] = 0
    for family in range(GENERAL_FAMILIES):
        feature = np.uint64(features[move, family])
        for unit in range(UNITS):
            units[unit] += model.hidden[feature, unit]
    for unit in range(UNITS):
        total += UNIT_SIGNS[unit] * max(units[unit], np.float32(0))
    for family in range(features.shape[1]):
        total += model.weights[np.uint64(features[move, family])]
    return float(total)


@kernel
def move_probabilities(model: Model, features: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """On each board, a softmax of the moves' log-odds."""
    chances, units = np.zeros(len(features)), np.empty(UNITS, np.float32)
    for index in range(len(offsets) - 1):
        moves, highest, total = range(offsets[index], offsets[index + 1]), -np.inf, 0.0
        for move in moves:
            chances[move] = log_odds(model, features, move, units)
            highest = max(highest, chances[move])
        for move in moves:
            chances[move] = np.exp(chances[move] - highest)
            total += chances[move]
        for move in moves:
            chances[move] /= total
    return chances


class Fitted:
    """The prior policy. On the one board that it was told about by `knowing`, it also has the deep features."""

    def __init__(self, evaluator: Evaluator, model: Model) -> None:
        self._evaluator, self._model = evaluator, model
        self._known: tuple[np.uint64, DeepFacts] | None = None  # with the board's key

    def knowing(self, board: np.ndarray, facts: DeepFacts) -> "Fitted":
        informed = Fitted(self._evaluator, self._model)
        informed._known = board_keys(board)[0], facts
        return informed

    def describe(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        scores = self._evaluator.quick_scores(boards, choices)
        features = describe_moves(boards, choices, scores)
        if self._known:
            key, facts = self._known
            for index in np.flatnonzero(board_keys(boards) == key).tolist():
                moves = slice(*choices.offsets[index : index + 2])
                features[moves, DEEP_FAMILIES] = DEEP_STARTS + describe_deeply(scores[moves], facts)
        return features

    def probabilities(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        return move_probabilities(self._model, self.describe(boards, choices), choices.offsets)
