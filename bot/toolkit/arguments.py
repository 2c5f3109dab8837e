"""Checks the types and ranges of a Tracker's arguments. Each function raises ValueError, which names the argument."""

import contextlib
import json
import os
import reprlib
from collections.abc import Iterable
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import chess
import numpy as np
from reconchess import GameHistory, GameHistoryDecoder

from tree_builder.rules.senses import WINDOWS

SenseResult = list[tuple[chess.Square, chess.Piece | None]]

_SENSED_SQUARES = [[], *(list(chess.SquareSet(int(window))) for window in WINDOWS)]


def require(holds: object, name: str, wanted: str, value: object) -> None:
    if not holds:
        # A Move or Piece that holds nonsense cannot show itself.
        shown = f"{type(value).__name__}{vars(value)}" if isinstance(value, chess.Move | chess.Piece) else None
        raise ValueError(f"{name} should be {wanted}, not {shown or reprlib.repr(value)}")


def _is_among(value: object, numbers: range) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) in numbers


def _is_flag(value: object) -> bool:
    return isinstance(value, bool | np.bool_) or _is_among(value, range(2))


def as_color(color: Any) -> chess.Color:
    require(_is_flag(color), "color", "chess.WHITE or chess.BLACK", color)
    return bool(color)


def check_limit(limit: Any) -> None:
    require(isinstance(limit, Integral) and int(limit) >= 1, "limit", "a whole number, 1 or more", limit)


def check_seconds(seconds: Any) -> None:
    require(seconds is None or (isinstance(seconds, Real) and float(seconds) >= 0), "seconds", "0 or more", seconds)


def as_square(name: str, square: Any) -> chess.Square:
    require(_is_among(square, range(64)), name, "a square from 0 to 63, such as chess.E4", square)
    return int(square)


def as_capture(flag_name: str, captured: Any, square: Any) -> chess.Square | None:
    require(_is_flag(captured), flag_name, "True or False", captured)
    if captured:
        return as_square("capture_square", square)
    require(square is None, "capture_square", f"None when {flag_name} is False", square)
    return None


def as_move(name: str, move: Any) -> chess.Move | None:
    """The null move is the pass."""
    if move is None:
        return None
    require(isinstance(move, chess.Move) and move.drop is None, name, "a chess.Move or None", move)
    promotes = move.promotion is not None
    require(not promotes or _is_among(move.promotion, range(chess.KNIGHT, chess.KING)), name, "a real promotion", move)
    origin, target = (as_square(f"a square of {name}", square) for square in (move.from_square, move.to_square))
    return chess.Move(origin, target, int(move.promotion) if promotes else None) or None


def _as_piece(piece: Any) -> chess.Piece | None:
    if piece is None:
        return None
    is_piece = isinstance(piece, chess.Piece) and _is_among(piece.piece_type, range(1, 7)) and _is_flag(piece.color)
    require(is_piece, "a piece of sense_result", "a chess.Piece or None", piece)
    return chess.Piece(int(piece.piece_type), bool(piece.color))


def as_sense_result(sense_result: Any) -> SenseResult:
    require(isinstance(sense_result, Iterable), "sense_result", "a list of (square, piece) pairs", sense_result)
    pairs = []
    for pair in sense_result:
        require(isinstance(pair, tuple | list) and len(pair) == 2, "an item of sense_result", "(square, piece)", pair)
        pairs.append((as_square("a square of sense_result", pair[0]), _as_piece(pair[1])))
    squares = sorted(square for square, _ in pairs)
    names = " ".join(map(chess.square_name, squares))
    require(squares in _SENSED_SQUARES, "the squares of sense_result", "one square and all its neighbours", names)
    return pairs


def as_history(game: object) -> GameHistory:
    """Takes a GameHistory or the path of one."""
    found = game
    if isinstance(game, str | os.PathLike):
        with contextlib.suppress(KeyError, ValueError):
            found = json.loads(Path(game).read_bytes(), cls=GameHistoryDecoder)
    require(isinstance(found, GameHistory), "game", "a reconchess.GameHistory, or a file that holds one", game)
    return found
