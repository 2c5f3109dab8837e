"""Extensions of single edges past the first turn, and what they say about the edges that have had none.

Few edges can be extended, and an extended edge must stay on the scale of the rest. So every cell is corrected, by a
fit of common, row and group parts to the extensions, and only the differences between moves change the choice.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bot.learners.shared.account import CLOSED, Account
from bot.learners.shared.corrections import Effects, Parts
from bot.learners.shared.tuning import LearnerTuning
from tree_builder.deadline import Deadline
from tree_builder.kernels import inline
from tree_builder.mdp.table import EXACT, Table
from tree_builder.mdp.tree import grown
from tree_builder.tuning import Record

FITTING_ROUNDS = 4


class EdgeRollouts(NamedTuple):
    run: Callable[[int, int, Deadline], float | None]  # what to add to a cell, from a state; None if time ran out
    cost: float  # in first-rung rollouts
    share: float  # of the work, while cells compete for it


class Shifts(NamedTuple):
    parts: Parts  # of one column
    done: np.ndarray  # bool, by cell


@inline
def shift_of(table: Table, shifts: Shifts, source: int, tuning: Record) -> tuple[float, float]:
    """What the later turns add to a cell, and how wrong that may be."""
    cell, parts = table.cells[source], shifts.parts
    if cell.rung == EXACT:
        return 0.0, 0.0
    group = parts.groups[cell.group, 0]
    doubt = 0.0 if shifts.done[source] else tuning.extension_spread / np.sqrt(1 + group.rollouts)
    return parts.common[0, 0].amount + parts.rows[cell.row, 0].amount + group.amount, doubt


class Frontier:
    """The extensions of one tree. Without `rollouts` there are none."""

    def __init__(self, rollouts: EdgeRollouts | None, tuning: LearnerTuning) -> None:
        self.is_on, self._rollouts = rollouts is not None, rollouts
        self.account = Account(rollouts.cost, rollouts.share) if rollouts else CLOSED
        shrinkage = tuning.extension_common_shrinkage, tuning.extension_row_shrinkage, tuning.extension_column_shrinkage
        self._effects, self._done = Effects(1, shrinkage, FITTING_ROUNDS), np.zeros(1, np.bool_)

    @property
    def shifts(self) -> Shifts:
        return Shifts(self._effects.parts, self._done)

    def cover(self, table: Table) -> None:
        """Makes room for what the table has gained."""
        self._effects.cover(table)
        self._done = grown(self._done, table.used[0]["cells"])

    def best_cell(self, table: Table, needs: np.ndarray) -> int | None:
        """The cell with the most need, of those that can still be extended."""
        cells = np.flatnonzero(needs > 0)
        cells = cells[~self._done[cells] & (table.cells["rung"][cells] != EXACT)]
        return int(cells[needs[cells].argmax()]) if len(cells) else None

    def extend(self, table: Table, state: int, cell: int, deadline: Deadline) -> float:
        """Returns the cost."""
        assert self._rollouts
        if (shift := self._rollouts.run(state, cell, deadline)) is None:
            return 0.0
        self._done[cell] = True
        self._effects.add(table, np.array([cell]), np.array([shift]), np.zeros(1, np.int32))
        return self.account.charge()
