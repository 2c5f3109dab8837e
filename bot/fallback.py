"""What keeps a game going after an error: cruder answers that need less to be in order."""

import chess
import numpy as np

from tree_builder.rules.convert import unpack_board


class OwnPieces:
    """Our own pieces, followed apart from the belief so that a broken belief can be started again."""

    def __init__(self, board: chess.Board, color: chess.Color) -> None:
        self._board, self._color = board.transform(lambda squares: squares & board.occupied_co[color]), color
        self._board.ep_square = None

    def lose(self, square: chess.Square) -> None:
        self._board.remove_piece_at(square)

    def move(self, taken: chess.Move) -> None:
        self._board.turn = self._color
        self._board.push(taken)
        self._board.clear_stack()
        self._board.ep_square = None

    def guess_board(self, likely: np.void) -> chess.Board:
        """A board with us to move: our pieces, and the opponent's as on a likely board wherever there is room."""
        board, source = self._board.copy(), unpack_board(likely)
        board.turn, board.halfmove_clock = self._color, 0
        for square in chess.SquareSet(source.occupied_co[not self._color] & ~board.occupied):
            board.set_piece_at(square, source.piece_at(square))
        if board.king(not self._color) is None:
            board.set_piece_at(chess.SquareSet(~board.occupied).pop(), chess.Piece(chess.KING, not self._color))
        return board


def plain_move(board: chess.Board, permitted: list[chess.Move]) -> chess.Move | None:
    """Without any kernel: takes the king, or else the most material with our own king safe, on one likely board."""

    def appeal(move: chess.Move) -> tuple[bool, bool, int]:
        victim = board.piece_type_at(move.to_square) or 0
        return victim == chess.KING, not board.is_into_check(move), victim

    return max((move for move in permitted if board.is_pseudo_legal(move)), key=appeal, default=None)
