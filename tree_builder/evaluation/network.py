"""The evaluation network: 768 inputs, one hidden layer per point of view, and an output per phase of the game.

Each side sees the board from its own first rank, mirrored so that its king is on files a to d. Its hidden sums,
the accumulator, are clipped to [0, 1] and squared; the mover's and the other side's then meet the output weights.
"""

from typing import Any, TypeAlias

import numpy as np

from tree_builder.evaluation.vectors import clipped_square_dot, exchange_rows
from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.bitboards import EMPTY, Mask, Square, bit, count, lowest, without_lowest
from tree_builder.rules.board import KING, Board, Color, king_square, occupied, piece_at

Network: TypeAlias = Any  # one record of NETWORK

FEATURES = 768
HIDDEN = 512
PHASES = 8
HIDDEN_UNIT = 255  # 1.0 in the accumulator
OUTPUT_UNIT = 64  # 1.0 in the output weights, which stay below 2.0 so that their products fit 16 bits
CENTIPAWNS_PER_OUTPUT = 300
SCORE_LIMIT = 10_000

NETWORK = np.dtype(
    [
        ("hidden_weights", np.int16, (FEATURES, HIDDEN)),
        ("hidden_bias", np.int16, (HIDDEN,)),
        ("output_weights", np.int16, (PHASES, 2, HIDDEN)),  # the mover's half first
        ("output_bias", np.int64, (PHASES,)),  # in units of 1 / (HIDDEN_UNIT * OUTPUT_UNIT)
    ]
)


@inline
def orientation(board: Board, viewer: Color) -> int:
    """What to XOR a square with to see it as `viewer` does."""
    return (0 if viewer else 56) ^ (7 if king_square(board, viewer) & 4 else 0)


@inline
def feature(is_foreign: int, piece: int, seen_square: Square) -> int:
    return 384 * is_foreign + 64 * piece + seen_square


@inline
def phase(board: Board) -> int:
    return min((count(occupied(board)) - 1) // 4, PHASES - 1)


@inline
def _row(network: Network, board: Board, square: Square, viewer: Color, flip: int) -> np.ndarray:
    """The weights of the piece on a square."""
    is_foreign = int64(board.colors[viewer] & bit(square) == EMPTY)
    return network.hidden_weights[feature(is_foreign, piece_at(board, square), square ^ flip)]


@inline
def _add_pieces(network: Network, board: Board, squares: Mask, viewer: Color, sign: int, sums: np.ndarray) -> None:
    while squares:
        weights = _row(network, board, lowest(squares), viewer, orientation(board, viewer))
        for unit in range(HIDDEN):
            sums[unit] += weights[unit] if sign > 0 else -weights[unit]
        squares = without_lowest(squares)


@kernel
def refresh(network: Network, board: Board, viewer: Color, sums: np.ndarray) -> None:
    """Computes one side's accumulator from nothing."""
    for unit in range(HIDDEN):
        sums[unit] = network.hidden_bias[unit]
    _add_pieces(network, board, occupied(board), viewer, int64(1), sums)


@inline
def update(network: Network, before: Board, after: Board, old_sums: np.ndarray, new_sums: np.ndarray) -> None:
    """Derives the accumulators of `after`, shaped (colour, HIDDEN), from those of any other board."""
    changed = before.colors[0] ^ after.colors[0]
    for piece in range(6):
        changed |= before.pieces[piece] ^ after.pieces[piece]
    # One piece lifted and one put down go in the same pass as the copy. The king stands in if nothing has changed.
    stand_in = EMPTY if changed else after.pieces[KING]
    lifted, placed = changed & occupied(before) | stand_in, changed & occupied(after) | stand_in
    for viewer in range(2):
        flip, old, new = orientation(after, viewer), old_sums[viewer], new_sums[viewer]
        if flip != orientation(before, viewer) or not lifted or not placed:
            refresh(network, after, viewer, new)
            continue
        lost = _row(network, before, lowest(lifted), viewer, flip)
        gained = _row(network, after, lowest(placed), viewer, flip)
        exchange_rows(new, old, lost, gained, HIDDEN)
        _add_pieces(network, before, without_lowest(lifted), viewer, int64(-1), new)
        _add_pieces(network, after, without_lowest(placed), viewer, int64(1), new)


@inline
def network_score(network: Network, board: Board, sums: np.ndarray) -> int:
    """Centipawns for the side to move, given the board's accumulators."""
    weights = network.output_weights[phase(board)]
    total = clipped_square_dot(sums[board.turn], weights[0], HIDDEN_UNIT, HIDDEN)
    total += clipped_square_dot(sums[1 - board.turn], weights[1], HIDDEN_UNIT, HIDDEN)
    output = total // HIDDEN_UNIT + network.output_bias[phase(board)]
    return min(max(output * CENTIPAWNS_PER_OUTPUT // (HIDDEN_UNIT * OUTPUT_UNIT), -SCORE_LIMIT), SCORE_LIMIT)
