"""Ways of sensing, each with how far its predictions can be trusted, and their shares within a game."""

from typing import NamedTuple

import numpy as np

from opponent_models.planning.sense_traits import BITS, MERIT_UNITS, VALUE
from opponent_models.planning.solving import SENSE_TRAITS, TEMPERS
from opponent_models.tuning import MODEL_TUNING, ModelTuning

# What a reply gives away is a sum: of what the move models give away, and what the plan of each temper does.
SOURCES = 1 + TEMPERS
# Strong bots look for checks before all else, so a source is trusted apart after a quiet move and after a check.
KINDS_OF_MOVE = 2
FITTED_MINDS = 3
EQUALS = ("planner", "watchful")


class Minds(NamedTuple):
    """float32, a row for each mind."""

    senses: np.ndarray  # (minds, SENSE_TRAITS): a sense's log-odds are its traits times these
    trust: np.ndarray  # (KINDS_OF_MOVE, minds, SOURCES): how much of each source is really given away
    priors: np.ndarray  # (minds,), summing to 1

    def looks(self, traits: np.ndarray) -> np.ndarray:
        """(..., senses, traits) to (..., minds, senses): the chance of each sense."""
        log_odds = np.swapaxes(traits @ self.senses.T, -1, -2)
        odds = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)


def blank_minds() -> Minds:
    """Ones that sense at random."""
    senses = np.zeros((FITTED_MINDS, SENSE_TRAITS), np.float32)
    return Minds(
        senses,
        np.full((KINDS_OF_MOVE, FITTED_MINDS, SOURCES), 1 / SOURCES, np.float32),
        np.full(FITTED_MINDS, 1 / FITTED_MINDS, np.float32),
    )


def _unrecorded(tuning: ModelTuning) -> dict[str, tuple[np.ndarray, tuple[float, ...], float]]:
    """Opponents that recorded games may not hold: their senses, their trust, and their prior share."""
    planning, random = np.zeros((2, SENSE_TRAITS))
    planning[2 * VALUE], planning[2 * BITS] = MERIT_UNITS[VALUE], tuning.planner_information_value
    planning /= tuning.planner_sense_temperature
    prior_trust = tuning.planner_prior_trust
    return {
        "planner": (planning, (prior_trust, tuning.planner_plan_trust, 0.0), tuning.planner_type_prior),
        "watchful": (planning, (prior_trust, tuning.watchful_plan_trust, 0.0), tuning.watchful_type_prior),
        "careless": (
            random,
            (tuning.careless_prior_trust, 0.0, tuning.careless_plan_trust),
            tuning.careless_type_prior,
        ),
    }


class MindMixture:
    """The opponent has one mind for the whole game. `priors` are the chances of each before it starts."""

    def __init__(self, fitted: Minds, tuning: ModelTuning = MODEL_TUNING) -> None:
        unrecorded = _unrecorded(tuning)
        senses, trust, priors = map(np.array, zip(*unrecorded.values(), strict=True))
        self.names = (*(f"fitted {number + 1}" for number in range(len(fitted.priors))), *unrecorded)
        self.priors = np.concatenate([fitted.priors * (1 - priors.sum()), priors])
        trust = np.hstack([fitted.trust, [trust] * KINDS_OF_MOVE])
        if not tuning.trust_after_checks:
            trust[1] = trust[0]
        if not tuning.fitted_trust:
            trust[:] = 1 / SOURCES
        self.minds = Minds(tuning.sensing_sharpness * np.vstack([fitted.senses, senses]), trust, self.priors)

    def only(self, name: str) -> np.ndarray:
        """The shares of one who surely has that mind."""
        return np.eye(len(self.names))[self.names.index(name)]
