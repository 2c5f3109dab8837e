"""Alpha-beta search of one known board. It takes any RBC position: a king may be attacked out of turn, or gone."""

import numpy as np

from tree_builder.evaluation.exchange import material_won
from tree_builder.evaluation.ordering import credit_cutoff, give_up_quiet_moves, next_move, start_moves
from tree_builder.evaluation.pruning import (
    are_quiet_moves_hopeless,
    is_improving,
    late_reduction,
    loses_too_much,
    pass_reduction,
    stands_above,
)
from tree_builder.evaluation.quiescence import quiesce
from tree_builder.evaluation.searcher import (
    FORCED_WIN,
    MAX_PLY,
    NO_PLACEMENT,
    UNBOUNDED,
    WIN,
    Searcher,
    descend,
    evaluate,
    set_root,
)
from tree_builder.evaluation.transpositions import EXACT, LOWER, UPPER, slot_of, store, stored_score
from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.bitboards import lowest
from tree_builder.rules.board import Board, attackers, has_king, king_square, occupied
from tree_builder.rules.move_lists import MAX_MOVES
from tree_builder.rules.moves import PASS, make_move, taken_move


@inline
def _repeats(searcher: Searcher, ply: int) -> bool:
    """A repetition ends no RBC game, but it gains nothing, and enough of them bring the draw by move limit."""
    key = searcher.frames[ply].key
    for earlier in range(ply - 1, -1, -1):
        if searcher.frames[earlier + 1].placement == NO_PLACEMENT:
            return False
        if searcher.frames[earlier].key == key:
            return True
    seen = False
    for index in range(searcher.past_count):
        seen |= searcher.past_keys[index] == key
    return seen


@kernel
def alpha_beta(searcher: Searcher, ply: int, depth: int, alpha: int, beta: int) -> int:
    """The score of a frame for its side to move; a bound on it if that lies outside (alpha, beta).

    Meaningless once the node limit is passed. It is one function because numba cannot cache mutual recursion.
    """
    frame = searcher.frames[ply]
    if ply and _repeats(searcher, ply):
        return 0
    depth += frame.in_check
    if depth <= 0 or ply >= MAX_PLY:
        return quiesce(searcher, ply, alpha, beta)
    searcher.nodes += 1
    on_best_line = beta - alpha > 1

    slot = slot_of(searcher, ply)
    known = slot.key == frame.key
    table_move = int64(slot.move if known else PASS)
    frame.static_score = -UNBOUNDED if frame.in_check else slot.static_score if known else evaluate(searcher, ply)
    estimate = frame.static_score
    if known:
        score = stored_score(slot, ply)
        if not on_best_line and slot.depth >= depth and slot.bound & (LOWER if score >= beta else UPPER):
            return score
        if slot.bound & (LOWER if score > estimate else UPPER):
            estimate = score

    if not on_best_line and not frame.in_check:
        if stands_above(searcher.tuning, estimate, beta, depth, is_improving(searcher, ply)):
            return estimate
        reduction = pass_reduction(searcher, ply, depth, estimate - beta)
        if reduction and descend(searcher, ply, int64(PASS)):
            score = -alpha_beta(searcher, ply + 1, depth - reduction, -beta, 1 - beta)
            if score >= beta:
                return score if score < FORCED_WIN else beta
    depth -= ply > 0 and depth >= searcher.tuning.unguided_depth and table_move == PASS

    start_moves(frame, table_move)
    best, best_move, bound = -UNBOUNDED, PASS, UPPER
    for index in range(MAX_MOVES):
        may_skip = ply > 0 and best > -FORCED_WIN
        if may_skip and not frame.checks_only and are_quiet_moves_hopeless(searcher, ply, index, depth, alpha):
            give_up_quiet_moves(frame, index)
        move = next_move(searcher, ply, index)
        if move == PASS:
            break
        if (may_skip and loses_too_much(searcher.tuning, frame, index, depth)) or not descend(searcher, ply, move):
            continue

        score = UNBOUNDED
        if best > -UNBOUNDED:
            reduction = late_reduction(searcher, ply, index, depth, on_best_line)
            score = -alpha_beta(searcher, ply + 1, depth - 1 - reduction, -alpha - 1, -alpha)
            if score > alpha and reduction:
                score = -alpha_beta(searcher, ply + 1, depth - 1, -alpha - 1, -alpha)
        if score == UNBOUNDED or alpha < score < beta:
            score = -alpha_beta(searcher, ply + 1, depth - 1, -beta, -alpha)
        if searcher.nodes > searcher.node_limit:
            return 0

        best = max(best, score)
        if score > alpha:
            alpha, best_move, bound = score, move, EXACT
            if not ply:
                searcher.best_move = move
        if score >= beta:
            bound = LOWER
            if not material_won(frame.board, move):
                credit_cutoff(searcher, ply, index, depth)
            break

    if best == -UNBOUNDED:
        # Every move loses the king. Out of check the mover passes, so there is no stalemate.
        return ply + 1 - WIN if frame.in_check else frame.static_score
    # Nor is there zugzwang, so a mate must also work against a pass.
    if best <= -FORCED_WIN and best < beta and descend(searcher, ply, int64(PASS)):
        best = max(best, -alpha_beta(searcher, ply + 1, depth - 1, -beta, -alpha))
        if searcher.nodes > searcher.node_limit:
            return 0
        bound = LOWER if best >= beta else EXACT if best > alpha else bound
    store(searcher, ply, depth, best, int64(bound), int64(best_move))
    return best


@kernel
def search_board(searcher: Searcher, board: Board, depth: int, nodes: int) -> int:
    """Centipawns for the side to move, from the deepest search up to `depth` that about `nodes` allow.

    Depth 0 is the quiescence search alone. A search of depth 1 or more leaves its move in `searcher.best_move`.
    """
    searcher.best_move, searcher.node_limit = PASS, searcher.nodes + nodes
    if not has_king(board, board.turn):
        return -UNBOUNDED
    if not has_king(board, 1 - board.turn):
        return UNBOUNDED
    their_king = king_square(board, 1 - board.turn)
    regicides = attackers(board, their_king, occupied(board)) & board.colors[board.turn]
    if regicides:
        searcher.best_move = taken_move(board, make_move(lowest(regicides), their_king))
        return WIN

    set_root(searcher, board)
    root, widest = int64(0), int64(UNBOUNDED)
    score = quiesce(searcher, root, -widest, widest)
    for iteration in range(1, depth + 1):
        window = searcher.tuning.aspiration_window if iteration >= searcher.tuning.aspiration_depth else 2 * widest
        alpha, beta = max(score - window, -widest), min(score + window, widest)
        while True:
            found = alpha_beta(searcher, root, iteration, alpha, beta)
            if searcher.nodes > searcher.node_limit:
                return score
            if alpha < found < beta:
                break
            window *= 2
            alpha, beta = (
                (max(found - window, -widest), beta) if found <= alpha else (alpha, min(found + window, widest))
            )
        score = found
        if 0 < searcher.patience <= searcher.nodes - (searcher.node_limit - nodes):
            break
    return score


@kernel
def search_boards(search_memory: np.ndarray, boards: np.ndarray, depths: np.ndarray, nodes: int) -> np.ndarray:
    """The scores of the first boards, each at its own depth: of as many as are finished within `nodes` in all."""
    searcher, scores = search_memory[0], np.empty(len(boards), np.int64)
    limit = searcher.nodes + nodes
    for index in range(len(boards)):
        scores[index] = search_board(searcher, boards[index], depths[index], limit - searcher.nodes)
        if searcher.nodes > searcher.node_limit:
            return scores[:index]
    return scores
