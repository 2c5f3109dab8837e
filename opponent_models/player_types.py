"""The types of player that `barreleye fit` finds. Each is a few weights in one model of a turn."""

from typing import NamedTuple

import numpy as np

from opponent_models.planning.sense_features import SENSE_FEATURES
from opponent_models.style import PRIOR, STYLE_FEATURES

FITTED_TYPES, MOST_TYPES = 6, 9
# The trust that a fit finds for Barreleye, and for a bot that expects no tricks.
TRUST_OF_AN_EQUAL, TRUST_OF_THE_WEAK = 0.5, 0.75
# Where a fit from scratch starts, and what it shrinks towards.
BLANK_CHECK_TRUST, BLANK_SLIPS = 0.5, 0.028


class Types(NamedTuple):
    """float32, with a row for each type."""

    priors: np.ndarray  # (types,): the chance of each before a game, summing to 1
    senses: np.ndarray  # (types, SENSE_FEATURES): a sense's log-odds are its features times these
    styles: np.ndarray  # (types, STYLE_FEATURES): the same for a move
    trust: np.ndarray  # (types,): its reply's loss, as a multiple of the planned one's; low if it expects tricks
    check_trust: np.ndarray  # (types,): after a check, times this too, since most players look for checks first
    slips: np.ndarray  # (types,): the fraction of a win that its reply loses beside that, whatever it answers

    def looks(self, features: np.ndarray) -> np.ndarray:
        """(..., senses, features) to (..., types, senses): the chance of each sense."""
        log_odds = np.swapaxes(features @ self.senses.T, -1, -2)
        odds = np.exp(log_odds - log_odds.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)

    def losses(self, planned: np.ndarray, checks: np.ndarray) -> np.ndarray:
        """(moves, types), without the slips: from what the planned replies lose, and whether each move gives check."""
        return planned * self.trust * np.where(checks[:, np.newaxis], self.check_trust, 1)

    @property
    def weakness(self) -> np.ndarray:
        """By type, from 0 if it sees through tricks as often as we do, to 1 if it expects none."""
        return np.interp(self.trust, (TRUST_OF_AN_EQUAL, TRUST_OF_THE_WEAK), (0, 1))

    def without_style(self) -> "Types":
        """Types that all move by the prior policy."""
        return self._replace(styles=blank_types(len(self.priors)).styles)


def blank_types(count: int = FITTED_TYPES) -> Types:
    """Types that are all alike: they sense at random and move by the prior policy."""
    styles = np.zeros((count, STYLE_FEATURES), np.float32)
    styles[:, PRIOR] = 1
    priors, trust = np.full(count, 1 / count, np.float32), np.ones(count, np.float32)
    check_trust, slips = np.full(count, BLANK_CHECK_TRUST, np.float32), np.full(count, BLANK_SLIPS, np.float32)
    return Types(priors, np.zeros((count, SENSE_FEATURES), np.float32), styles, trust, check_trust, slips)
