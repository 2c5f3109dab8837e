"""Fits the weights of the prior policy to the moves of recorded games."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from opponent_models.features import DEEP_FAMILIES, DEEP_STARTS, FEATURES, GENERAL_FAMILIES, GENERAL_FEATURES, SILENT
from opponent_models.fitted import UNIT_SIGNS, UNITS, Model, blank_model, log_odds, move_probabilities
from tree_builder.kernels import kernel

EPOCHS, FEWEST_BATCHES, MOST_STEPS = 12, 30, 20_000
MOMENTUM, VARIANCE_MEMORY, FIRST_NUDGE = 0.9, 0.99, 0.05
RATES = (0.03, 0.015)  # for each array of a Model
# A weight is held to its starting value as by a normal prior of this precision.
STIFFNESS, OPENING_STIFFNESS, HIDDEN_STIFFNESS = 10.0, 3.0, 50.0


class Examples(NamedTuple):
    """Boards on which a move was chosen. The moves of all lie end to end, as in Choices."""

    features: np.ndarray  # (moves, FAMILIES)
    counts: np.ndarray  # (boards,): the moves of each
    taken: np.ndarray  # bool, (moves,): one on each board
    weights: np.ndarray  # (moves,): how much its board counts

    @property
    def offsets(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.counts)])


def without_deep_features(features: np.ndarray) -> np.ndarray:
    """The features that the same moves have on a board on which nothing was solved."""
    features = features.copy()
    features[:, DEEP_FAMILIES] = DEEP_STARTS + SILENT
    return features


@kernel
def _add_slopes(model: Model, features: np.ndarray, errors: np.ndarray, slopes: Model) -> None:
    """Adds the gradient of the log loss to `slopes`. `errors` is each move's probability, less 1 if it was taken."""
    units = np.empty(UNITS, np.float32)
    for move in range(len(features)):
        log_odds(model, features, move, units)
        for unit in range(UNITS):
            units[unit] = np.float32(errors[move]) * UNIT_SIGNS[unit] * np.float32(units[unit] > 0)
        for family in range(features.shape[1]):
            slopes.weights[features[move, family]] += errors[move]
        for family in range(GENERAL_FAMILIES):
            feature = np.uint64(features[move, family])
            for unit in range(UNITS):
                slopes.hidden[feature, unit] += units[unit]


@kernel
def _adam_step(weights: np.ndarray, state: tuple[np.ndarray, ...], rate: float, variance_seen: float) -> None:
    """One step of Adam, with an L2 pull of each weight towards its start. It clears the slopes."""
    start, pulls, slopes, means, variances = state
    for index in range(len(weights)):
        slope, slopes[index] = slopes[index] + pulls[index] * (weights[index] - start[index]), 0
        if slope or means[index]:
            means[index] += (1 - MOMENTUM) * (slope - means[index])
            variances[index] += (1 - VARIANCE_MEMORY) * (slope * slope - variances[index])
            weights[index] -= rate * means[index] / (np.sqrt(variances[index] / variance_seen) + 1e-4)


def _batches(examples: Examples, count: int, random: np.random.Generator) -> Iterator[Examples]:
    """Random batches. At most half of the boards keep their deep features, so that one model serves all boards."""
    solved = np.mean(examples.features[examples.taken, DEEP_FAMILIES.start] != DEEP_STARTS[0] + SILENT)
    is_unsolved = np.repeat(solved * random.random(len(examples.counts)) > 0.5, examples.counts)
    features = np.where(is_unsolved[:, np.newaxis], without_deep_features(examples.features), examples.features)
    batch_of_board = random.integers(count, size=len(examples.counts))
    batch_of_move = np.repeat(batch_of_board, examples.counts)
    for moves, boards in ((batch_of_move == batch, batch_of_board == batch) for batch in range(count)):
        yield Examples(features[moves], examples.counts[boards], examples.taken[moves], examples.weights[moves])


def fit_moves(groups: int, read: Callable[[int], Examples], start: Model, advance: Callable[[float], object]) -> Model:
    """The likeliest model, by Adam, from so many groups of examples. Rare features stay near `start`.

    It holds one group at a time. `advance` is told each further share of the work that is done.
    """
    random, model, read = np.random.default_rng(0), Model(*map(np.copy, start)), functools.lru_cache(1)(read)
    is_shown = np.zeros(GENERAL_FEATURES, bool)
    for group in range(groups):
        is_shown[read(group).features[:, :GENERAL_FAMILIES]] = True
    # Noise breaks the symmetry of equal units.
    model.hidden[is_shown] += random.normal(0, FIRST_NUDGE, (is_shown.sum(), UNITS))
    slopes, means, variances, pulls = (blank_model() for _ in range(4))
    per_epoch = groups * (per_group := math.ceil(FEWEST_BATCHES / groups))
    pulls.weights[:] = np.where(np.arange(FEATURES) < GENERAL_FEATURES, STIFFNESS, OPENING_STIFFNESS) / per_epoch
    pulls.hidden[:] = HIDDEN_STIFFNESS / per_epoch
    epochs = min(EPOCHS, math.ceil(MOST_STEPS / per_epoch))
    order = (group for _ in range(epochs) for group in random.permutation(groups).tolist())
    batches, steps = (
        (batch for group in order for batch in _batches(read(group), per_group, random)),
        epochs * per_epoch,
    )
    for step, batch in enumerate(batches, start=1):
        errors = move_probabilities(model, batch.features, batch.offsets) - batch.taken
        _add_slopes(model, batch.features, batch.weights * errors, slopes)
        for part, rate in enumerate(RATES):
            weights, *state = (each[part].ravel() for each in (model, start, pulls, slopes, means, variances))
            _adam_step(
                weights, tuple(state), rate * (1 - step / steps) / (1 - MOMENTUM**step), 1 - VARIANCE_MEMORY**step
            )
        advance(1 / steps)
    return model
