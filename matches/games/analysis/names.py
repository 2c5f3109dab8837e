"""Writes the moves of an analysis for a reader, from what the side knew: it never sees the true board."""

import chess
from reconchess.utilities import revise_move

from matches.games.replay.plies import PlyMove
from matches.support.notation import move_name


def _move(action: str) -> chess.Move:
    return chess.Move.null() if action == "pass" else chess.Move.from_uci(action)


def _taken(board: chess.Board, request: chess.Move) -> chess.Move:
    """The move that a request comes to. It is the null move for a pass, and for a request that fails."""
    has_piece = request and board.color_at(request.from_square) == board.turn
    return (revise_move(board, request) if has_piece else None) or chess.Move.null()


def _request_name(board: chess.Board, request: chess.Move | None) -> str:
    """A request's name without its result, which differs between boards."""
    return move_name(board, request).split()[0]


def option_name(boards: list[chess.Board], action: str) -> str:
    """The name of a move, which is written as a capture if it is one on the first and likeliest of `boards`."""
    return _request_name(boards[0], _move(action))


def reply_name(boards: list[chess.Board], action: str, reply: str) -> str:
    """The name of a reply, as written on the likeliest board on which the opponent can make it."""
    for board in boards:
        after = board.copy()
        after.push(_taken(board, _move(action)))
        if _taken(after, _move(reply)) == _move(reply):
            return _request_name(after, _move(reply))
    return reply


def played_names(board: chess.Board, move: PlyMove) -> tuple[str, str]:
    """The request and the move taken. Only the mover's own pieces are read from `board`."""
    known = board.transform(lambda squares: squares & board.occupied_co[board.turn])
    if move.capture_square is not None:
        known.set_piece_at(move.capture_square, chess.Piece(chess.KNIGHT, not board.turn))
    return _request_name(known, move.requested), _request_name(known, move.taken)
