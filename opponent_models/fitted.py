"""An opponent that moves as the players of some recorded games did.

On disk it is an `.npz` file with `version` and the arrays of a Model. Version 1 had only the first `weights`; the rest
are read as zeros, which add nothing to any move.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from opponent_models.mixture import ModelError
from opponent_models.traits import GENERAL_FAMILIES, GENERAL_TRAITS, TRAITS, describe_moves
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.files import read_arrays, replacing
from tree_builder.kernels import inline, kernel
from tree_builder.rules.move_lists import Choices

MODEL_VERSION = 2
SHIPPED_MODEL = Path(__file__).with_name("ladder.npz")
UNITS = 32
UNIT_SIGNS = np.resize(np.array([0.7, -0.7], np.float32), UNITS)


class Model(NamedTuple):
    """float32. A move's log-odds are its traits' weights, plus the units that their `hidden` rows sum to above 0."""

    weights: np.ndarray  # (TRAITS,)
    hidden: np.ndarray  # (GENERAL_TRAITS, UNITS)


def blank_model() -> Model:
    """One that moves at random."""
    return Model(np.zeros(TRAITS, np.float32), np.zeros((GENERAL_TRAITS, UNITS), np.float32))


def save_model(model: Model, path: Path) -> None:
    with replacing(path) as file:
        np.savez_compressed(file, version=MODEL_VERSION, weights=model.weights, hidden=model.hidden)


def load_model(path: Path = SHIPPED_MODEL) -> Model:
    stored, model = read_arrays(path, MODEL_VERSION, "`barreleye fit`", ModelError), blank_model()
    parts = {"weights": model.weights[:GENERAL_TRAITS]} if stored["version"] == 1 else model._asdict()
    for name, part in parts.items():
        array = stored.get(name, np.empty(0))
        if array.shape != part.shape or array.dtype != np.float32 or not np.isfinite(array).all():
            raise ModelError(f"{path} is damaged, or was not made by `barreleye fit`")
        part[:] = array
    return model


@inline
def log_odds(model: Model, traits: np.ndarray, move: int, units: np.ndarray) -> float:
    """Leaves the move's units in `units`."""
    total = np.float32(0)
    for unit in range(UNITS):
        units[unit] = 0
    for family in range(GENERAL_FAMILIES):
        trait = np.uint64(traits[move, family])
        for unit in range(UNITS):
            units[unit] += model.hidden[trait, unit]
    for unit in range(UNITS):
        total += UNIT_SIGNS[unit] * max(units[unit], np.float32(0))
    for family in range(traits.shape[1]):
        total += model.weights[np.uint64(traits[move, family])]
    return float(total)


@kernel
def move_probabilities(model: Model, traits: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """On each board, a softmax of the moves' log-odds."""
    chances, units = np.zeros(len(traits)), np.empty(UNITS, np.float32)
    for index in range(len(offsets) - 1):
        moves, highest, total = range(offsets[index], offsets[index + 1]), -np.inf, 0.0
        for move in moves:
            chances[move] = log_odds(model, traits, move, units)
            highest = max(highest, chances[move])
        for move in moves:
            chances[move] = np.exp(chances[move] - highest)
            total += chances[move]
        for move in moves:
            chances[move] /= total
    return chances


class Fitted:
    def __init__(self, evaluator: Evaluator, model: Model) -> None:
        self._evaluator, self._model = evaluator, model

    def probabilities(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        traits = describe_moves(boards, choices, self._evaluator.quick_scores(boards, choices))
        return move_probabilities(self._model, traits, choices.offsets)
