"""What a reply tells of the opponent's mind: how much it gave away, against how much each mind would have."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from opponent_models.tuning import MODEL_TUNING, ModelTuning
from tree_builder.belief.candidates import Candidates
from tree_builder.rules.keys import MISSING, places_of

# The log-odds by which a mind may favour a threat missed over one met, against the belief's own model.
TILTS = np.linspace(-5, 5, 33)


class Expectation(NamedTuple):
    """The replies on one board, with the opponent to move. A loss is a share of the best reply's value."""

    boards: np.ndarray  # that each reply makes; the first is the pass
    best: float  # the best reply's value
    losses: np.ndarray  # of each
    chances: np.ndarray  # of each, as the belief weighs them
    sources: np.ndarray  # (minds, SOURCES): the loss that each source predicts
    predicted: np.ndarray  # (minds,): the loss that each mind predicts


def _ratios(expected: Expectation, least_stake: float) -> np.ndarray:
    """(replies, minds): a reply's chance under a mind, over its chance in the belief.

    A reply counts as a threat met or missed, or something between, by its loss against that of the pass.
    A mind's replies are the belief's, tilted until they lose what it predicts. So the mind that is right on average
    gains most, also where few replies meet or miss a threat outright.
    """
    stake = max(expected.losses[0], least_stake)
    missed = np.minimum(expected.losses / stake, 1)

    def tilted(tilts: np.ndarray) -> np.ndarray:
        odds = np.exp(np.outer(missed, tilts))
        return odds / (expected.chances @ odds)

    return tilted(np.interp(expected.predicted / stake, (expected.chances * missed) @ tilted(TILTS), TILTS))


def likelihoods(expectations: Sequence[Expectation], now: Candidates, tuning: ModelTuning = MODEL_TUNING) -> np.ndarray:
    """By mind, against the belief's own model. They are all 1 while the belief has learned nothing of the reply."""
    ratios, covered = np.zeros(len(expectations[0].predicted)), 0.0
    for expected in expectations:
        places = places_of(expected.boards, now.boards)
        weights = np.where(places == MISSING, 0.0, now.weights[places])
        ratios += weights @ _ratios(expected, tuning.least_stake)
        covered += weights.sum()
    return (ratios + max(1 - covered, 0.0)) ** tuning.type_learning_rate
