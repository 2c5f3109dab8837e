"""The JSON that reconchess writes for a game, in the forms that it has had."""

from typing import Annotated, Any, Generic, TypeVar

import chess
from pydantic import BaseModel, BeforeValidator, Field, PlainValidator

# Under the rule of 100 plies without capture or pawn move, no game reaches 13,000.
MOST_PLIES = 20_000

Item = TypeVar("Item")


def _tagged(value: Any) -> str:
    """reconchess writes a move, a piece or a reason as {"type": ..., "value": text}."""
    if not (isinstance(value, dict) and isinstance(value.get("value"), str)):
        raise ValueError('expected an object with a "value"')
    return value["value"]


Square = Annotated[int, Field(ge=0, le=63)]
Move = Annotated[chess.Move, PlainValidator(lambda value: chess.Move.from_uci(_tagged(value)))]
Piece = Annotated[chess.Piece, PlainValidator(lambda value: chess.Piece.from_symbol(_tagged(value)))]


class ByColor(BaseModel, Generic[Item]):
    white: list[Item] = Field(alias="true", max_length=MOST_PLIES, fail_fast=True)
    black: list[Item] = Field(alias="false", max_length=MOST_PLIES, fail_fast=True)

    def of(self, color: chess.Color) -> list[Item]:
        return self.white if color else self.black

    @property
    def lengths(self) -> tuple[int, int]:
        return len(self.white), len(self.black)


class History(BaseModel):
    """Games of 2019 have no names or result, and a game that crashed has no result."""

    white_name: str | None = None
    black_name: str | None = None
    winner_color: bool | None = None
    win_reason: Annotated[str, BeforeValidator(_tagged)] | None = None
    senses: ByColor[Square | None]
    sense_results: ByColor[Annotated[list[tuple[Square, Piece | None]], Field(max_length=9)]]
    requested_moves: ByColor[Move | None]
    taken_moves: ByColor[Move | None]
    capture_squares: ByColor[Square | None]
    fens_before_move: ByColor[str]
    fens_after_move: ByColor[str] | None = None
