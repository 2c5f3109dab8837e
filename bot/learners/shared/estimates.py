"""What each cell is thought to be worth, and how wrong that may be."""

from typing import NamedTuple

import numpy as np

from bot.learners.shared.corrections import Parts
from bot.learners.shared.reply_losses import ReplyLosses, reply_loss_of
from tree_builder.kernels import kernel
from tree_builder.mdp.table import Table
from tree_builder.tuning import Record


class DepthSchedule(NamedTuple):
    """A cell starts on step 0 and climbs one per rollout. Each array has an element per step but the top."""

    widths: np.ndarray  # how far a value on that step may be from the top step's
    costs: np.ndarray  # of the rollout that leaves the step, the first being 1
    unfaded: tuple[float, float] = (0.0, 1.0)  # beyond these values, corrections fade out
    loss_scale: float = 0.0  # of a loss's doubt, that counts towards a width

    def within(self, rollouts: float) -> "DepthSchedule":
        """Without the steps whose rollout costs more, and so without the doubt that only they could remove."""
        steps = int(np.sum(self.costs <= rollouts))
        return self._replace(widths=self.widths[:steps], costs=self.costs[:steps])


class Evidence(NamedTuple):
    """What each kind of work says about the cells that have not had it."""

    corrections: Parts
    losses: ReplyLosses


class Estimates(NamedTuple):
    """float32, by cell. A cell has the figures of its source."""

    value: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    gained: np.ndarray  # the part of the value that is a loss


@kernel
def _sums_above(parts: np.ndarray) -> np.ndarray:
    """By owner and step: the parts of that step and all above it."""
    owners, steps = parts.shape
    sums = np.zeros((owners, steps + 1))
    for owner in range(owners):
        for step in range(steps - 1, -1, -1):
            sums[owner, step] = sums[owner, step + 1] + parts[owner, step].amount
    return sums


@kernel
def estimate_cells(
    table: Table, rows: np.ndarray, found: Evidence, schedule: DepthSchedule, estimates: Estimates, tuning: Record
) -> None:
    """Corrects each value by what deeper steps did to others of its row and group, and losses it."""
    parts, (low, high) = found.corrections, schedule.unfaded
    common, by_row, by_group = _sums_above(parts.common)[0], _sums_above(parts.rows), _sums_above(parts.groups)
    for row in rows:
        for index in range(table.rows[row].start, table.rows[row].start + table.rows[row].length):
            source = table.cells[index].source
            cell, correction, width = table.cells[source], 0.0, 0.0
            value, step = cell.value, cell.step
            openness = tuning.decided_width + (1 - tuning.decided_width) * 4 * value * (1 - value)
            if step < len(schedule.widths):
                novelty = 1 / np.sqrt(1 + parts.groups[cell.group, step].rollouts)
                width += schedule.widths[step] * openness * (1 - tuning.shared_width + tuning.shared_width * novelty)
                correction += common[step] + by_row[row, step] + by_group[cell.group, step]
            fading = value / low if value < low else (1 - value) / (1 - high) if value > high else 1.0
            value = min(max(value + fading * correction, 0.0), 1.0)
            loss, doubt = reply_loss_of(table, found.losses, source, tuning)
            width += (1 - value) * doubt * schedule.loss_scale
            estimates.gained[index] = (1 - value) * loss
            value += (1 - value) * loss
            estimates.value[index] = value
            estimates.lower[index] = max(value - width, 0.0)
            estimates.upper[index] = min(value + width, 1.0)
