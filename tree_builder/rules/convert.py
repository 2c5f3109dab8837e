"""Between python-chess's objects and our records and numbers."""

from collections.abc import Iterable

import chess
import numpy as np

from tree_builder.rules.bitboards import NO_SQUARE
from tree_builder.rules.board import BLACK, BOARD, CASTLING_ROOKS, WHITE, Board
from tree_builder.rules.last_moves import UNKNOWN
from tree_builder.rules.moves import MOVE, PASS, Move, play_line


def _fields(board: chess.Board) -> tuple[object, ...]:
    rights = board.clean_castling_rights()
    return (
        (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings),
        (board.occupied_co[chess.BLACK], board.occupied_co[chess.WHITE]),
        board.turn,
        board.ep_square if board.has_pseudo_legal_en_passant() else NO_SQUARE,
        sum(1 << right for right, rook in enumerate(CASTLING_ROOKS) if rights >> rook & 1),
        UNKNOWN,
    )


def pack_boards(boards: Iterable[chess.Board]) -> np.ndarray:
    """An array of BOARD records."""
    return np.array([_fields(board) for board in boards], BOARD)


def pack_line(start: chess.Board, moves: Iterable[chess.Move | None]) -> np.ndarray:
    """The BOARD records of a game, with their last moves: `start`, and the board after each taken move."""
    return play_line(pack_boards([start]), np.array([pack_move(move) for move in moves], MOVE))


def unpack_board(record: Board) -> chess.Board:
    """The python-chess board of one record. Its move counters are those of a new game."""
    board = chess.Board(None)
    board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings = record["pieces"].tolist()
    board.occupied_co = record["colors"].tolist()
    board.occupied = board.occupied_co[BLACK] | board.occupied_co[WHITE]
    board.turn = bool(record["turn"])
    board.ep_square = None if record["en_passant"] == NO_SQUARE else int(record["en_passant"])
    board.castling_rights = sum(
        1 << rook for right, rook in enumerate(CASTLING_ROOKS) if record["castling"] >> right & 1
    )
    return board


def pack_move(move: chess.Move | None) -> Move:
    if not move:
        return PASS
    return move.from_square | move.to_square << 6 | (move.promotion - 1 if move.promotion else 0) << 12


def unpack_move(move: Move) -> chess.Move | None:
    """The python-chess move of a number; None for the pass."""
    if move == PASS:
        return None
    promotion, squares = divmod(int(move), 1 << 12)
    return chess.Move(squares % 64, squares // 64, promotion + 1 if promotion else None)


def pack_square(square: int | None) -> int:
    return NO_SQUARE if square is None else square
