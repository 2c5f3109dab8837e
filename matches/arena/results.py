"""The rules that a game is played under, and what is kept of it besides its history."""

from typing import Literal

from pydantic import BaseModel

from matches.arena.seat import FaultKind

ColorName = Literal["white", "black"]
LONGEST_CAUSE = 200


class Rules(BaseModel, frozen=True):
    seconds: float = 900
    increment: float = 5
    turn_limit: int | None = None
    setup_seconds: float = 60
    """The limit on each callback that is off the clock."""
    adjudicate: bool = False
    """Whether a game stops once both sides agree on its winner."""


class Forfeit(BaseModel, frozen=True):
    """Why the loser lost, when it was not over the board."""

    kind: FaultKind
    detail: str

    @property
    def cause(self) -> str:
        """The cause in one line: the last line of a traceback, or else the first line of the detail."""
        lines = self.detail.splitlines() or [""]
        return lines[-1 if lines[0].startswith("Traceback") else 0][:LONGEST_CAUSE]


class Conduct(BaseModel, frozen=True):
    """How one side behaved in one game."""

    turns: int
    seconds: float
    errors: int
    """Log records at ERROR or above, and a failure in `handle_game_end`."""
    engine_died: bool
    processor_seconds: float | None = None
    """The processor time that it used on the clock. Older results lack it, and so does a rehearsed bot's."""


class GameResult(BaseModel, frozen=True):
    winner: ColorName | None
    reason: str
    forfeit: Forfeit | None
    white: Conduct
    black: Conduct

    def points(self, color: ColorName) -> float:
        return 0.5 if self.winner is None else float(self.winner == color)
