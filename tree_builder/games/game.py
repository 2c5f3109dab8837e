"""A game written as one Python function."""

import inspect
import reprlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tree_builder.games.enumeration import NotEnumerableError, Unfolded, unfold
from tree_builder.games.referee import CheckedReferee, EpisodeOver, Referee, is_number, is_sequence


@dataclass(frozen=True)
class Game:
    """A tree MDP, or a turn-based game of two seats.

    `rules` plays one episode and returns seat 0's payoff, of which seat 1 gets the negative, or a payoff for each
    seat. `payoff_range` bounds the learner's payoff. With `enumerable` False, the game is only sampled.
    """

    rules: Callable[[Referee], float | Sequence[float] | np.ndarray]
    payoff_range: tuple[float, float]
    enumerable: bool = True

    def __post_init__(self) -> None:
        if not accepts(self.rules, 1):
            raise ValueError(f"a game's rules must be a function of a referee, and {self.rules!r} is not")
        if not (_is_pair(self.payoff_range) and self.payoff_range[0] < self.payoff_range[1]):
            raise ValueError(f"payoff_range must be two finite numbers, low and then high, not {self.payoff_range!r}")

    def payoffs(self, referee: Referee) -> tuple[float, float]:
        """Plays one episode, and returns the payoff of each seat."""
        try:
            result: Any = self.rules(CheckedReferee(referee))
        except EpisodeOver as ending:
            raise ending.reason from None
        if _is_pair(result):
            return float(result[0]), float(result[1])
        if is_sequence(result) or not is_number(result):
            raise ValueError(
                f"the rules returned {reprlib.repr(result)} as the payoff:"
                " it should be a finite number, or a pair with one for each seat"
            )
        return float(result), -float(result)

    def unfold(self, trusted: bool = False) -> Unfolded:
        """Every path of the game, or NotEnumerableError. `trusted` rules are known to draw no chance of their own."""
        if not self.enumerable:
            raise NotEnumerableError("it says that it cannot be enumerated")
        return unfold(self.payoffs, trusted)


def _is_pair(value: Any) -> bool:
    return is_sequence(value) and len(value) == 2 and all(map(is_number, value))


def accepts(function: Any, count: int) -> bool:
    """Whether it can be called with that many arguments."""
    try:
        inspect.signature(function).bind(*[None] * count)
    except TypeError:
        return False
    except ValueError:
        pass  # A compiled function need not have a signature.
    return True
