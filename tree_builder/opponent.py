"""What the belief and the tree need to know about the opponent."""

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


class Outlook(NamedTuple):
    """How the opponent would meet each move that can be taken on one board. A gain is a share of the way to a win."""

    moves: np.ndarray
    gains: np.ndarray  # (moves,): what their planned reply gives away for not knowing the board
    unseen: np.ndarray  # (moves,): the chance that neither a capture nor their sense tells them of it
    looks: np.ndarray  # (moves, INNER_SQUARES): the chance of each sense of theirs


class Sight(Protocol):
    """What the opponent can know, and what it does with that. Nothing that it predicts changes while we plan."""

    @property
    def minds(self) -> dict[str, float]:
        """The share of each way of sensing."""

    @property
    def carelessness(self) -> np.ndarray:
        """After a quiet move, and after a check: how much of what the mixture's replies give away is really given.

        That comes beside an Outlook's gain.
        """

    @property
    def equality(self) -> float:
        """The chance that they plan as well as we do. Most bots do not."""

    @property
    def forecast(self) -> "Opponent":
        """Their reply to the move that we last made, with what `anticipate` found. It is for that reply alone."""

    def outlook(self, board: np.void, deadline: Deadline) -> Outlook | None:
        """For a board with us to move. None if the deadline came first."""

    def moved(self, before: Candidates, taken: Move) -> None:
        """Notes our move, and the boards on which it can have been made. Quick, since it is off the clock."""

    def anticipate(self, deadline: Deadline, last_chance: bool = True) -> None:
        """Works out their turn after that move, for `forecast`. Finished or past its last chance, it is done."""


class Swing(NamedTuple):
    """What the turns after our move give away, on each side, for not seeing the board."""

    lost: float  # a share of our value
    won: float  # a share of theirs


class Foresight(Protocol):
    def swing(
        self, boards: np.ndarray, weights: np.ndarray, taken: Move, turns: int, deadline: Deadline
    ) -> Swing | None:
        """Over so many more turns, after a move on the first of the boards that we hold. None if time ran out."""


class Opponent(Protocol):
    """A mixture of models, whose shares change only in `follow`."""

    names: tuple[str, ...]

    @property
    def shares(self) -> np.ndarray:
        """(models,), summing to 1."""

    @property
    def sight(self) -> Sight | None:
        """None for an opponent that is taken to move on the true board."""

    def joint(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        """(moves, models): the probability that the opponent acts as that model and takes that move."""

    def follow(self, credit: np.ndarray) -> None:
        """Sets the shares from the number of recent moves that each model is believed to have made."""
