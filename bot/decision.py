"""What the planner answers."""

from typing import Literal, NamedTuple

from bot.policy import Explanation

# "settled": no other policy can be better by more than the tolerance. "time" and "rollouts": that ran out.
Stop = Literal["settled", "time", "rollouts", "book"]
OPTIONS_LISTED, OUTCOMES_LISTED = 6, 5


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
    explanation: Explanation | None = None

    @property
    def action(self) -> int:
        return self.options[0].action
