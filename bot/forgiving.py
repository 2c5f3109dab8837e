"""An opponent that cannot raise: where the real model fails, they are taken to move at random and give nothing away."""

import logging
from collections.abc import Callable
from typing import NamedTuple, ParamSpec, TypeVar

import numpy as np

from tree_builder.belief.candidates import Candidates
from tree_builder.deadline import Deadline
from tree_builder.opponent import Forecast, MoveChances, Opponent, Outlook, Swing
from tree_builder.rules.move_lists import Choices, list_choices
from tree_builder.rules.moves import Move
from tree_builder.rules.senses import INNER_SQUARES

logger = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


class _Guard:
    """Of one turn. It logs only the first error."""

    _has_logged = False

    def __call__(
        self, ask: Callable[Arguments, Answer], instead: Callable[Arguments, Answer]
    ) -> Callable[Arguments, Answer]:
        def guarded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
            try:
                return ask(*arguments, **keywords)
            except Exception:
                if not self._has_logged:
                    logger.exception(
                        "The opponent model failed; taking the opponent's moves to be uniform where it does"
                    )
                self._has_logged = True
                return instead(*arguments, **keywords)

        return guarded


class _Moves(NamedTuple):
    """Meets MoveChances."""

    names: tuple[str, ...]
    shares: np.ndarray
    joint: Callable[[np.ndarray, Choices], np.ndarray]


def _uniform(moves: MoveChances) -> _Moves:
    """Each model keeps its share, so that none is credited with the moves."""

    def joint(boards: np.ndarray, choices: Choices) -> np.ndarray:
        counts = np.diff(choices.offsets)
        return np.outer(np.repeat(1 / counts, counts), moves.shares)

    return _Moves(moves.names, moves.shares, joint)


def _nothing_to_win(board: np.void, deadline: Deadline) -> Outlook | None:
    moves, senses = list_choices(np.array([board])).moves, len(INNER_SQUARES)
    return Outlook(moves, np.zeros(len(moves)), np.zeros(len(moves)), np.full((len(moves), senses), 1 / senses))


class ForgivingOpponent(NamedTuple):
    """Meets Opponent. A model that cannot get from one turn to the next starts again from `first`."""

    model: Opponent
    first: Opponent

    @property
    def moves(self) -> MoveChances:
        return self.model.moves

    def foresee(self, deadline: Deadline) -> Forecast:
        guard, uniform = _Guard(), _uniform(self.moves)
        plain = Forecast(uniform, uniform, lambda *_: self.first)
        last_move, later_moves, observe, sight, swing = guard(self.model.foresee, lambda deadline: plain)(deadline)

        def observe_or_restart(before: Candidates, taken: Move) -> Opponent:
            return self._replace(model=guard(observe, plain.observe)(before, taken))

        return Forecast(
            last_move=uniform._replace(joint=guard(last_move.joint, uniform.joint)),
            later_moves=uniform._replace(joint=guard(later_moves.joint, uniform.joint)),
            observe=observe_or_restart,
            sight=sight and sight._replace(outlook=guard(sight.outlook, _nothing_to_win)),
            swing=swing and guard(swing, lambda *_: Swing(0.0, 0.0)),
        )
