"""What a game's rules may ask of a referee, and the checks on all that they ask."""

import math
import reprlib
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

# Limits on one episode: its draws and decisions, and the actions that its decisions offer altogether.
MOST_EPISODE_STEPS, MOST_EPISODE_ACTIONS = 10_000, 1_000_000

Option = TypeVar("Option")
History = tuple[Any, ...]
"""Of one seat: its observations and actions in turn, ending in the observation on which it now acts."""


class View(NamedTuple):
    """What a seat knows at a decision, and what it may do."""

    history: History
    actions: Sequence[Any]


class Referee(Protocol):
    """Settles every draw and decision of a game."""

    def chance(self, weights: Mapping[Option, float]) -> Option:
        """One of the keys, drawn in proportion to its weight."""

    def choose(self, observation: Hashable, actions: Sequence[Option], seat: int = 0) -> Option:
        """The action of `seat`, which sees `observation` and recalls all that it saw and did before."""


class EpisodeOver(BaseException):
    """Leaves the rules in mid-episode for the reason that it holds, even if they catch every Exception."""

    def __init__(self, reason: Exception) -> None:
        self.reason = reason


def is_number(value: Any) -> bool:
    """Whether it is a finite real number of any type."""
    try:
        return math.isfinite(value)
    except (TypeError, OverflowError):
        return False


def is_sequence(value: object) -> bool:
    return value.ndim > 0 if isinstance(value, np.ndarray) else isinstance(value, Sequence)


def normalised(weights: Mapping[Option, float]) -> dict[Option, float]:
    """The probability of each key that has any."""
    if isinstance(weights, Mapping) and all(is_number(weight) and weight >= 0 for weight in weights.values()):
        total = sum(map(float, weights.values()))
        if 0 < total < math.inf:
            return {outcome: float(weight) / total for outcome, weight in weights.items() if weight > 0}
    raise ValueError(
        "chance needs a mapping from outcomes to finite weights, none negative and one positive,"
        f" not {reprlib.repr(weights)}"
    )


def check_seat(seat: int) -> None:
    if not isinstance(seat, int | np.integer) or seat not in (0, 1):
        raise ValueError(f"a seat is 0 or 1, not {seat!r}")


def check_offer(observation: Hashable, known: Sequence[Any], actions: Sequence[Any]) -> None:
    """`known` is what the same history offered before."""
    if known != actions:
        raise ValueError(
            f"one history, ending in {observation!r}, offers both {known} and {actions}:"
            " the observation must show whatever decides the actions and their order"
        )


class CheckedReferee:
    """What the rules are handed for one episode. `inner` gets only positive probabilities, and lists of its own."""

    def __init__(self, inner: Referee) -> None:
        self._inner = inner
        self._steps = self._actions = 0

    def chance(self, weights: Mapping[Option, float]) -> Option:
        self._count(0)
        return self._inner.chance(normalised(weights))

    def choose(self, observation: Hashable, actions: Sequence[Option], seat: int = 0) -> Option:
        check_seat(seat)
        try:
            hash(observation)
        except TypeError:
            raise ValueError(
                f"an observation must be hashable, as a string or a tuple is, and {reprlib.repr(observation)} is not"
            ) from None
        if not is_sequence(actions):
            raise ValueError(f"actions must be a list or another sequence, and {reprlib.repr(actions)} is not")
        if len(actions) == 0:
            raise ValueError(f"there is no action to choose after the observation {observation!r}")
        self._count(len(actions))
        return self._inner.choose(observation, list(actions), int(seat))

    def _count(self, actions: int) -> None:
        self._steps += 1
        self._actions += actions
        if self._steps > MOST_EPISODE_STEPS:
            limit = f"{MOST_EPISODE_STEPS:,} draws and decisions"
            raise EpisodeOver(ValueError(f"an episode went past the limit of {limit}: it must end whatever is chosen"))
        if self._actions > MOST_EPISODE_ACTIONS:
            raise EpisodeOver(ValueError(f"an episode went past the limit of {MOST_EPISODE_ACTIONS:,} actions offered"))
