"""An opponent that cannot raise: where the real model fails, they are taken to move at random and give nothing away."""

import functools
import logging
from collections.abc import Callable, Mapping
from typing import NamedTuple, ParamSpec, TypeVar

import numpy as np

from tree_builder.belief.candidates import Candidates
from tree_builder.deadline import Deadline
from tree_builder.opponent import Forecast, MoveChances, Opponent, Outlook
from tree_builder.rules.move_lists import Choices, list_choices
from tree_builder.rules.moves import Move

logger = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


class _Guard:
    """Catches the errors of one turn, and logs only the first."""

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
    """A MoveChances that is put together from its parts."""

    shares: Mapping[str, float]
    next_shares: Callable[[np.ndarray], np.ndarray]
    by_type: Callable[[np.ndarray, Choices], np.ndarray]


def _uniform(types: int, boards: np.ndarray, choices: Choices) -> np.ndarray:
    counts = np.diff(choices.offsets)
    return np.outer(np.repeat(1 / counts, counts), np.ones(types))


def _nothing_to_win(board: np.void, deadline: Deadline) -> Outlook | None:
    moves = list_choices(np.array([board])).moves
    return Outlook(moves, np.zeros(len(moves)))


class ForgivingOpponent(NamedTuple):
    """An Opponent that wraps another. If that cannot get from one turn to the next, it starts again from `first`."""

    model: Opponent
    first: Opponent

    @property
    def moves(self) -> MoveChances:
        return self.model.moves

    def foresee(self, deadline: Deadline) -> Forecast:
        guard, shares = _Guard(), self.moves.shares
        uniform = _Moves(shares, self.moves.next_shares, functools.partial(_uniform, len(shares)))
        plain = Forecast(uniform, uniform, lambda *_: self.first)
        forecast = guard(self.model.foresee, lambda deadline: plain)(deadline)

        def observe_or_restart(before: Candidates, taken: Move) -> Opponent:
            return self._replace(model=guard(forecast.observe, plain.observe)(before, taken))

        def guarded(moves: MoveChances) -> MoveChances:
            return uniform._replace(by_type=guard(moves.by_type, uniform.by_type))

        def replies(ours: Candidates, deadline: Deadline) -> MoveChances | None:
            assert forecast.replies
            moves = guard(forecast.replies, lambda *_: uniform)(ours, deadline)
            return moves and guarded(moves)

        return forecast._replace(
            last_move=guarded(forecast.last_move),
            later_moves=guarded(forecast.later_moves),
            observe=observe_or_restart,
            outlook=forecast.outlook and guard(forecast.outlook, _nothing_to_win),
            replies=replies if forecast.replies else None,
        )
