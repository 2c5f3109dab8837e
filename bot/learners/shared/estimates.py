"""What each cell is thought to be worth, and how wrong that may be."""

from typing import NamedTuple

import numpy as np

from bot.learners.shared.reply_losses import ReplyLosses
from tree_builder.kernels import kernel
from tree_builder.mdp.table import EXACT, Table


class DepthSchedule(NamedTuple):
    """A cell starts at step 0, and each rollout takes it one step deeper. The arrays leave out the last step."""

    widths: np.ndarray  # by step: how far a value there may be from that of the last step
    costs: np.ndarray  # by step: of the rollout that leaves it, the first being 1

    def within(self, rollouts: float) -> "DepthSchedule":
        """The schedule without the steps that cost more, and so without the doubt that only they could remove."""
        steps = int(np.sum(self.costs <= rollouts))
        return DepthSchedule(self.widths[:steps], self.costs[:steps])


class Widths(NamedTuple):
    """The bounds in force, which are narrower or wider than the schedule's."""

    by_step: np.ndarray
    unsolved: float  # how large the loss of the reply may be in a row that is not solved


class Estimates(NamedTuple):
    """float32, by cell. A cell has the figures of its source."""

    value: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    gained: np.ndarray  # the part of the value that rests on the expected loss of the reply


@kernel
def estimate_cells(table: Table, rows: np.ndarray, losses: ReplyLosses, widths: Widths, estimates: Estimates) -> None:
    """Fills `estimates` for the cells of those rows."""
    for row in rows:
        for index in range(table.rows[row].start, table.rows[row].start + table.rows[row].length):
            source = table.cells[index].source
            value, step = table.cells[source].value, table.cells[source].step
            width = widths.by_step[step] if step < len(widths.by_step) else 0.0
            if not losses.solved[row] and step != EXACT:
                width += (1 - value) * widths.unsolved
            loss = losses.cells[source]
            estimates.gained[index] = (1 - value) * loss
            value += (1 - value) * loss
            estimates.value[index] = value
            estimates.lower[index] = max(value - width, 0.0)
            estimates.upper[index] = min(value + width, 1.0)
