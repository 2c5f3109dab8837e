"""Plays out captures and checks, so that the network is asked only about quiet boards."""

from tree_builder.evaluation.exchange import material_won
from tree_builder.evaluation.ordering import ALL_LISTED, next_capture, next_move, start_moves
from tree_builder.evaluation.searcher import FORCED_WIN, MAX_PLY, WIN, Searcher, descend, evaluate
from tree_builder.kernels import int64, kernel
from tree_builder.rules.move_lists import MAX_MOVES
from tree_builder.rules.moves import PASS


@kernel
def quiesce(searcher: Searcher, ply: int, alpha: int, beta: int) -> int:
    """The score of a frame for its side to move; a bound on it if that lies outside (alpha, beta).

    Past the node limit every frame stands as it is: with many queens the captures have no end in sight.
    A frame that seems lost by force still tries its other moves, so that no mate is made up.
    """
    frame = searcher.frames[ply]
    searcher.nodes += 1
    if ply >= MAX_PLY or searcher.nodes > searcher.node_limit:
        return evaluate(searcher, ply)
    if frame.in_check:
        best = standing = ply + 1 - WIN
    else:
        best = standing = evaluate(searcher, ply)
        if best >= beta:
            return best

    start_moves(frame, int64(PASS))
    for index in range(MAX_MOVES):
        if best > -FORCED_WIN and frame.stage == ALL_LISTED:
            break
        move = next_capture(frame, index) if best > -FORCED_WIN else next_move(searcher, ply, index)
        if move == PASS:
            break
        hope = standing + 2 * material_won(frame.board, move) + searcher.tuning.delta_margin
        if not frame.in_check and hope <= alpha:
            best = max(best, hope)
        elif descend(searcher, ply, move):
            best = max(best, -quiesce(searcher, ply + 1, -beta, -max(alpha, best)))
            if best >= beta or (searcher.nodes > searcher.node_limit and best > -FORCED_WIN):
                break
    return best
