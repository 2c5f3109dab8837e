"""Plain facts of a true board: material, checks, and what a request comes to."""

import chess
from reconchess.utilities import add_pawn_queen_promotion, revise_move

PAWNS_WORTH = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9, chess.KING: 0}


def material_lead(board: chess.Board, color: chess.Color) -> int:
    return sum(
        worth * (board.pieces_mask(piece, color).bit_count() - board.pieces_mask(piece, not color).bit_count())
        for piece, worth in PAWNS_WORTH.items()
    )


def checkers(board: chess.Board, color: chess.Color) -> chess.SquareSet:
    """The pieces that attack this side's king, whoever is to move. The set is empty once either king is taken."""
    king = board.king(color)
    return chess.SquareSet() if king is None or board.king(not color) is None else board.attackers(not color, king)


def after_request(board: chess.Board, requested: chess.Move | None) -> chess.Board:
    """The board that the arbiter would make of a request."""
    after = board.copy(stack=False)
    taken = revise_move(board, add_pawn_queen_promotion(board, requested)) if requested else None
    after.push(taken or chess.Move.null())
    return after
