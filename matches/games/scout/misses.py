"""How often a player overlooks a check or a loose piece, judged on the true board."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import chess
from reconchess.utilities import move_actions

from matches.games.replay.players import Seat
from matches.games.replay.plies import Ply, squares_shown
from matches.games.replay.positions import PAWNS_WORTH, after_request, checkers
from matches.games.scout.senses import TURNS_PER_GAME

CHANCES = {
    "check": "Its king in check, with a way out",
    "king_capture": "The opposing king there to take",
    "loose_piece": "An opposing piece loose",
    "own_loose_piece": "A piece of its own loose",
}


def can_escape(board: chess.Board) -> bool:
    """Whether some request leaves the mover's king safe, or takes the other."""
    return any(not checkers(after_request(board, move), board.turn) for move in [None, *move_actions(board)])


def _loose(board: chess.Board, color: chess.Color) -> list[int]:
    """This side's knights, bishops, rooks and queens that are attacked and undefended, most valuable first."""
    pieces = chess.SquareSet(board.occupied_co[color] & ~board.pawns & ~board.kings)
    loose = (at for at in pieces if board.is_attacked_by(not color, at) and not board.is_attacked_by(color, at))
    return sorted(loose, key=lambda square: -_worth_at(board, square))


def _worth_at(board: chess.Board, square: int | None) -> int:
    piece = None if square is None else board.piece_type_at(square)
    return PAWNS_WORTH[piece] if piece else 0


def _chances(ply: Ply, shown: chess.SquareSet) -> Iterator[tuple[str, bool, bool]]:
    """Each chance of the turn: its kind, whether it was missed, and whether the opposing piece had just shown itself.

    A king to take, and then a check, leave no time for the others.
    """
    board, color, after = ply.board, ply.board.turn, ply.board_after()
    if checkers(board, not color):
        yield "king_capture", after.king(not color) is not None, bool(shown & board.pieces(chess.KING, not color))
    elif attackers := checkers(board, color):
        if not (missed := bool(checkers(after, color))) or can_escape(board):
            yield "check", missed, bool(shown & attackers)
    else:
        taken = _worth_at(board, ply.move.capture_square if ply.move else None)
        for square in _loose(board, not color)[:1]:
            yield "loose_piece", taken < _worth_at(board, square), square in shown
        for square in _loose(board, color)[:1]:
            missed = square in _loose(after, color) and taken < _worth_at(board, square)
            yield "own_loose_piece", missed, bool(shown & board.attackers(not color, square))


class Misses:
    def __init__(self) -> None:
        self._counts: dict[str, Counter[str]] = {kind: Counter() for kind in CHANCES}

    def add(self, seat: Seat) -> None:
        plies = seat.game.plies[: 2 * TURNS_PER_GAME]
        for number in range(not seat.color, len(plies), 2):
            if plies[number].move:
                for kind, missed, shown in _chances(plies[number], squares_shown(plies, number)):
                    self._counts[kind].update(turns=1, missed=missed, missed_in_sight=missed and shown)

    def figures(self) -> dict[str, Any]:
        keys = ("turns", "missed", "missed_in_sight")
        return {kind: {key: int(counts[key]) for key in keys} for kind, counts in self._counts.items()}
