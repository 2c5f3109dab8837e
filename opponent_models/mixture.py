"""Several models at once, each trusted as far as it has explained the opponent's moves."""

import dataclasses
from collections.abc import Callable, Mapping

import numpy as np

from tree_builder.belief.candidates import Candidates
from tree_builder.kernels import kernel
from tree_builder.opponent import OpponentModel
from tree_builder.rules.move_lists import Choices

# What every move keeps, so that a model that rules out the true move does not cost the true board.
LEAST_PROBABILITY = 1e-7

Tilt = Callable[[np.ndarray, Choices, np.ndarray], np.ndarray]
"""Turns a model's odds of the choices on some boards into other odds."""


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


@dataclasses.dataclass(frozen=True, eq=False)
class Mixture:
    """Each opposing move comes from one model, drawn by the shares.

    A model's share is in proportion to its prior, counted in moves, plus the moves that it is credited with.
    Each of those counts `learning_rate` times. A model may stand under two names, one of which tilts it.
    """

    models: Mapping[str, OpponentModel]
    priors: Mapping[str, float]
    learning_rate: float = 1.0
    credit: np.ndarray | float = 0.0
    tilts: Mapping[str, Tilt] = dataclasses.field(default_factory=dict)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.models)

    @property
    def shares(self) -> np.ndarray:
        moves = np.array([self.priors[name] for name in self.models], np.float64) + self.learning_rate * self.credit
        return moves / moves.sum()

    def joint(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        joint, shares = np.empty((len(choices.moves), len(self.models))), self.shares
        distinct = {id(model): model for model in self.models.values()}
        answers = {key: np.array(model.probabilities(boards, choices), np.float64) for key, model in distinct.items()}
        for column, (name, model) in enumerate(self.models.items()):
            odds = self.tilts[name](boards, choices, answers[id(model)]) if name in self.tilts else answers[id(model)]
            if odds.shape != choices.moves.shape:
                raise ModelError(f"{name} returned shape {odds.shape}, not one number per move: {choices.moves.shape}")
            if not _fill_column(odds, choices.offsets, shares[column], joint, column):
                raise ModelError(f"{name} returned a probability that is negative, infinite or not a number")
        return joint

    def following(self, candidates: Candidates) -> "Mixture":
        """With the recent moves that each model is believed to have made on the way to these boards."""
        return dataclasses.replace(self, credit=np.einsum("b,bm->m", candidates.weights, candidates.credit))

    def replacing(self, models: Mapping[str, OpponentModel], tilts: Mapping[str, Tilt]) -> "Mixture":
        """With other models under some of its names. A name that it lacks is passed over."""
        return dataclasses.replace(
            self, models={name: models.get(name, model) for name, model in self.models.items()}, tilts=tilts
        )


def alone(name: str, model: OpponentModel) -> Mixture:
    return Mixture({name: model}, {name: 1.0})
