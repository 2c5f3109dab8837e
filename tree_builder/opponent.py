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

# The setting `model_trust` at which an Outlook's losses are counted as they are.
USUAL_TRUST = 0.4


class OpponentModel(Protocol):
    """One idea of how the opponent moves. This is the interface that a user's model meets."""

    def probabilities(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        """One number per element of `choices.moves`, in proportion to its chance of being taken on its board.

        `boards` holds BOARD records with the opponent to move. Neither argument may be changed.
        """


class MoveChances(Protocol):
    """How each of a few types of opponent moves."""

    @property
    def shares(self) -> Mapping[str, float]:
        """By type, in order: its chance on the evidence so far."""

    def next_shares(self, types: np.ndarray) -> np.ndarray:
        """(..., types): from the chance that each type made the last move to the chance that it makes the next.

        A row of zeros says that no move has been made yet.
        """

    def by_type(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        """float64, (moves, types): the chance that an opponent of that type takes that move."""


def mean_chances(opponent: MoveChances, boards: np.ndarray, choices: Choices) -> np.ndarray:
    """The chance of each move, averaged over the opponent's types."""
    return opponent.by_type(boards, choices) @ np.array(list(opponent.shares.values()))


class Outlook(NamedTuple):
    """How the opponent would meet each move that can be taken on one board. A model without senses has only losses."""

    moves: np.ndarray
    losses: np.ndarray  # (moves,): the share of its best value that their reply is expected to give away
    unseen: np.ndarray | None = None  # (moves,): the chance that neither a capture nor their sense tells them of it
    looks: np.ndarray | None = None  # (moves, INNER_SQUARES): the chance of each sense of theirs


Outlooks = Callable[[np.void, Deadline], Outlook | None]  # None if the deadline came first


class Forecast(NamedTuple):
    """All that one turn of ours may know of the opponent."""

    last_move: MoveChances
    """Of their reply to our last move, for the belief. It holds for that one reply alone."""
    later_moves: MoveChances
    """Of their replies to the moves that we plan."""
    observe: Callable[[Candidates, Move], "Opponent"]
    """Takes our move, and the boards on which it can have been made. Quick, since it is off the clock."""
    outlook: Outlooks | None = None
    """For a board with us to move, worked out when it is asked for."""
    weakness: float = 1.0
    """From 0, for an opponent that plans as well as we do, to 1."""
    replies: Callable[[Candidates, Deadline], MoveChances | None] | None = None
    """`later_moves` as they are on some boards that we would hold possible, the likeliest first, with their turn worked
    out. It gives None if the deadline came first. Without it, there is nothing to work out."""


class Opponent(Protocol):
    """What our observations have told us of the opponent, up to our last move."""

    @property
    def moves(self) -> MoveChances:
        """How they move on any board, with nothing worked out for it."""

    def foresee(self, deadline: Deadline) -> Forecast:
        """Works out as much of their turn as the deadline allows."""
