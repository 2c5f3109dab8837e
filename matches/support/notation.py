"""How a move is written for a reader: long algebraic notation, which can also write a request that is not legal."""

import chess
from reconchess.utilities import add_pawn_queen_promotion, revise_move


def _written(board: chess.Board, move: chess.Move, is_taken: bool) -> str:
    """Writes one move. A pawn moves diagonally only to capture, so that is written as a capture even if it fails."""
    piece = board.piece_type_at(move.from_square) or chess.PAWN
    if piece == chess.KING and abs(move.to_square - move.from_square) == 2:
        return "O-O" if move.to_square > move.from_square else "O-O-O"
    uci, is_pawn = move.uci(), piece == chess.PAWN
    captures = uci[0] != uci[2] if is_pawn else is_taken and board.is_capture(move)
    letter = "" if is_pawn else chess.piece_symbol(piece).upper()
    return f"{letter}{uci[:2]}{'x' if captures else '-'}{uci[2:4]}{uci[4:].upper()}"


def move_name(board: chess.Board, request: chess.Move | None) -> str:
    """A request and what comes of it on this board: `Nf3xe5`, `e4xd5 (failed)` or `Qh5-e8 (became Qh5xf7)`."""
    if not request:
        return "pass"
    request = add_pawn_queen_promotion(board, request)
    taken = revise_move(board, request)
    name = _written(board, request, taken == request)
    if not taken:
        return f"{name} (failed)"
    return name if taken == request else f"{name} (became {_written(board, taken, True)})"
