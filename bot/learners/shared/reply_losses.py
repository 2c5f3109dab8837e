"""The expected loss of the opponent's reply, by cell.

A cell's value v assumes the best reply. If the reply is expected to give away the share L of its worth, the cell is
worth v + (1 - v) * L. Solving a row finds L for all of its cells. That is costly, so it is done only where the
leading policies differ. In a row that is not solved L is 0, and the bounds are wider.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bot.learners.budget_share import SWITCHED_OFF, BudgetShare
from tree_builder.deadline import Deadline
from tree_builder.mdp.table import EXACT, Table
from tree_builder.mdp.tree import grown


class RowSolver(NamedTuple):
    run: Callable[[int, Deadline], np.ndarray | None]  # gives L for each cell of a row, or None if time ran out
    share: BudgetShare


class ReplyLosses(NamedTuple):
    cells: np.ndarray  # L by cell
    solved: np.ndarray  # bool, by row


class SolvedRows:
    """The reply losses of one table, and their share of the budget. Without a `solver` every loss is 0."""

    def __init__(self, solver: RowSolver | None) -> None:
        self.losses = ReplyLosses(np.zeros(1), np.zeros(1, np.bool_))
        self.is_on, self._solver = solver is not None, solver
        self.share = solver.share if solver else SWITCHED_OFF

    def cover(self, table: Table) -> None:
        """Makes room for what the table has gained."""
        used, (cells, solved) = table.used[0], self.losses
        self.losses = ReplyLosses(grown(cells, used["cells"]), grown(solved, used["rows"]))

    def best_row(self, table: Table, needs: np.ndarray) -> int | None:
        """The unsolved row whose cells have the greatest sum of `needs`, if that is above 0."""
        cells = np.flatnonzero(needs > 0)
        rows = np.bincount(table.cells["row"][cells], needs[cells], len(self.losses.solved)) * ~self.losses.solved
        return int(rows.argmax()) if rows.any() else None

    def solve(self, table: Table, row: int, deadline: Deadline) -> float:
        """Returns the cost, which is 0 if time ran out."""
        assert self._solver
        if (found := self._solver.run(row, deadline)) is None:
            return 0.0
        start, length = table.rows[row].item()
        row_cells = slice(start, start + length)
        self.losses.cells[row_cells] = found * (table.cells["step"][row_cells] != EXACT)
        self.losses.solved[row] = True
        return self.share.charge()
