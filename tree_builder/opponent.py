"""What the belief and the tree need to know about the opponent. Nothing here changes once it is made.

forecast = opponent.foresee(deadline)           once a turn, before the belief is expanded
opponent = forecast.observe(boards, our_move)   when the turn is over
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol

import numpy as np

from tree_builder.belief.candidates import Candidates
from tree_builder.deadline import Deadline
from tree_builder.rules.move_lists import Choices
from tree_builder.rules.moves import Move


class OpponentModel(Protocol):
    """One idea of how the opponent moves. This is the interface that a user's model meets."""

    def probabilities(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        """One number per element of `choices.moves`, in proportion to its chance of being taken on its board.

        `boards` holds BOARD records with the opponent to move. Neither argument may be changed.
        """


class MoveChances(Protocol):
    """A mixture of such models."""

    @property
    def names(self) -> tuple[str, ...]: ...

    @property
    def shares(self) -> np.ndarray:
        """(models,), summing to 1."""

    def joint(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        """(moves, models): the probability that the opponent acts as that model and takes that move."""


class Outlook(NamedTuple):
    """How the opponent would meet each move that can be taken on one board. A gain is a share of the way to a win."""

    moves: np.ndarray
    gains: np.ndarray  # (moves,): what their planned reply gives away for not knowing the board
    unseen: np.ndarray  # (moves,): the chance that neither a capture nor their sense tells them of it
    looks: np.ndarray  # (moves, INNER_SQUARES): the chance of each sense of theirs


class Sight(NamedTuple):
    """What the opponent can know, and what it does with that."""

    minds: Mapping[str, float]
    """The share of each way of sensing."""
    carelessness: np.ndarray
    """After a quiet move, and after a check: how much of what the move models' replies give away is really given.
    That comes beside an Outlook's gain."""
    equality: float
    """The chance that they plan as well as we do. Most bots do not."""
    outlook: Callable[[np.void, Deadline], Outlook | None]
    """For a board with us to move, worked out when it is asked for. None if the deadline came first."""


class Line(NamedTuple):
    """Our move on the first of some boards, to be followed for more turns."""

    boards: np.ndarray
    weights: np.ndarray
    taken: Move
    turns: int
    trust: float  # how many times what our later moves win unseen is counted


class Swing(NamedTuple):
    """What the turns of a Line give away, on each side, for not seeing the board."""

    lost: float  # a share of our value
    won: float  # a share of theirs


Foresight = Callable[[Line, Deadline], Swing | None]  # None if the deadline came first


class Forecast(NamedTuple):
    """All that one turn of ours may know of the opponent."""

    last_move: MoveChances
    """Of their reply to our last move, for the belief. It holds for that one reply alone."""
    later_moves: MoveChances
    """Of their replies to the moves that we plan."""
    observe: Callable[[Candidates, Move], "Opponent"]
    """Takes our move, and the boards on which it can have been made. Quick, since it is off the clock."""
    sight: Sight | None = None
    """None for an opponent that is taken to move on the true board."""
    swing: Foresight | None = None


class Opponent(Protocol):
    """What our observations have told us of the opponent, up to our last move."""

    @property
    def moves(self) -> MoveChances:
        """On any board, with nothing worked out."""

    def foresee(self, deadline: Deadline) -> Forecast:
        """Works out as much of their turn as the deadline allows."""
