"""A rollout: take a board, play our move, and play on by search."""

from collections.abc import Sequence

import numpy as np

from tree_builder.deadline import Deadline
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.rules.moves import play_each
from tree_builder.turns.builder import TurnTree


class Rollouts:
    """Values the cells of one tree, a step deeper each time, against the best reply."""

    def __init__(self, turn: TurnTree, evaluator: Evaluator, depths: Sequence[int]) -> None:
        self._turn, self._evaluator, self._depths = turn, evaluator, np.array(depths)

    def __call__(self, cells: np.ndarray, deadline: Deadline) -> np.ndarray:
        """The new value of each cell, or of as many of the first as the deadline allows."""
        turn, evaluator = self._turn, self._evaluator
        records = turn.table.cells.take(cells)
        boards = turn.boards.take(records["row"])
        play_each(boards, turn.requests[cells])
        scores = evaluator.search(boards, self._depths[records["step"]], deadline)
        return turn.judge(cells[: len(scores)].astype(np.int64), -scores)
