"""A rollout: take a board, play our move, let the opponent model reply, and play on by search."""

from collections.abc import Callable, Sequence

import numpy as np

from tree_builder.deadline import Deadline
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.values import to_values
from tree_builder.mdp.tree import grown
from tree_builder.opponent import MoveChances
from tree_builder.rules.keys import checked
from tree_builder.rules.move_lists import list_choices
from tree_builder.rules.moves import play_each
from tree_builder.turns.builder import TurnTree


class Rollouts:
    """Values the cells of one tree, a rung deeper each time.

    The search lets the opponent find the best reply. The model knows that it often will not: `mercy` is the share
    of our distance from a win that its replies give back, judged at quiescence depth and once per cell. It counts
    `trust` times, which may be a pair: after a quiet move, and after a check.
    """

    def __init__(
        self,
        turn: TurnTree,
        evaluator: Evaluator,
        opponent: MoveChances,
        depths: Sequence[int],
        trust: float | np.ndarray,
    ) -> None:
        self._turn, self._evaluator, self._opponent = turn, evaluator, opponent
        self._depths, self._trust = np.array(depths), np.broadcast_to(trust, 2)
        self._mercy = np.zeros(1)  # by cell

    def __call__(
        self, cells: np.ndarray, deadline: Deadline, meanwhile: Callable[[], None] | None = None
    ) -> np.ndarray:
        """The new value of each cell, or of as many of the first as the deadline allows.

        `meanwhile` is work for this thread while others search.
        """
        turn, evaluator = self._turn, self._evaluator
        records = turn.table.cells.take(cells)
        boards = turn.boards.take(records["row"])
        play_each(boards, turn.requests[cells])
        scores = evaluator.crew.search(boards, self._depths[records["rung"]], deadline, meanwhile)

        self._mercy = grown(self._mercy, len(turn.table.cells))
        fresh = np.flatnonzero(records["rung"][: len(scores)] == 0)
        if len(fresh) and self._trust.any():
            self._mercy[cells[fresh]] = self._mercy_on(boards.take(fresh))
        searched = cells[: len(scores)].astype(np.int64)
        return 1 - (1 - turn.judge(searched, -scores)) * (1 - self._mercy[searched])

    def _mercy_on(self, boards: np.ndarray) -> np.ndarray:
        choices = list_choices(boards)
        starts = choices.offsets[:-1]
        theirs = to_values(self._evaluator.quick_scores(boards, choices), self._evaluator.value_scale)
        expected = np.add.reduceat(theirs * self._opponent.joint(boards, choices).sum(axis=1), starts)
        return self._trust.take(checked(boards)) * np.maximum(1 - expected / np.maximum.reduceat(theirs, starts), 0)
