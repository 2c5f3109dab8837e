"""The expected loss of the opponent's reply, by cell.

A cell's value v assumes the best reply. If the reply is expected to give away the share L of its worth, the cell is
worth v + (1 - v) * L. Solving a row finds L for all of its cells. That is costly, so a row that is not solved borrows
the mean L of each of its groups, and has wider bounds.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bot.learners.shared.budget_share import SWITCHED_OFF, BudgetShare
from tree_builder.deadline import Deadline
from tree_builder.kernels import inline
from tree_builder.mdp.table import EXACT, Table
from tree_builder.mdp.tree import grown
from tree_builder.tuning import Record

TALLY = np.dtype([("count", np.float64), ("sum", np.float64), ("squares", np.float64)])


class RowSolver(NamedTuple):
    run: Callable[[int, Deadline], np.ndarray | None]  # gives L for each cell of a row, or None if time ran out
    cost: float  # in rollouts
    share: float  # of the budget, while rollouts compete for it


class ReplyLosses(NamedTuple):
    cells: np.ndarray  # L by cell, in the rows that are solved
    solved: np.ndarray  # bool, by row
    groups: np.ndarray  # TALLY of L, by group


@inline
def reply_loss_of(table: Table, losses: ReplyLosses, source: int, tuning: Record) -> tuple[float, float]:
    """L for one cell, and how wrong that may be."""
    cell = table.cells[source]
    if losses.solved[cell.row] or cell.step == EXACT:
        return losses.cells[source], 0.0
    group, shrinkage = losses.groups[cell.group], tuning.reply_loss_shrinkage
    mean = group.sum / (group.count + shrinkage) if tuning.shared_reply_loss else 0.0
    squares = group.squares - mean * group.sum + shrinkage * tuning.reply_loss_spread**2
    return mean, np.sqrt(squares / (group.count + shrinkage))


class SolvedRows:
    """The reply losses of one table, and their share of the budget. Without a `solver` every loss is 0."""

    def __init__(self, solver: RowSolver | None) -> None:
        self.losses = ReplyLosses(np.zeros(1), np.zeros(1, np.bool_), np.zeros(1, TALLY))
        self.is_on, self._solver = solver is not None, solver
        self.share = BudgetShare(solver.cost, solver.share) if solver else SWITCHED_OFF

    def cover(self, table: Table) -> None:
        """Makes room for what the table has gained."""
        used, (cells, solved, groups) = table.used[0], self.losses
        self.losses = ReplyLosses(
            grown(cells, used["cells"]), grown(solved, used["rows"]), grown(groups, used["groups"])
        )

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
        cells, places = table.cells[start : start + length], np.arange(start, start + length)
        is_open = (cells["source"] == places) & (cells["step"] != EXACT)
        found, groups, tallies = found[is_open], cells["group"][is_open], self.losses.groups
        self.losses.cells[places[is_open]], self.losses.solved[row] = found, True
        tallies["count"][groups] += 1
        tallies["sum"][groups] += found
        tallies["squares"][groups] += found**2
        return self.share.charge()
