"""Lists the moves that can be taken on a board, and those that can be requested."""

from typing import NamedTuple

import numpy as np

from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.bitboards import (
    BACK_RANKS,
    EMPTY,
    NO_SQUARE,
    PAWN_ATTACKS,
    Mask,
    Square,
    bit,
    lowest,
    without_lowest,
)
from tree_builder.rules.board import KING, KNIGHT, PAWN, QUEEN, Board, king_square, occupied, piece_attacks
from tree_builder.rules.moves import MOVE, PASS, castling_path, forward, make_move, promoting

# Fifteen queens and a king on an open board stay below this.
MAX_MOVES = 448


class Choices(NamedTuple):
    """The moves that can be taken on each of many boards. The first of every board is the pass."""

    moves: np.ndarray  # int16, the boards' lists end to end
    offsets: np.ndarray  # int64, (boards + 1,): board i owns moves[offsets[i]:offsets[i + 1]]


@inline
def _add_pawn_moves(origin: Square, targets: Mask, moves: np.ndarray, length: int) -> int:
    while targets:
        move = make_move(origin, lowest(targets))
        if targets & BACK_RANKS:
            for piece in range(QUEEN, PAWN, -1):
                moves[length] = promoting(move, piece)
                length += 1
        else:
            moves[length] = move
            length += 1
        targets = without_lowest(targets)
    return length


@kernel
def _add_moves(board: Board, blockers: Mask, prey: Mask, landings: Mask, moves: np.ndarray, length: int) -> int:
    """Appends the mover's moves. Pawns capture on `prey`; every other move ends on one of `landings`."""
    us = int64(board.turn)
    ours, step = board.colors[us], forward(us)
    pawns = board.pieces[PAWN] & ours
    while pawns:
        origin = lowest(pawns)
        pushes = bit(origin + step) & ~blockers
        if pushes and bit(origin - step) & BACK_RANKS:
            pushes |= bit(origin + 2 * step) & ~blockers
        # A push that promotes changes the material, so it is listed even when only captures are wanted.
        targets = (pushes & (landings | BACK_RANKS)) | (PAWN_ATTACKS[us, origin] & prey)
        length = _add_pawn_moves(origin, targets, moves, length)
        pawns = without_lowest(pawns)

    for piece in range(KNIGHT, KING + 1):
        movers = board.pieces[piece] & ours
        while movers:
            origin = lowest(movers)
            targets = piece_attacks(piece, us, origin, blockers) & landings
            while targets:
                moves[length] = make_move(origin, lowest(targets))
                length += 1
                targets = without_lowest(targets)
            movers = without_lowest(movers)

    for side in range(2):
        if board.castling >> (2 * us + side) & 1:
            king = king_square(board, us)
            target = king + 2 - 4 * side
            if bit(target) & landings and not castling_path(king, target) & blockers:
                moves[length] = make_move(king, target)
                length += 1
    return length


@inline
def _pawn_prey(board: Board) -> Mask:
    return board.colors[1 - board.turn] | (EMPTY if board.en_passant == NO_SQUARE else bit(board.en_passant))


@inline
def list_moves(board: Board, moves: np.ndarray, start: int) -> int:
    """Writes every move that can be taken, except the pass, from `moves[start]` on; returns where they end."""
    return _add_moves(board, occupied(board), _pawn_prey(board), ~board.colors[board.turn], moves, int64(start))


@inline
def list_captures(board: Board, moves: np.ndarray, start: int) -> int:
    """As `list_moves`, for the captures and promotions."""
    return _add_moves(board, occupied(board), _pawn_prey(board), board.colors[1 - board.turn], moves, int64(start))


@inline
def list_quiet_moves(board: Board, moves: np.ndarray, start: int) -> int:
    """As `list_moves`, for those that capture nothing."""
    return _add_moves(board, occupied(board), EMPTY, ~occupied(board), moves, int64(start))


@kernel
def requested_moves(board: Board) -> np.ndarray:
    """The pass, then every move that the side to move may request. They depend on its own pieces alone."""
    moves = np.full(MAX_MOVES, PASS, MOVE)
    ours = board.colors[board.turn]
    return moves[: _add_moves(board, ours, ~ours, ~ours, moves, int64(1))]


@kernel
def list_choices(boards: np.ndarray) -> Choices:
    moves = np.empty(48 * len(boards) + MAX_MOVES, MOVE)
    offsets = np.zeros(len(boards) + 1, np.int64)
    for index in range(len(boards)):
        start = offsets[index]
        if start + MAX_MOVES > len(moves):
            moves = np.concatenate((moves, moves))
        moves[start] = PASS
        offsets[index + 1] = list_moves(boards[index], moves, start + 1)
    return Choices(moves[: offsets[-1]], offsets)
