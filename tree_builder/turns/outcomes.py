"""What the score of a move says of the game's result, given how near the draw by quiet plies is.

A score here is for the mover. If it is forced, a king falls `UNBOUNDED - abs(score)` plies after the move.
"""

import numpy as np

from tree_builder.belief.quiet_plies import QUIET_LIMIT
from tree_builder.evaluation.searcher import FORCED_WIN, UNBOUNDED
from tree_builder.evaluation.values import on_curve
from tree_builder.kernels import inline, kernel
from tree_builder.mdp.table import EXACT
from tree_builder.tuning import Record

OUTCOME = np.dtype(
    [
        ("fewest_quiet", np.int16),  # bounds on the count of quiet plies after the move
        ("most_quiet", np.int16),
        ("plies_to_win", np.int16),  # until we take the king whatever they reply, or NO_WIN
    ]
)
NO_WIN = UNBOUNDED
MATE_PLIES = 2
# After a mate only one sense is needed, so nothing that the opponent may overlook is worth as much.
MATE_VALUE = 0.999


@inline
def _value(score: int, quiet: int, scale: float, patience: int, tuning: Record) -> float:
    """A lead fades once `patience` quiet plies have passed. A trailing side counts on no draw until it is there."""
    value, plies = on_curve(score, scale, tuning.material_ceiling, tuning.loss_per_ply), UNBOUNDED - abs(score)
    if quiet + plies <= QUIET_LIMIT:
        return MATE_VALUE if score == UNBOUNDED - MATE_PLIES else value
    lateness = min(max(quiet - patience, 0) / (QUIET_LIMIT - 1 - patience), 1.0)
    lost = lateness**2 if score > 0 else 1.0 * (quiet >= QUIET_LIMIT)
    return value - lost * (value - 0.5)


@kernel
def judge(
    scores: np.ndarray, cells: np.ndarray, outcomes: np.ndarray, scale: float, patience: int, tuning: Record
) -> np.ndarray:
    """The values between equals of the cells with these scores. It also sets their `plies_to_win`."""
    values = np.empty(len(scores))
    for index, score in enumerate(scores):
        outcome = outcomes[cells[index]]
        early = _value(score, outcome.fewest_quiet, scale, patience, tuning)
        values[index] = (early + _value(score, outcome.most_quiet, scale, patience, tuning)) / 2
        wins = score >= FORCED_WIN and outcome.fewest_quiet + UNBOUNDED - score <= QUIET_LIMIT
        outcome.plies_to_win = UNBOUNDED - score if wins else NO_WIN
    return values


@inline
def first_step(score: int, quiet: int) -> int:
    """EXACT if the game ends within a ply or a mate. A player who has given check nearly always follows up."""
    is_over = score >= UNBOUNDED - MATE_PLIES or score == 1 - UNBOUNDED or quiet >= QUIET_LIMIT - 1
    return EXACT if is_over else 0
