"""The features of a move that rest on the last two moves: the other side's, which it may have missed, and its own."""

import numpy as np

from tree_builder.evaluation.exposure import open_checks
from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.bitboards import EMPTY, PAWN_ATTACKS, bit, steps
from tree_builder.rules.board import NO_PIECE, PAWN, Board, in_check, occupied, piece_at, piece_attacks, toggle
from tree_builder.rules.last_moves import KINDS, QUIET, last_move_kind
from tree_builder.rules.moves import PASS, Move, from_square, to_square

MOVERS = NO_PIECE + 1  # a mover is a piece type, or NO_PIECE for the pass
MOST_CHECKS = 5
LAST_MOVE_SHAPES = {
    "their kind, checking piece, still in check": (KINDS, MOVERS, 2),
    "their kind, checks that were open to them, still in check": (KINDS, MOST_CHECKS + 1, 2),
    "their kind, our kind, a pawn bears on the square they left (the pass only)": (KINDS, KINDS, 2),
    "their kind, lands where they arrived, victim": (KINDS, 2, MOVERS),
    "their kind, their mover (only when landing where they left)": (KINDS, MOVERS),
    "their kind, their mover attacks origin, and target, mover": (KINDS, 2, 2, MOVERS),
    "our kind, same piece again, mover, capture": (KINDS, 2, MOVERS, 2),
    "distance from our last target, lands where we left": (8, 2),
}
LAST_MOVE_FACTS = np.dtype(
    [
        ("theirs", np.int64),  # the last moves
        ("ours", np.int64),
        ("their_mover", np.int64),
        ("their_reach", np.uint64),  # what that piece attacks
        ("checks_before", np.int64),  # open to them before their move, if it gave check; else -1
    ]
)


@kernel
def note_last_moves(board: Board, scratch: Board, facts: np.void) -> None:
    """Fills a LAST_MOVE_FACTS record with what all moves of a board share."""
    us, them = int64(board.turn), 1 - board.turn
    theirs, mover, reach = int64(board.last_moves[them]), int64(NO_PIECE), EMPTY
    if last_move_kind(theirs) >= QUIET and board.colors[them] & bit(to_square(theirs)):
        mover = piece_at(board, to_square(theirs))
        reach = piece_attacks(mover, them, to_square(theirs), occupied(board))
    facts["theirs"], facts["ours"], facts["their_mover"], facts["their_reach"] = (
        theirs,
        board.last_moves[us],
        mover,
        reach,
    )
    facts["checks_before"] = -1
    if in_check(board, us):
        # One sense covers one likely check, and seldom several.
        scratch["pieces"][:], scratch["colors"][:] = board.pieces, board.colors
        if mover != NO_PIECE:
            toggle(scratch, them, mover, bit(from_square(theirs)) | bit(to_square(theirs)))
        facts["checks_before"] = min(open_checks(scratch, us), MOST_CHECKS)


@inline
def describe_by_last_moves(board: Board, move: Move, exposed: bool, facts: np.void, features: np.ndarray) -> None:
    """Fills those of LAST_MOVE_SHAPES that apply. `exposed` is whether the move leaves the king attacked."""
    theirs, ours, their_mover, reach = facts["theirs"], facts["ours"], facts["their_mover"], facts["their_reach"]
    kind, us = last_move_kind(theirs), int64(board.turn)
    if facts["checks_before"] >= 0:
        features[0] = (kind * MOVERS + their_mover) * 2 + exposed
        features[1] = (kind * (MOST_CHECKS + 1) + facts["checks_before"]) * 2 + exposed
    if move == PASS:
        # A pawn's capture of a piece that has left is a pass.
        pawns = PAWN_ATTACKS[1 - us, from_square(theirs)] & board.pieces[PAWN] & board.colors[us]
        features[2] = (kind * KINDS + last_move_kind(ours)) * 2 + (kind >= QUIET and pawns != 0)
        return

    origin, target = from_square(move), to_square(move)
    mover, victim = piece_at(board, origin), piece_at(board, target)
    features[3] = (kind * 2 + (kind >= QUIET and target == to_square(theirs))) * MOVERS + victim
    if kind >= QUIET and target == from_square(theirs):
        features[4] = kind * MOVERS + their_mover
    features[5] = ((kind * 2 + (reach & bit(origin) != 0)) * 2 + (reach & bit(target) != 0)) * MOVERS + mover
    if last_move_kind(ours) >= QUIET:
        again = origin == to_square(ours)
        features[6] = ((last_move_kind(ours) * 2 + again) * MOVERS + mover) * 2 + (victim != NO_PIECE)
        features[7] = steps(origin, to_square(ours)) * 2 + (target == from_square(ours))
