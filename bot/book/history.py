"""Our own observations and actions so far, as the line of text that names a state of the book.

Observations and actions alternate, divided by spaces, and a state's name ends in an observation:

    black,- e2 Pe2,Pf2,… e7e5 e7e5,-,e5 e5 …

A turn starts with our last taken move and its capture square (at first, our colour), then the square on which we lost
a piece. A sense is followed by the opposing pieces that it showed. `-` stands for none.
"""

from collections.abc import Iterable

import chess

from tree_builder.rules.convert import pack_move, unpack_move


def action_name(action: int, is_sense: bool) -> str:
    return chess.square_name(action) if is_sense else str(unpack_move(action) or "pass")


def parse_action(name: str, is_sense: bool) -> int:
    """Raises ValueError for text that is no action."""
    if is_sense:
        return chess.parse_square(name)
    return pack_move(None if name == "pass" else chess.Move.from_uci(name))


def decisions_before(state: str) -> int:
    return state.count(" ") // 2


def is_sense_state(state: str) -> bool:
    return decisions_before(state) % 2 == 0


def _square(square: int | None) -> str:
    return "-" if square is None else chess.square_name(square)


class History:
    """One side's observations and actions so far. `state` names the state just before each sense and each move."""

    def __init__(self, board: chess.Board, color: chess.Color) -> None:
        self._color = color
        self.state: str = chess.COLOR_NAMES[color] if board.epd() == chess.Board().epd() else "unusual"

    def opponent_moved(self, capture_square: int | None) -> None:
        self.state += f",{_square(capture_square)}"

    def sensed(self, sense: int | None, result: Iterable[tuple[int, chess.Piece | None]]) -> None:
        theirs = sorted((square, piece.symbol()) for square, piece in result if piece and piece.color != self._color)
        self.state += f" {_square(sense)} {','.join(symbol + _square(square) for square, symbol in theirs) or '-'}"

    def moved(self, requested: chess.Move | None, taken: chess.Move | None, capture_square: int | None) -> None:
        self.state += f" {requested or 'pass'} {taken or 'pass'},{_square(capture_square)}"
