"""Which boards and moves the search skips or searches less deeply. Margins are in centipawns."""

import numpy as np

from tree_builder.evaluation.exchange import wins_at_least
from tree_builder.evaluation.ordering import KILLER
from tree_builder.evaluation.searcher import FORCED_WIN, MAX_PLY, NO_PLACEMENT, Frame, Searcher
from tree_builder.kernels import inline, int64
from tree_builder.rules.board import KING, PAWN

STANDING_DEPTH, STANDING_MARGIN = 7, 65
PASS_DEPTH, PASS_REDUCTION, PASS_SURPLUS_PER_PLY = 2, 3, 160
FUTILITY_DEPTH, FUTILITY_BASE, FUTILITY_MARGIN = 6, 70, 70
LATE_MOVES_BASE = 4
EXCHANGE_DEPTH, QUIET_LOSS_PER_DEPTH, CAPTURE_LOSS_PER_DEPTH = 7, 50, 100
HISTORY_PER_PLY = 9_000
UNGUIDED_DEPTH = 4  # from here on, a board with no move in the table is searched a ply less

_LOGS = np.log(np.maximum(np.arange(MAX_PLY), 1))
_REDUCTIONS = (0.8 + np.outer(_LOGS, _LOGS) / 2.3).astype(np.int8)  # (depth, moves tried)


@inline
def is_improving(searcher: Searcher, ply: int) -> bool:
    return ply >= 2 and searcher.frames[ply].static_score > searcher.frames[ply - 2].static_score


@inline
def stands_above(score: int, beta: int, depth: int, improving: bool) -> bool:
    """Whether the mover is so far ahead that no search is needed."""
    return depth <= STANDING_DEPTH and abs(beta) < FORCED_WIN and score - STANDING_MARGIN * (depth - improving) >= beta


@inline
def pass_reduction(searcher: Searcher, ply: int, depth: int, surplus: int) -> int:
    """How much less deeply to try a pass before any move, or 0 not to try it."""
    frame = searcher.frames[ply]
    officers = frame.board.colors[frame.board.turn] & ~(frame.board.pieces[PAWN] | frame.board.pieces[KING])
    if depth < PASS_DEPTH or surplus < 0 or frame.placement == NO_PLACEMENT or not officers:
        return 0
    return PASS_REDUCTION + depth // 3 + min(surplus // PASS_SURPLUS_PER_PLY, 3)


@inline
def are_quiet_moves_hopeless(searcher: Searcher, ply: int, index: int, depth: int, alpha: int) -> bool:
    """Whether it is too late in the order for them, or the board too far below alpha."""
    frame = searcher.frames[ply]
    late = index >= LATE_MOVES_BASE + depth * depth // (2 - is_improving(searcher, ply))
    futile = depth <= FUTILITY_DEPTH and frame.static_score + FUTILITY_BASE + FUTILITY_MARGIN * depth <= alpha
    return (late or futile) and not frame.in_check


@inline
def loses_too_much(frame: Frame, index: int, depth: int) -> bool:
    """Whether the exchange that a move starts costs more than a search of that depth could win back."""
    move, rank = int64(frame.moves[index]), frame.ranks[index]
    if depth > EXCHANGE_DEPTH or rank > KILLER:
        return False
    if rank < -KILLER:
        return not wins_at_least(frame.board, move, -CAPTURE_LOSS_PER_DEPTH * depth)
    return not frame.in_check and not wins_at_least(frame.board, move, -QUIET_LOSS_PER_DEPTH * depth)


@inline
def late_reduction(searcher: Searcher, ply: int, index: int, depth: int, on_best_line: bool) -> int:
    """How much less deeply to search a move at first. It has been played into the next frame."""
    rank = searcher.frames[ply].ranks[index]
    if depth < 3 or index < 1 + on_best_line or rank > KILLER:
        return 0
    reduction = _REDUCTIONS[min(depth, MAX_PLY - 1), min(index + 1, MAX_PLY - 1)] + (not is_improving(searcher, ply))
    reduction -= int64(on_best_line) + searcher.frames[ply + 1].in_check
    reduction -= 1 if abs(rank) >= KILLER else int(rank / HISTORY_PER_PLY)
    return min(max(reduction, 0), depth - 2)
