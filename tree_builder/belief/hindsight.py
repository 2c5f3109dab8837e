"""Finds lost boards again by going over the last turns with the knowledge of what was seen later."""

from collections.abc import Sequence

import numpy as np

from tree_builder.belief.candidates import Candidates, normalised, select, top_indices
from tree_builder.belief.expansion import Limits, expand
from tree_builder.belief.observations import Turn, after_move
from tree_builder.belief.tuning import BELIEF_TUNING, BeliefTuning
from tree_builder.deadline import Deadline
from tree_builder.kernels import kernel
from tree_builder.opponent import MoveChances
from tree_builder.rules.bitboards import count
from tree_builder.rules.board import Color
from tree_builder.rules.senses import Sighting, contradictions

CHILDREN_PER_BOARD = 30


@kernel
def _discount(boards: np.ndarray, opponent: Color, sighting: Sighting, per_square: float, promise: np.ndarray) -> None:
    for index in range(len(boards)):
        promise[index] *= per_square ** count(contradictions(boards[index], opponent, sighting))


def _most_promising(
    candidates: Candidates, opponent: Color, later: Sequence[Turn], limit: int, tuning: BeliefTuning
) -> Candidates:
    """The boards that need the fewest changes to agree with the coming senses, the nearest above all."""
    if len(candidates.boards) <= limit:
        return candidates
    promise = candidates.weights**tuning.retrace_flattening
    for moves, turn in enumerate(later[: tuning.retrace_senses], start=1):
        _discount(candidates.boards, opponent, turn.sighting, min(tuning.retrace_change_rate * moves, 1.0), promise)
    return select(candidates, top_indices(promise, limit))


def retrace(
    start: Candidates,
    turns: Sequence[Turn],
    model: MoveChances,
    width: int,
    deadline: Deadline,
    tuning: BeliefTuning = BELIEF_TUNING,
) -> Candidates | None:
    """Boards that explain all of `turns`, by a beam search of that width from boards with the opponent to move."""
    candidates, opponent = start, int(start.boards[0]["turn"])
    limits = Limits(boards=CHILDREN_PER_BOARD * width, modelled=0, tuning=tuning)
    for number, turn in enumerate(turns):
        if deadline.passed():
            return None
        candidates = _most_promising(candidates, opponent, turns[number:], width, tuning)
        candidates = expand(candidates, turn.capture_square, turn.sighting, model, limits, deadline).candidates
        if turn.move:
            candidates = after_move(candidates, turn.move)
        if not len(candidates.boards):
            return None
        candidates = normalised(candidates)
    return candidates
