"""Describes each move by a few features, which the fitted model gives a weight each.

A move has one feature from each of FAMILIES, numbered through all families. Squares are seen from the mover's side.
Stored models rest on this numbering: to change it, raise MODEL_VERSION and keep reading the old one.

Some features stand for what the mover knows. It was told of our last move only if that captured, and it misses a check
more often when we had several to choose from.
"""

import math

import numpy as np

from opponent_models.deep_features import DEEP_SHAPES, SHORTFALLS
from opponent_models.last_move_features import (
    LAST_MOVE_FACTS,
    LAST_MOVE_SHAPES,
    MOVERS,
    describe_by_last_moves,
    note_last_moves,
)
from opponent_models.opening_features import OPENING_SHAPES, describe_by_opening, pieces_at_home
from tree_builder.evaluation.exchange import wins_at_least
from tree_builder.evaluation.exposure import checking_squares, open_checks
from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.bitboards import NO_SQUARE, Square, count, steps
from tree_builder.rules.board import (
    KING,
    NO_PIECE,
    PAWN,
    Board,
    Color,
    attackers,
    in_check,
    king_square,
    occupied,
    piece_at,
    piece_attacks,
)
from tree_builder.rules.last_moves import KINDS, last_move_kind
from tree_builder.rules.move_lists import Choices
from tree_builder.rules.moves import (
    PASS,
    Move,
    capture_square,
    captures_king,
    from_square,
    play,
    promotion,
    to_square,
)

# Band edges, in centipawns: ahead of the pass, and the best move's own score.
GAINS = np.array([-5000, -600, -250, -100, -40, -10, 10, 30, 60, 120, 250, 600, 5000])
LEADS = np.array([-600, -150, 150, 600])
PLACES, STAGES = 8, 4
SHAPES = {
    "shortfall, capture, lead": (len(SHORTFALLS) + 1, 2, len(LEADS) + 1),
    "gain, capture": (len(GAINS) + 1, 2),
    "place by score, stage": (PLACES, STAGES),
    "in check, still in check, mover, capture": (2, 2, MOVERS, 2),
    "mover, stage, lead": (MOVERS, STAGES, len(LEADS) + 1),
    "mover, target": (MOVERS, 64),
    "mover, origin": (MOVERS, 64),
    "origin and target in the opening": (64, 64),
    "mover, stage, direction": (MOVERS, STAGES, 3),
    "mover, length or promotion, capture": (MOVERS, 8, 2),
    "mover, victim, safe": (MOVERS, 7, 2),
    "mover, origin attacked, target attacked, target defended": (MOVERS, 3, 3, 2),
    "mover, menace, safe, capture": (MOVERS, 4, 2, 2),
    "mover, distance to their king, nearer": (MOVERS, 8, 2),
    "mover, best piece attacked": (MOVERS, 6),
    "checks open to them before, after": (4, 4),
    "shortfall, their kind": (len(SHORTFALLS) + 1, KINDS),
    "shortfall, our kind": (len(SHORTFALLS) + 1, KINDS),
    **LAST_MOVE_SHAPES,
    **DEEP_SHAPES,
    **OPENING_SHAPES,
}
FAMILIES = len(SHAPES)
GENERAL_FAMILIES = FAMILIES - len(OPENING_SHAPES)
DEEP_FAMILIES = slice(GENERAL_FAMILIES - len(DEEP_SHAPES), GENERAL_FAMILIES)
FIRST_LAST_MOVE_FAMILY = DEEP_FAMILIES.start - len(LAST_MOVE_SHAPES)
SILENT = -1  # within a family: it says nothing of the move, as most say nothing of the pass
_STARTS = np.cumsum([1, *(math.prod(shape) + 1 for shape in SHAPES.values())])
GENERAL_FEATURES, FEATURES = int(_STARTS[GENERAL_FAMILIES]) - 1, int(_STARTS[-1]) - 1
DEEP_STARTS = _STARTS[DEEP_FAMILIES]
FIRST_DEEP_FEATURE = int(DEEP_STARTS[0]) - 1


@inline
def _band(edges: np.ndarray, amount: int) -> int:
    band = 0
    for edge in edges:
        band += amount >= edge
    return band


@inline
def _stage(board: Board) -> int:
    """0 in the opening, while nearly all of the mover's pieces are at home, then 1 to 3 as the board empties."""
    if pieces_at_home(board) >= 12:
        return 0
    return 1 + (count(occupied(board)) < 24) + (count(occupied(board)) < 14)


@inline
def _peril(board: Board, square: Square, piece: int, enemy: Color) -> int:
    """0 if the enemy does not attack the square, 2 if it does with a lesser type than `piece`, and else 1."""
    hostile = attackers(board, square, occupied(board)) & board.colors[enemy]
    for lesser in range(piece):
        if hostile & board.pieces[lesser]:
            return 2
    return 1 if hostile else 0


@kernel
def _describe_action(board: Board, move: Move, after: Board, open_before: int, features: np.ndarray) -> None:
    """Fills the families that do not rest on scores, for a move that is no pass and takes no king."""
    us, them, origin, target = int64(board.turn), int64(after.turn), from_square(move), to_square(move)
    flip, piece, stage, king = 0 if us else 56, piece_at(board, origin), _stage(board), king_square(after, them)
    square = capture_square(board, move)
    captures, victim = square != NO_SQUARE, NO_PIECE if square == NO_SQUARE else piece_at(board, square)
    safe = wins_at_least(board, move, int64(0))
    reach = piece_attacks(piece_at(after, target), us, target, occupied(after))
    if in_check(after, them):
        menace = 2 + (steps(target, king) > 1)
    else:
        menace = 1 if reach & checking_squares(after, piece_at(after, target), them) else 0
    attacked = 0
    for prey in range(KING):
        attacked = prey + 1 if reach & after.pieces[prey] & after.colors[them] else attacked
    defended = bool(attackers(after, target, occupied(after)) & after.colors[us])

    features[5] = piece * 64 + (target ^ flip)
    features[6] = piece * 64 + (origin ^ flip)
    features[7] = SILENT if stage else (origin ^ flip) * 64 + (target ^ flip)
    features[8] = (piece * STAGES + stage) * 3 + 1 + np.sign((target ^ flip) // 8 - (origin ^ flip) // 8)
    features[9] = (piece * 8 + (2 + promotion(move) if promotion(move) else steps(origin, target))) * 2 + captures
    features[10] = (piece * 7 + victim) * 2 + safe
    perils = _peril(board, origin, piece, them) * 3 + _peril(after, target, piece, them)
    features[11] = (piece * 9 + perils) * 2 + defended
    features[12] = ((piece * 4 + menace) * 2 + safe) * 2 + captures
    features[13] = (piece * 8 + steps(target, king)) * 2 + (steps(target, king) < steps(origin, king))
    features[14] = piece * 6 + attacked
    features[15] = open_before * 4 + min(open_checks(after, us), 3)


@kernel
def describe_moves(boards: np.ndarray, choices: Choices, scores: np.ndarray) -> np.ndarray:
    """int32, (moves, FAMILIES). `scores` are the moves' quiescence scores. The DEEP_FAMILIES are left silent."""
    features, scratch = np.full((len(scores), FAMILIES), SILENT, np.int32), np.empty(1, boards.dtype)
    facts = np.empty(1, LAST_MOVE_FACTS)
    for index in range(len(boards)):
        board, start, end = boards[index], choices.offsets[index], choices.offsets[index + 1]
        best, stage, us = scores[start:end].max(), _stage(board), int64(board.turn)
        lead, checked, open_before = _band(LEADS, best), in_check(board, us), min(open_checks(board, us), 3)
        note_last_moves(board, scratch[0], facts[0])
        for choice in range(start, end):
            move, score, own = int64(choices.moves[choice]), scores[choice], features[choice]
            mover = NO_PIECE if move == PASS else piece_at(board, from_square(move))
            captures, place, exposed = capture_square(board, move) != NO_SQUARE, 0, checked
            for other in range(start, end):
                place += scores[other] > score
            if captures_king(board, move):
                own[10], exposed = (PAWN * 7 + KING) * 2, False
            elif move != PASS:
                scratch[0] = board
                play(scratch[0], move)
                _describe_action(board, move, scratch[0], open_before, own)
                exposed = in_check(scratch[0], us)
            shortfall = _band(SHORTFALLS, best - score)
            own[0] = (shortfall * 2 + captures) * (len(LEADS) + 1) + lead
            own[1] = _band(GAINS, score - scores[start]) * 2 + captures
            own[2] = min(place, PLACES - 1) * STAGES + stage
            own[3] = ((checked * 2 + exposed) * MOVERS + mover) * 2 + captures
            own[4] = (mover * STAGES + stage) * (len(LEADS) + 1) + lead
            own[16] = shortfall * KINDS + last_move_kind(int64(board.last_moves[1 - us]))
            own[17] = shortfall * KINDS + last_move_kind(int64(board.last_moves[us]))
            describe_by_last_moves(board, move, exposed, facts[0], own[FIRST_LAST_MOVE_FAMILY:])
            describe_by_opening(board, move, own[GENERAL_FAMILIES:])
            for family in range(FAMILIES):
                own[family] += _STARTS[family]
    return features
