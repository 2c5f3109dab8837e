"""An opponent model that cannot raise: where the real one fails, the opponent is taken to move at random."""

import contextlib
import logging
from collections.abc import Iterator

import numpy as np

from tree_builder.belief.candidates import Candidates
from tree_builder.deadline import Deadline
from tree_builder.opponent import Opponent, Outlook, Sight
from tree_builder.rules.move_lists import Choices, list_choices
from tree_builder.rules.moves import Move
from tree_builder.rules.senses import INNER_SQUARES

logger = logging.getLogger(__name__)


class Failures:
    """Of one model, since our last move."""

    def __init__(self) -> None:
        self.happened = False

    @contextlib.contextmanager
    def forgiven(self) -> Iterator[None]:
        """Logs a turn's first error, and goes on after the block."""
        try:
            yield
        except Exception:
            if not self.happened:
                logger.exception("The opponent model failed; taking the opponent's moves to be uniform for this turn")
            self.happened = True


class ForgivingOpponent:
    """Meets Opponent. A model that has failed may be half updated, so it is not asked again in that turn."""

    def __init__(self, model: Opponent, failures: Failures | None = None) -> None:
        self.model, self.names, self._failures = model, model.names, failures or Failures()
        self.sight = ForgivingSight(model.sight, self._failures) if model.sight else None

    @property
    def shares(self) -> np.ndarray:
        return self.model.shares

    def joint(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        with self._failures.forgiven():
            if not self._failures.happened:
                return self.model.joint(boards, choices)
        counts = np.diff(choices.offsets)
        return np.outer(np.repeat(1 / counts, counts), self.shares)

    def follow(self, credit: np.ndarray) -> None:
        self._failures.happened = False
        with self._failures.forgiven():
            self.model.follow(credit)


class ForgivingSight:
    """Meets Sight. Where that fails, the opponent is taken to be an equal that gives nothing away."""

    def __init__(self, sight: Sight, failures: Failures) -> None:
        self._sight, self._failures = sight, failures
        self.forecast = ForgivingOpponent(sight.forecast, failures)

    @property
    def minds(self) -> dict[str, float]:
        with self._failures.forgiven():
            return self._sight.minds
        return {}

    @property
    def carelessness(self) -> np.ndarray:
        with self._failures.forgiven():
            if not self._failures.happened:
                return self._sight.carelessness
        return np.zeros(2)

    @property
    def equality(self) -> float:
        with self._failures.forgiven():
            return self._sight.equality
        return 1.0

    def outlook(self, board: np.void, deadline: Deadline) -> Outlook | None:
        with self._failures.forgiven():
            if not self._failures.happened:
                return self._sight.outlook(board, deadline)
        moves, senses = list_choices(np.array([board])).moves, len(INNER_SQUARES)
        return Outlook(moves, np.zeros(len(moves)), np.zeros(len(moves)), np.full((len(moves), senses), 1 / senses))

    def moved(self, before: Candidates, taken: Move) -> None:
        with self._failures.forgiven():
            self._sight.moved(before, taken)

    def anticipate(self, deadline: Deadline, last_chance: bool = True) -> None:
        with self._failures.forgiven():
            if not self._failures.happened:
                self._sight.anticipate(deadline, last_chance)
