"""One board as a numpy record, and what can be asked of it."""

from typing import Any, TypeAlias

import numpy as np

from tree_builder.kernels import inline
from tree_builder.rules.bitboards import (
    EMPTY,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    PAWN_ATTACKS,
    Mask,
    Square,
    bishop_attacks,
    bit,
    lowest,
    rook_attacks,
    scramble,
)

Board: TypeAlias = Any  # one record of BOARD
Color: TypeAlias = int

BLACK, WHITE = 0, 1
PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING, NO_PIECE = range(7)

BOARD = np.dtype(
    [
        ("pieces", np.uint64, (6,)),  # by piece type, both colours together
        ("colors", np.uint64, (2,)),
        ("turn", np.int16),  # the colour to move
        ("en_passant", np.int8),  # the square to capture on, only if a pawn can; else NO_SQUARE
        ("castling", np.int8),  # a bit per right: see CASTLING_ROOKS
        ("last_moves", np.int16, (2,)),  # each colour's last move: see last_moves.py
    ],
    align=True,
)
# Bit 2 * colour is the king's side and the next bit the queen's.
CASTLING_ROOKS = (63, 56, 7, 0)

_SALT = np.random.Generator(np.random.PCG64(0)).bit_generator.random_raw(10)


@inline
def occupied(board: Board) -> Mask:
    return board.colors[BLACK] | board.colors[WHITE]


@inline
def piece_at(board: Board, square: Square) -> int:
    """The type of the piece on a square, of either colour, or NO_PIECE."""
    # Each bit of the type comes from one mask. A loop over the types would be a branch that cannot be predicted.
    pieces, mask, vacant = board.pieces, bit(square), ~occupied(board)
    ones = (pieces[KNIGHT] | pieces[ROOK] | pieces[KING]) & mask != EMPTY
    twos = (pieces[BISHOP] | pieces[ROOK] | vacant) & mask != EMPTY
    fours = (pieces[QUEEN] | pieces[KING] | vacant) & mask != EMPTY
    return ones + 2 * twos + 4 * fours


@inline
def toggle(board: Board, color: Color, piece: int, mask: Mask) -> None:
    """Puts the piece on the empty squares of `mask` and lifts it from those where it stands."""
    board.pieces[piece] ^= mask
    board.colors[color] ^= mask


@inline
def piece_attacks(piece: int, color: Color, square: Square, blockers: Mask) -> Mask:
    if piece == PAWN:
        return PAWN_ATTACKS[color, square]
    if piece == KNIGHT:
        return KNIGHT_ATTACKS[square]
    if piece == KING:
        return KING_ATTACKS[square]
    if piece == BISHOP:
        return bishop_attacks(square, blockers)
    if piece == ROOK:
        return rook_attacks(square, blockers)
    return bishop_attacks(square, blockers) | rook_attacks(square, blockers)


@inline
def attackers(board: Board, square: Square, blockers: Mask) -> Mask:
    """The pieces of both colours that attack a square when sliders stop at `blockers`."""
    pieces = board.pieces
    return (
        (PAWN_ATTACKS[WHITE, square] & pieces[PAWN] & board.colors[BLACK])
        | (PAWN_ATTACKS[BLACK, square] & pieces[PAWN] & board.colors[WHITE])
        | (KNIGHT_ATTACKS[square] & pieces[KNIGHT])
        | (KING_ATTACKS[square] & pieces[KING])
        | (bishop_attacks(square, blockers) & (pieces[BISHOP] | pieces[QUEEN]))
        | (rook_attacks(square, blockers) & (pieces[ROOK] | pieces[QUEEN]))
    )


@inline
def has_king(board: Board, color: Color) -> bool:
    return bool(board.pieces[KING] & board.colors[color])


@inline
def king_square(board: Board, color: Color) -> Square:
    return lowest(board.pieces[KING] & board.colors[color])


@inline
def in_check(board: Board, color: Color) -> bool:
    """Whether that colour's king, which must be on the board, is attacked."""
    return bool(attackers(board, king_square(board, color), occupied(board)) & board.colors[1 - color])


@inline
def _rights(board: Board) -> Mask:
    return np.uint64(board.turn + 2 * board.castling + 32 * (board.en_passant + 1))


@inline
def board_key(board: Board) -> Mask:
    """A 64-bit hash of everything on the board but its last moves."""
    pieces = board.pieces
    return (
        scramble(pieces[PAWN] ^ _SALT[0], pieces[KNIGHT] ^ _SALT[1])
        + scramble(pieces[BISHOP] ^ _SALT[2], pieces[ROOK] ^ _SALT[3])
        + scramble(pieces[QUEEN] ^ _SALT[4], pieces[KING] ^ _SALT[5])
        + scramble(board.colors[WHITE] ^ _SALT[6], _SALT[7])
        + scramble(_rights(board) ^ _SALT[8], _SALT[9])
    )


@inline
def same_board(first: Board, second: Board) -> bool:
    difference = (first.colors[WHITE] ^ second.colors[WHITE]) | (_rights(first) ^ _rights(second))
    for piece in range(6):
        difference |= first.pieces[piece] ^ second.pieces[piece]
    return not difference
