"""A policy as a tree that a reader can follow. Records and `analyse` store it in this form."""

from typing import Annotated

from pydantic import BaseModel, Field

SquareName = Annotated[str, Field(pattern="^[a-h][1-8]$")]


class Outcome(BaseModel):
    """One thing that a sense can show, and what is then done."""

    chance: float  # given that the sense is made
    seen: dict[SquareName, str]  # the opposing pieces in the window
    fen: str  # the likeliest board then
    move: str  # the request in UCI, or "pass"
    value: float
    next: list["LaterPolicy"]  # empty at a leaf


class Policy(BaseModel):
    sense: SquareName | None  # None once the sense is past
    outcomes: list[Outcome]  # the likeliest first


class LaterPolicy(Policy):
    """Our next turn, after one result of the move and one capture notice."""

    chance: float  # given that the move is requested
    taken: str  # in UCI, or "pass"
    capture: SquareName | None
    lost: SquareName | None


class Challenger(Policy):
    """The policy that may still beat the leader. With the same sense, it has only the outcomes that differ."""

    advantage: float  # the most by which it can be better


class Explanation(BaseModel):
    policy: Policy
    challenger: Challenger | None
    log10_policies: float  # of the number of policies in the tree
    informed_share: float | None  # of those, the share that a rollout informed, on average
