"""Rollouts of a whole row, which find how far each of its cells is lifted towards 1.

They are dear, so a row that has had none borrows the mean lift of each of its groups, and is the more in doubt.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bot.learners.shared.account import CLOSED, Account
from tree_builder.deadline import Deadline
from tree_builder.kernels import inline
from tree_builder.mdp.table import EXACT, Table
from tree_builder.mdp.tree import grown
from tree_builder.tuning import Record

TALLY = np.dtype([("count", np.float64), ("sum", np.float64), ("squares", np.float64)])


class RowRollouts(NamedTuple):
    run: Callable[[int, Deadline], np.ndarray | None]  # the lift of each cell of a row; None if time ran out
    cost: float  # in first-rung rollouts
    share: float  # of the work, while cells compete for it


class Lifts(NamedTuple):
    cells: np.ndarray  # by cell, in the rows that are done
    done: np.ndarray  # bool, by row
    groups: np.ndarray  # TALLY


@inline
def lift_of(table: Table, lifts: Lifts, source: int, tuning: Record) -> tuple[float, float]:
    """The share of the way to 1 by which a cell is lifted, and how wrong that may be."""
    cell = table.cells[source]
    if lifts.done[cell.row] or cell.rung == EXACT:
        return lifts.cells[source], 0.0
    group, shrinkage = lifts.groups[cell.group], tuning.reply_loss_shrinkage
    mean = group.sum / (group.count + shrinkage) if tuning.shared_reply_loss else 0.0
    squares = group.squares - mean * group.sum + shrinkage * tuning.reply_loss_spread**2
    return mean, np.sqrt(squares / (group.count + shrinkage))


class Survey:
    """The lifts of one table, and the account of what they have cost. Without `rollouts` nothing is lifted."""

    def __init__(self, rollouts: RowRollouts | None) -> None:
        self.lifts = Lifts(np.zeros(1), np.zeros(1, np.bool_), np.zeros(1, TALLY))
        self.is_on, self._rollouts = rollouts is not None, rollouts
        self.account = Account(rollouts.cost, rollouts.share) if rollouts else CLOSED

    def cover(self, table: Table) -> None:
        """Makes room for what the table has gained."""
        used, (cells, done, groups) = table.used[0], self.lifts
        self.lifts = Lifts(grown(cells, used["cells"]), grown(done, used["rows"]), grown(groups, used["groups"]))

    def best_row(self, table: Table, needs: np.ndarray) -> int | None:
        """The row that is not done and whose cells have the most need, if any has some."""
        cells = np.flatnonzero(needs > 0)
        rows = np.bincount(table.cells["row"][cells], needs[cells], len(self.lifts.done)) * ~self.lifts.done
        return int(rows.argmax()) if rows.any() else None

    def roll_out(self, table: Table, row: int, deadline: Deadline) -> float:
        """Returns the cost."""
        assert self._rollouts
        if (found := self._rollouts.run(row, deadline)) is None:
            return 0.0
        start, length = table.rows[row].item()
        cells, places = table.cells[start : start + length], np.arange(start, start + length)
        lifted = (cells["source"] == places) & (cells["rung"] != EXACT)
        found, groups, tallies = found[lifted], cells["group"][lifted], self.lifts.groups
        self.lifts.cells[places[lifted]], self.lifts.done[row] = found, True
        tallies["count"][groups] += 1
        tallies["sum"][groups] += found
        tallies["squares"][groups] += found**2
        return self.account.charge()
