"""What a move does: the move taken for a request, its capture square, and the board afterwards.

A move is 15 bits. Castling is the king's step of two files.

    14    12 11       6 5        0
    | promo |    to    |   from   |      promo: the new piece's type, or 0 (PAWN) for none
"""

from typing import TypeAlias

import numpy as np

from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.bitboards import BACK_RANKS, NO_SQUARE, PAWN_ATTACKS, Mask, Square, bit
from tree_builder.rules.board import (
    CASTLING_ROOKS,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Board,
    Color,
    occupied,
    piece_at,
    toggle,
)
from tree_builder.rules.last_moves import PASSED, QUIET, make_last_move

Move: TypeAlias = int

MOVE = np.int16
MOVE_CODES = 1 << 15
PASS = 0  # also the taken move of a request that fails
SQUARE_PAIRS = 4096


def _rights_lost() -> np.ndarray:
    """By square: the castling rights that end when a move starts or lands there."""
    lost = np.zeros(64, np.int32)
    for right, rook in enumerate(CASTLING_ROOKS):
        lost[[rook, rook // 8 * 8 + 4]] |= 1 << right
    return lost


_RIGHTS_LOST = _rights_lost()


@inline
def make_move(origin: Square, target: Square) -> Move:
    return origin | target << 6


@inline
def promoting(move: Move, piece: int) -> Move:
    return move | piece << 12


@inline
def from_square(move: Move) -> Square:
    return move & 63


@inline
def to_square(move: Move) -> Square:
    return move >> 6 & 63


@inline
def promotion(move: Move) -> int:
    return move >> 12


@inline
def forward(color: Color) -> int:
    """What one step of a pawn adds to its square."""
    return 16 * color - 8


@inline
def castling_path(king: Square, target: Square) -> Mask:
    """The squares between king and rook."""
    path = bit(target) | bit((king + target) // 2)
    return path if target > king else path | bit(target - 1)


@inline
def capture_square(board: Board, move: Move) -> Square:
    """Where a taken move captures, or NO_SQUARE. For en passant it is the captured pawn's square."""
    target = to_square(move)
    if move == PASS:
        return NO_SQUARE
    if board.colors[1 - board.turn] & bit(target):
        return target
    if target == board.en_passant and board.pieces[PAWN] & bit(from_square(move)):
        return target - forward(board.turn)
    return NO_SQUARE


@inline
def captures_king(board: Board, move: Move) -> bool:
    return move != PASS and bool(board.pieces[KING] & bit(to_square(move)))


@kernel
def taken_move(board: Board, request: Move) -> Move:
    """What comes of a permitted request: the same move, a shorter one, or PASS."""
    if request == PASS:
        return PASS
    origin, target = from_square(request), to_square(request)
    piece, blockers = piece_at(board, origin), occupied(board)
    if piece == KING and abs(target - origin) == 2:
        return PASS if blockers & castling_path(origin, target) else request
    if piece in (KING, KNIGHT):
        return request

    files, ranks = target % 8 - origin % 8, target // 8 - origin // 8
    step = np.sign(files) + 8 * np.sign(ranks)
    square = origin + step
    if piece != PAWN:
        while square != target and not blockers & bit(square):
            square += step
        return make_move(origin, square)

    if bit(target) & BACK_RANKS and not promotion(request):
        request = promoting(request, QUEEN)
    if files:
        return PASS if capture_square(board, request) == NO_SQUARE else request
    if blockers & bit(square):
        return PASS
    return make_move(origin, square) if blockers & bit(target) else request


@kernel
def play(board: Board, move: Move) -> None:
    """Changes `board` by a taken move."""
    us, them = int64(board.turn), 1 - board.turn
    captured = capture_square(board, move)
    board.turn = them
    board.en_passant = NO_SQUARE
    board.last_moves[us] = make_last_move(
        PASSED if move == PASS else QUIET + (captured != NO_SQUARE), move % SQUARE_PAIRS
    )
    if move == PASS:
        return

    origin, target = from_square(move), to_square(move)
    piece = piece_at(board, origin)
    if captured != NO_SQUARE:
        toggle(board, them, piece_at(board, captured), bit(captured))
    toggle(board, us, piece, bit(origin))
    toggle(board, us, promotion(move) or piece, bit(target))
    board.castling &= ~(_RIGHTS_LOST[origin] | _RIGHTS_LOST[target])

    passed = (origin + target) // 2
    if piece == KING and abs(target - origin) == 2:
        rook = target + 1 if target > origin else target - 2
        toggle(board, us, ROOK, bit(rook) | bit(passed))
    elif piece == PAWN and abs(target - origin) == 16:
        capturers = PAWN_ATTACKS[us, passed] & board.pieces[PAWN] & board.colors[them]
        board.en_passant = passed if capturers else NO_SQUARE


@kernel
def play_each(boards: np.ndarray, moves: np.ndarray) -> None:
    """Plays `moves[i]` on `boards[i]`, in place."""
    for index in range(len(boards)):
        play(boards[index], int64(moves[index]))


@kernel
def play_line(start: np.ndarray, moves: np.ndarray) -> np.ndarray:
    """The board in `start`, and the board after each of the moves."""
    boards = np.empty(len(moves) + 1, start.dtype)
    boards[0] = start[0]
    for index in range(len(moves)):
        boards[index + 1] = boards[index]
        play(boards[index + 1], int64(moves[index]))
    return boards
