"""A shallow search on hand-set piece and square values, and what else a sparring bot asks about a move."""

import numpy as np

from tree_builder.evaluation.exchange import material_won, wins_at_least
from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.bitboards import KING_ATTACKS, NO_SQUARE, bit
from tree_builder.rules.board import KING, PAWN, WHITE, Board, in_check, king_square, occupied, piece_at, piece_attacks
from tree_builder.rules.move_lists import MAX_MOVES, list_captures, list_moves
from tree_builder.rules.moves import (
    MOVE,
    PASS,
    Move,
    capture_square,
    captures_king,
    from_square,
    play,
    taken_move,
    to_square,
)

KING_VALUE = 4000
# Taken off a king capture for each ply that it lies ahead, since a hidden board may spoil it.
DOUBT_PER_PLY = 400
DEEPEST_PLY = 6

OUTCOME = np.dtype(
    [
        ("score", np.float64),  # the centipawns that the mover gains
        ("loses_king", np.float64),  # each of the flags is 0 or 1, so that its mean is a probability
        ("captures", np.float64),
        ("hidden_check", np.float64),  # a check that captures nothing and that a sense on the king would miss
        ("prepares_check", np.float64),  # the piece could give such a check with its next move
        ("contact", np.float64),  # how many captures the opponent has afterwards
        ("mobility", np.float64),  # how many moves the mover has afterwards
    ],
    align=True,
)


def _square_values() -> np.ndarray:
    """(piece, square) for White: pieces like the centre, pawns the far rank, and the king a corner at home."""
    ranks, files = np.divmod(np.arange(64), 8)
    central_file, central_rank = np.minimum(files, 7 - files), np.minimum(ranks, 7 - ranks)
    centre = central_file + central_rank
    pawn = ranks * ranks + 3 * central_file * np.minimum(ranks, 3)
    return np.array([pawn, 8 * centre, 5 * centre, 3 * central_file, centre, -15 * ranks - 8 * central_file])


SQUARE_VALUES = _square_values()


@inline
def _gain(board: Board, move: Move) -> int:
    if move == PASS:
        return 0
    values, flip = SQUARE_VALUES[piece_at(board, from_square(move))], 0 if board.turn == WHITE else 56
    return material_won(board, move) + values[to_square(move) ^ flip] - values[from_square(move) ^ flip]


@inline
def _bring_forward(board: Board, moves: np.ndarray, index: int, length: int) -> Move:
    """Swaps the greediest of the moves that remain into place `index`."""
    greediest, most = index, -1
    for other in range(index, length):
        material = material_won(board, int64(moves[other]))
        if material > most:
            greediest, most = other, material
        if not most and index:
            break
    moves[index], moves[greediest] = moves[greediest], moves[index]
    return int64(moves[index])


@kernel
def _best_gain(line: np.ndarray, move_lists: np.ndarray, ply: int, depth: int, alpha: int, beta: int) -> int:
    """What the side to move on `line[ply]` can gain in `depth` plies and the captures that follow."""
    board, moves = line[ply], move_lists[ply]
    if in_check(board, 1 - board.turn):
        return KING_VALUE - DOUBT_PER_PLY * (ply - 1)
    if ply == DEEPEST_PLY:
        return 0
    checked = in_check(board, int64(board.turn))
    best = -KING_VALUE if checked else 0
    every_move = checked or ply <= depth
    length = list_moves(board, moves, int64(0)) if every_move else list_captures(board, moves, int64(0))
    for index in range(length):
        if best >= beta:
            break
        move = _bring_forward(board, moves, index, length)
        if every_move or wins_at_least(board, move, int64(0)):
            gain, line[ply + 1] = _gain(board, move), board
            play(line[ply + 1], move)
            best = max(best, gain - _best_gain(line, move_lists, ply + 1, depth, gain - beta, gain - max(alpha, best)))
    return best


@inline
def _note_checks(outcome: Board, after: Board, move: Move) -> None:
    them, square = int64(after.turn), to_square(move)
    king, piece, blockers = king_square(after, them), piece_at(after, square), occupied(after)
    if in_check(after, them):
        outcome.hidden_check = not bit(square) & KING_ATTACKS[king]
    elif piece != PAWN and piece != KING:
        posts = piece_attacks(piece, them, king, blockers) & ~KING_ATTACKS[king] & ~blockers
        outcome.prepares_check = bool(piece_attacks(piece, them, square, blockers) & posts)


@kernel
def appraise(boards: np.ndarray, requests: np.ndarray, depth: int) -> np.ndarray:
    """(boards, requests) of OUTCOME, from a search of `depth` plies after the move."""
    outcomes = np.zeros((len(boards), len(requests)), OUTCOME)
    line, move_lists = np.empty(DEEPEST_PLY + 1, boards.dtype), np.empty((DEEPEST_PLY + 1, MAX_MOVES), MOVE)
    widest = int64(4 * KING_VALUE)
    for row in range(len(boards)):
        board, after = boards[row], line[1]
        for column in range(len(requests)):
            outcome, move = outcomes[row, column], taken_move(board, int64(requests[column]))
            if captures_king(board, move):
                outcome.score = KING_VALUE
                continue
            line[1] = board
            play(after, move)
            outcome.score = _gain(board, move) - _best_gain(line, move_lists, int64(1), depth, -widest, widest)
            outcome.loses_king = in_check(after, int64(board.turn))
            outcome.captures = capture_square(board, move) != NO_SQUARE
            if move != PASS and not outcome.captures:
                _note_checks(outcome, after, move)
            outcome.contact = list_captures(after, move_lists[0], int64(0))
            play(after, int64(PASS))
            outcome.mobility = list_moves(after, move_lists[0], int64(0))
    return outcomes
