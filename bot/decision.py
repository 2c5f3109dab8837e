"""What a planner is asked, and what it answers."""

from typing import Literal, NamedTuple, Protocol

from bot.budget import Budget
from tree_builder.belief.candidates import Candidates
from tree_builder.opponent import Forecast

# "settled": no other policy can be better by more than the tolerance. "time" and "rollouts": that ran out.
Stop = Literal["settled", "time", "rollouts", "book"]
OPTIONS_LISTED = 6


class Option(NamedTuple):
    """An action, with the value of the best policy that starts with it."""

    action: int  # in a Decision, a sense square or a requested move
    value: float
    lower: float
    upper: float
    rollouts: int
    unseen: float | None = None  # of a move: the chance that the opponent's next sense misses it
    unseen_worth: float | None = None  # the part of `value` that rests on their not knowing the board


class Decision(NamedTuple):
    options: list[Option]  # the chosen one, then its closest rivals
    stop: Stop
    spent: float  # rollouts, as a Budget counts them
    looks: dict[int, float] | None = None  # after the chosen move: the chance of each sense of theirs, by square

    @property
    def action(self) -> int:
        return self.options[0].action


class Planner(Protocol):
    """Decides one game's turns. A move is planned by the forecast that its sense was given."""

    listed: int  # the most options in a decision

    def choose_sense(self, candidates: Candidates, forecast: Forecast, budget: Budget) -> Decision:
        """Starts a turn. Called again with the very same candidates, it may go on from where it stopped."""

    def skip_sense(self, candidates: Candidates, forecast: Forecast) -> None:
        """Starts a turn whose sense is chosen elsewhere."""

    def choose_move(self, candidates: Candidates, budget: Budget) -> Decision:
        """`candidates` are those that agree with the result of this turn's sense."""

    def skip_move(self) -> None:
        """Ends a turn whose move is chosen elsewhere."""
