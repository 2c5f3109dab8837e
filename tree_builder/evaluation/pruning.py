"""Which boards and moves the search skips or searches less deeply."""

from tree_builder.evaluation.exchange import wins_at_least
from tree_builder.evaluation.ordering import KILLER
from tree_builder.evaluation.searcher import FORCED_WIN, MAX_PLY, NO_PLACEMENT, Frame, Searcher
from tree_builder.kernels import inline, int64
from tree_builder.rules.board import KING, PAWN
from tree_builder.tuning import Record


@inline
def is_improving(searcher: Searcher, ply: int) -> bool:
    return ply >= 2 and searcher.frames[ply].static_score > searcher.frames[ply - 2].static_score


@inline
def stands_above(tuning: Record, score: int, beta: int, depth: int, improving: bool) -> bool:
    """Whether the mover is so far ahead that no search is needed."""
    margin = tuning.reverse_futility_margin * (depth - improving)
    return depth <= tuning.reverse_futility_depth and abs(beta) < FORCED_WIN and score - margin >= beta


@inline
def pass_reduction(searcher: Searcher, ply: int, depth: int, surplus: int) -> int:
    """How much less deeply to try a pass before any move, or 0 not to try it."""
    frame, tuning = searcher.frames[ply], searcher.tuning
    officers = frame.board.colors[frame.board.turn] & ~(frame.board.pieces[PAWN] | frame.board.pieces[KING])
    if depth < tuning.null_move_depth or surplus < 0 or frame.placement == NO_PLACEMENT or not officers:
        return 0
    for_lead = min(surplus // tuning.null_move_margin, tuning.null_move_most_margins)
    return tuning.null_move_reduction + depth // tuning.null_move_depth_divisor + for_lead


@inline
def are_quiet_moves_hopeless(searcher: Searcher, ply: int, index: int, depth: int, alpha: int) -> bool:
    """Whether it is too late in the order for them, or the board too far below alpha."""
    frame, tuning = searcher.frames[ply], searcher.tuning
    late = index >= tuning.late_moves_base + depth * depth // (2 - is_improving(searcher, ply))
    margin = tuning.futility_base + tuning.futility_margin * depth
    futile = depth <= tuning.futility_depth and frame.static_score + margin <= alpha
    return (late or futile) and not frame.in_check


@inline
def loses_too_much(tuning: Record, frame: Frame, index: int, depth: int) -> bool:
    """Whether the exchange that a move starts costs more than a search of that depth could win back."""
    move, rank = int64(frame.moves[index]), frame.ranks[index]
    if depth > tuning.exchange_depth or rank > KILLER:
        return False
    if rank < -KILLER:
        return not wins_at_least(frame.board, move, -tuning.capture_exchange_margin * depth)
    return not frame.in_check and not wins_at_least(frame.board, move, -tuning.quiet_exchange_margin * depth)


@inline
def late_reduction(searcher: Searcher, ply: int, index: int, depth: int, on_best_line: bool) -> int:
    """How much less deeply to search a move at first. It has been played into the next frame."""
    rank = searcher.frames[ply].ranks[index]
    if depth < searcher.tuning.reduction_depth or index < 1 + on_best_line or rank > KILLER:
        return 0
    reduction = int64(searcher.reductions[min(depth, MAX_PLY - 1), min(index + 1, MAX_PLY - 1)])
    reduction += not is_improving(searcher, ply)
    reduction -= int64(on_best_line) + searcher.frames[ply + 1].in_check
    reduction -= 1 if abs(rank) >= KILLER else int(rank / searcher.tuning.history_per_ply)
    return min(max(reduction, 0), depth - 2)
