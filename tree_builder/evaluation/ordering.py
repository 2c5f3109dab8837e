"""The order in which a frame's moves are tried, and the histories that teach it."""

import numpy as np

from tree_builder.evaluation.exchange import material_won, wins_at_least
from tree_builder.evaluation.exposure import checking_squares
from tree_builder.evaluation.searcher import NO_PLACEMENT, Frame, Searcher, placement
from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.bitboards import EMPTY, bit
from tree_builder.rules.board import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, piece_at
from tree_builder.rules.move_lists import list_captures, list_quiet_moves
from tree_builder.rules.moves import PASS, SQUARE_PAIRS, Move, from_square, promotion, to_square

# A quiet move's rank is its history, which lies between the two bands of captures.
TABLE_MOVE, GOOD_CAPTURE, KILLER, BAD_CAPTURE = 1_000_000, 400_000, 200_000, -400_000
HISTORY_LIMIT = 16_000
# Moves are listed in stages, since most frames are refuted before the later ones.
TABLE_LISTED, CAPTURES_LISTED, ALL_LISTED = range(3)
PLACE_BITS = 9


@inline
def _earlier_placements(searcher: Searcher, ply: int) -> tuple[int, int]:
    return searcher.frames[ply].placement, searcher.frames[ply - 1].placement if ply else NO_PLACEMENT


@inline
def start_moves(frame: Frame, table_move: Move) -> None:
    """`table_move` is tried first, unless it is the pass."""
    frame.table_move, frame.stage, frame.checks_only = table_move, TABLE_LISTED, False
    frame.moves[0], frame.ranks[0], frame.length = table_move, TABLE_MOVE, table_move != PASS


@kernel
def _add_captures(frame: Frame) -> None:
    board, length = frame.board, frame.length
    for index in range(length, list_captures(board, frame.moves, length)):
        move = int64(frame.moves[index])
        band = GOOD_CAPTURE if wins_at_least(board, move, int64(0)) else BAD_CAPTURE
        frame.moves[length] = move
        frame.ranks[length] = band + 8 * material_won(board, move) - piece_at(board, from_square(move))
        length += move != frame.table_move
    frame.length, frame.stage = length, CAPTURES_LISTED


@inline
def _keep_checks(frame: Frame, start: int, ranked: bool) -> None:
    """Drops the quiet moves from `start` on whose piece will not attack the king."""
    board, them, length = frame.board, 1 - frame.board.turn, start
    diagonal, straight = checking_squares(board, int64(BISHOP), them), checking_squares(board, int64(ROOK), them)
    squares = frame.checking_squares
    squares[PAWN], squares[KNIGHT] = checking_squares(board, int64(PAWN), them), checking_squares(board, KNIGHT, them)
    squares[BISHOP], squares[ROOK], squares[QUEEN], squares[KING] = diagonal, straight, diagonal | straight, EMPTY
    for index in range(start, frame.length):
        move, rank = int64(frame.moves[index]), frame.ranks[index]
        frame.moves[length], frame.ranks[length] = move, rank
        checks = squares[piece_at(board, from_square(move))] & bit(to_square(move)) != EMPTY
        length += checks | (ranked & (abs(rank) > KILLER))
    frame.length = length


@kernel
def _add_quiet_moves(searcher: Searcher, ply: int) -> None:
    frame = searcher.frames[ply]
    start = length = frame.length
    frame.length = list_quiet_moves(frame.board, frame.moves, start)
    if frame.checks_only:
        _keep_checks(frame, start, False)
    theirs, ours = _earlier_placements(searcher, ply)
    history, answers, sequels = searcher.history[frame.board.turn], searcher.sequels[theirs], searcher.sequels[ours]
    for index in range(start, frame.length):
        move = int64(frame.moves[index])
        placed = np.uint64(placement(frame.board, move))
        rank = history[move & (SQUARE_PAIRS - 1)] + answers[placed] + sequels[placed]
        frame.moves[length], frame.ranks[length] = move, KILLER if move == frame.killer else rank
        length += (move != frame.table_move) & (promotion(move) == 0)
    frame.length, frame.stage = length, ALL_LISTED


@kernel
def give_up_quiet_moves(frame: Frame, index: int) -> None:
    """From `index` on, the only quiet moves are checks."""
    if frame.stage == ALL_LISTED:
        _keep_checks(frame, index, True)
    frame.checks_only = True


@inline
def _bring_forward(frame: Frame, index: int) -> bool:
    """Swaps the best of the listed moves from `index` on into that place. False if there is none."""
    if index >= frame.length:
        return False
    moves, ranks, highest = frame.moves, frame.ranks, 2 * BAD_CAPTURE << PLACE_BITS
    for other in range(np.uint64(index), np.uint64(frame.length)):
        highest = max(highest, int64(ranks[other]) << PLACE_BITS | int64(other))
    best = highest & ((1 << PLACE_BITS) - 1)
    moves[index], moves[best] = moves[best], moves[index]
    ranks[index], ranks[best] = ranks[best], ranks[index]
    return True


@inline
def next_capture(frame: Frame, index: int) -> Move:
    """Puts the table's move or the next capture that loses nothing at `index`, and returns it; or else the pass."""
    if index == frame.length and frame.stage == TABLE_LISTED:
        _add_captures(frame)
    return int64(frame.moves[index]) if _bring_forward(frame, index) and frame.ranks[index] > 0 else PASS


@inline
def next_move(searcher: Searcher, ply: int, index: int) -> Move:
    """Puts the next move to try at `index`, and returns it; or the pass when none is left."""
    frame = searcher.frames[ply]
    if frame.stage != ALL_LISTED:
        if next_capture(frame, index) != PASS:
            return int64(frame.moves[index])
        _add_quiet_moves(searcher, ply)
    return int64(frame.moves[index]) if _bring_forward(frame, index) else PASS


@inline
def _nudge(history: np.ndarray, index: int, bonus: int) -> None:
    history[index] += bonus - history[index] * abs(bonus) // HISTORY_LIMIT


@kernel
def credit_cutoff(searcher: Searcher, ply: int, cutoff_index: int, depth: int) -> None:
    """Rewards the quiet move that refuted a frame, and charges the quiet moves that were tried before it."""
    frame = searcher.frames[ply]
    frame.killer = frame.moves[cutoff_index]
    theirs, ours = _earlier_placements(searcher, ply)
    reward = min(searcher.tuning.history_bonus * depth, searcher.tuning.largest_history_bonus)
    for index in range(cutoff_index + 1):
        move = int64(frame.moves[index])
        if not material_won(frame.board, move):
            bonus = reward if index == cutoff_index else -reward
            _nudge(searcher.history[frame.board.turn], move % SQUARE_PAIRS, bonus)
            _nudge(searcher.sequels[theirs], placement(frame.board, move), bonus)
            _nudge(searcher.sequels[ours], placement(frame.board, move), bonus)
