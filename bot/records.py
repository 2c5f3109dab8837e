"""Decision records: what the bot observed, believed and weighed on each turn of a game.

A record is a file in `record_dir` named TIME-COLOUR-OPPONENT-ID.json, with the time in UTC. Its key `barreleye` holds a
GameRecord, which is saved during every turn. The game's history joins it only when the bot is told that the game is
over. Without a history, `review` shows the game from the bot's side, and the commands that need a true board leave it
out. A folder that cannot be written is refused at the start. Later, a failed write costs one warning, never the game.

A field with a default may be missing from a record of an earlier version. Version 2 added `start`, `presumed_loss`,
`minds`, `observed`, `unseen`, `unseen_worth` and `looks`, and version 3 `explanation`. So a review of version 1 without
a history shows only what was weighed.

These fields need more than their names:

    settings               Every setting, as it applied in that game.
    presumed_loss          `timeout` if the bot's own count of its clock had run out, or else `abandonment`.
    mixture                The share of each opponent type, or the name of a simple model.
    move, of a turn        Null if the game ended first.
    belief                 Before the sense for a sense, and after it for a move. It lists up to five boards, the
                           likeliest first.
    options                The chosen action, then its closest rivals. An option's `rollouts` count whenever they were
                           made.
    unseen                 The chance that the opponent's next sense misses the move. Null if the planner gave none.
    unseen_worth           The part of the move's value that rests on the expected loss of the reply. Likewise null.
    looks                  After the chosen move, the chance of each sense of the opponent's.
    explanation            The policy, as bot/policy.py lays it out, with up to five outcomes of each sense.
    stop                   `settled` if no rival could be better by more than `tolerance`; `time`; `rollouts` if the
                           work budget was spent; `book`; or `error`.
    rollouts, of a choice  The work spent, in which a deeper rollout counts for more. The review calls these units of
                           work.
"""

from typing import Any, Literal

import chess
from pydantic import BaseModel, Field

from bot.book.history import action_name
from bot.decision import Decision, Option, Stop
from bot.policy import Explanation, SquareName
from tree_builder.belief.belief import Belief
from tree_builder.belief.candidates import entropy, most_likely
from tree_builder.rules.convert import unpack_board

RECORD_KEY = "barreleye"
RECORD_VERSION = 3
BOARDS_RECORDED = 5
DIGITS = 5

PresumedLoss = Literal["timeout", "abandonment"]


class LikelyBoard(BaseModel):
    fen: str
    weight: float


class BeliefRecord(BaseModel):
    boards: int
    entropy: float  # bits
    complete: bool  # no board has ever been dropped
    likeliest: list[LikelyBoard]


class OptionRecord(BaseModel):
    action: str  # a square's name, a move in UCI, or "pass"
    value: float
    lower: float
    upper: float
    rollouts: int  # those on which its value rests
    unseen: float | None = None
    unseen_worth: float | None = None


class ChoiceRecord(BaseModel):
    """A sense or a move, and the belief from which it was chosen."""

    belief: BeliefRecord
    options: list[OptionRecord]  # the chosen one first; none if planning failed
    stop: Stop | Literal["error"]
    rollouts: float  # the work spent, as a Budget counts it
    seconds: float
    seconds_left: float | None  # on the clock beforehand; None if it is infinite
    looks: dict[SquareName, float] | None = None  # by the centre of the sense
    explanation: Explanation | None = None


class MoveOutcome(BaseModel):
    requested: str | None  # in UCI
    taken: str | None
    capture: SquareName | None


class Observations(BaseModel):
    """What the arbiter told us in one turn."""

    lost: SquareName | None  # where the opponent's move before it took a piece
    sense: SquareName | None = None
    seen: dict[SquareName, str] | None = None  # the opposing pieces that the sense showed; None until it is answered
    move: MoveOutcome | None = None


class TurnRecord(BaseModel):
    mixture: dict[str, float]
    minds: dict[str, float] = {}  # in version 2, the shares of the ways of sensing
    observed: Observations | None = None
    sense: ChoiceRecord
    move: ChoiceRecord | None = None


class GameRecord(BaseModel):
    version: int = RECORD_VERSION
    release: str | None = None  # the version of Barreleye that played
    color: Literal["white", "black"]
    opponent: str
    settings: dict[str, Any]
    start: str | None = None  # a FEN
    presumed_loss: PresumedLoss | None = None  # if the game was over and its end never announced
    turns: list[TurnRecord] = Field(default=[], fail_fast=True)


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(float(number), DIGITS)


def _describe_option(option: Option, is_sense: bool) -> OptionRecord:
    return OptionRecord(
        action=action_name(option.action, is_sense),
        value=round(option.value, DIGITS),
        lower=round(option.lower, DIGITS),
        upper=round(option.upper, DIGITS),
        rollouts=option.rollouts,
        unseen=_rounded(option.unseen),
        unseen_worth=_rounded(option.unseen_worth),
    )


def _describe_looks(looks: dict[int, float]) -> dict[str, float]:
    return {chess.square_name(square): kept for square, chance in looks.items() if (kept := _rounded(chance))}


def _describe_belief(belief: Belief) -> BeliefRecord:
    boards, weights, _ = most_likely(belief.candidates, BOARDS_RECORDED)
    likeliest = [
        LikelyBoard(fen=unpack_board(boards[place]).fen(en_passant="fen"), weight=weights[place])
        for place in (-weights).argsort()
    ]
    size, bits = len(belief.candidates.boards), round(entropy(belief.candidates.weights), DIGITS)
    return BeliefRecord(boards=size, entropy=bits, complete=belief.complete, likeliest=likeliest)


def describe_choice(
    belief: Belief, decision: Decision | None, is_sense: bool, seconds: float, left: float
) -> ChoiceRecord:
    return ChoiceRecord(
        belief=_describe_belief(belief),
        options=[_describe_option(option, is_sense) for option in (decision.options if decision else [])],
        stop=decision.stop if decision else "error",
        rollouts=round(decision.spent if decision else 0, 1),
        seconds=round(seconds, DIGITS),
        seconds_left=left,
        looks=_describe_looks(decision.looks) if decision and decision.looks else None,
        explanation=decision.explanation if decision else None,
    )
