"""Scores of the moves on a board, and scores as values: a chance of winning in [0, 1]."""

import numpy as np

from tree_builder.evaluation.quiescence import quiesce
from tree_builder.evaluation.searcher import FORCED_WIN, UNBOUNDED, WIN, Searcher, descend, set_root
from tree_builder.evaluation.tuning import SEARCH_TUNING
from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.move_lists import Choices
from tree_builder.rules.moves import Move, captures_king

# Material alone is never a certain win while the board is hidden, and a forced capture is worth less the further
# off it is. The curve keeps a slope everywhere, so that a won game still has a direction.
MATERIAL_CEILING, LOSS_PER_PLY = SEARCH_TUNING.material_ceiling, SEARCH_TUNING.loss_per_ply
# How far the slowest forced win stays above that ceiling.
FORCED_MARGIN = 0.01


@inline
def on_curve(score: int, scale: float, ceiling: float, loss_per_ply: float) -> float:
    """The value of a score, for the same side. At `scale` centipawns it has come 71% of the way to its ceiling."""
    if abs(score) >= FORCED_WIN:
        lead = max(1.0 - loss_per_ply * (UNBOUNDED - abs(score)), ceiling + FORCED_MARGIN)
        return 0.5 + 0.5 * (lead if score > 0 else -lead)
    return 0.5 + 0.5 * ceiling * score / np.sqrt(score * score + scale * scale)


@inline
def to_value(score: int, scale: float) -> float:
    """The value of a score on the default curve, to which the opponent model is fitted."""
    return on_curve(score, scale, MATERIAL_CEILING, LOSS_PER_PLY)


@kernel
def to_values(scores: np.ndarray, scale: float) -> np.ndarray:
    values = np.empty(len(scores))
    for index in range(len(scores)):
        values[index] = to_value(scores[index], scale)
    return values


@inline
def allow_nodes(searcher: Searcher, nodes_at_root: int, moves_left: int) -> None:
    """Sets the node limit for the next move of a board, whose scoring began at `nodes_at_root`."""
    left, greed = (
        max(nodes_at_root + searcher.tuning.quiescence_nodes - searcher.nodes, 0),
        searcher.tuning.quiescence_greed,
    )
    searcher.node_limit = searcher.nodes + greed * left // (moves_left + greed) + 1


@kernel
def quick_score(searcher: Searcher, move: Move) -> int:
    """The quiescence score of a move on the root board, for its mover, within the searcher's node limit."""
    board = searcher.frames[0].board
    if captures_king(board, move):
        return UNBOUNDED
    if not descend(searcher, int64(0), move):
        return -WIN
    widest = int64(UNBOUNDED)
    return -quiesce(searcher, int64(1), -widest, widest)


@kernel
def quick_scores(search_memory: np.ndarray, boards: np.ndarray, choices: Choices) -> np.ndarray:
    """`quick_score` of every choice. The boards have both kings."""
    scores = np.empty(len(choices.moves), np.int64)
    for index in range(len(boards)):
        set_root(search_memory[0], boards[index])
        nodes = search_memory[0].nodes
        for choice in range(choices.offsets[index], choices.offsets[index + 1]):
            allow_nodes(search_memory[0], nodes, choices.offsets[index + 1] - choice)
            scores[choice] = quick_score(search_memory[0], int64(choices.moves[choice]))
    return scores
