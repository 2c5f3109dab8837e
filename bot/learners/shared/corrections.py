"""What rollouts on some cells say about the cells that have had fewer.

A rollout changes a value by what the shallower look missed. Much of that belongs to the row, such as a threat that
no action meets, or to the group, such as an action that is bad wherever it is taken. So each step's changes are
fitted as a sum of a common part, a part for the row and a part for the group.
"""

from typing import NamedTuple

import numpy as np

from bot.learners.shared.tuning import LearnerTuning
from tree_builder.kernels import kernel
from tree_builder.mdp.table import Table
from tree_builder.mdp.tree import grown

CHANGE = np.dtype([("amount", np.float64), ("cell", np.int32), ("step", np.int32)])
PART = np.dtype([("amount", np.float64), ("rollouts", np.float64), ("residual", np.float64)])
COMMON, ROW, GROUP = range(3)


class Parts(NamedTuple):
    """PART arrays with a column per step that a rollout can leave."""

    common: np.ndarray  # (1, steps)
    rows: np.ndarray  # (rows, steps)
    groups: np.ndarray  # (groups, steps)


@kernel
def _refit(table: Table, changes: np.ndarray, parts: Parts, shrinkage: tuple[float, float, float]) -> None:
    """One round of ridge regression by coordinates, from the last fit."""
    for kind in range(len(parts)):
        fitted = parts[kind].ravel()
        for part in fitted:
            part.rollouts = part.residual = 0.0
        for change in changes:
            cell, step = table.cells[change.cell], change.step
            own = (parts.common[0, step], parts.rows[cell.row, step], parts.groups[cell.group, step])
            own[kind].residual += change.amount - own[COMMON].amount - own[ROW].amount - own[GROUP].amount
            own[kind].rollouts += 1
        for part in fitted:
            part.amount = (part.residual + part.rollouts * part.amount) / (part.rollouts + shrinkage[kind])


class Corrections:
    """Every rollout on one table so far, and the parts fitted to them, apart for each step.

    Each kind of part is pulled towards 0 with the weight of as many rollouts as its shrinkage.
    """

    def __init__(self, steps: int, tuning: LearnerTuning) -> None:
        self.parts = Parts(*np.zeros((3, 1, steps), PART))
        self._changes, self._are_shared = np.zeros(0, CHANGE), tuning.shared_corrections
        self._shrinkage = tuning.common_shrinkage, tuning.row_shrinkage, tuning.column_shrinkage

    def cover(self, table: Table) -> None:
        """Makes room for the rows and groups that the table has gained."""
        common, rows, groups = self.parts
        self.parts = Parts(common, grown(rows, table.used[0]["rows"]), grown(groups, table.used[0]["groups"]))

    def record(self, table: Table, cells: np.ndarray, values: np.ndarray) -> None:
        """Moves the cells up a step, to their new values."""
        changes, records = np.zeros(len(cells), CHANGE), table.cells[cells]
        changes["amount"], changes["cell"], changes["step"] = values - records["value"], cells, records["step"]
        self._changes = np.concatenate([self._changes, changes])
        if self._are_shared:
            _refit(table, self._changes, self.parts, self._shrinkage)
        table.cells["value"][cells] = values
        table.cells["step"][cells] += 1
