"""What each cell is thought to be worth, and how wrong that may be."""

from typing import NamedTuple

import numpy as np

from bot.learners.shared.corrections import Parts
from bot.learners.shared.lifts import Lifts, lift_of
from tree_builder.kernels import kernel
from tree_builder.mdp.table import Table
from tree_builder.tuning import Record


class Ladder(NamedTuple):
    """A cell starts on rung 0 and climbs one per rollout. Each array has an element per rung but the top."""

    widths: np.ndarray  # how far a value on that rung may be from the top rung's
    costs: np.ndarray  # of the rollout that leaves the rung, the first being 1
    unfaded: tuple[float, float] = (0.0, 1.0)  # beyond these values, corrections fade out
    lift_share: float = 0.0  # of a lift's doubt, that counts towards a width

    def within(self, rollouts: float) -> "Ladder":
        """Without the rungs whose rollout costs more, and so without the doubt that only they could remove."""
        rungs = int(np.sum(self.costs <= rollouts))
        return self._replace(widths=self.widths[:rungs], costs=self.costs[:rungs])


class Findings(NamedTuple):
    """What each kind of work says about the cells that have not had it."""

    corrections: Parts
    lifts: Lifts


class Estimates(NamedTuple):
    """float32, by cell. A cell has the figures of its source."""

    value: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    lifted: np.ndarray  # the part of the value that is a lift


@kernel
def _sums_above(parts: np.ndarray) -> np.ndarray:
    """By owner and rung: the parts of that rung and all above it."""
    owners, rungs = parts.shape
    sums = np.zeros((owners, rungs + 1))
    for owner in range(owners):
        for rung in range(rungs - 1, -1, -1):
            sums[owner, rung] = sums[owner, rung + 1] + parts[owner, rung].amount
    return sums


@kernel
def estimate_cells(
    table: Table, rows: np.ndarray, found: Findings, ladder: Ladder, estimates: Estimates, tuning: Record
) -> None:
    """Corrects each value by what deeper rungs did to others of its row and group, and lifts it."""
    parts, (low, high) = found.corrections, ladder.unfaded
    common, by_row, by_group = _sums_above(parts.common)[0], _sums_above(parts.rows), _sums_above(parts.groups)
    for row in rows:
        for index in range(table.rows[row].start, table.rows[row].start + table.rows[row].length):
            source = table.cells[index].source
            cell, correction, width = table.cells[source], 0.0, 0.0
            value, rung = cell.value, cell.rung
            openness = tuning.decided_width + (1 - tuning.decided_width) * 4 * value * (1 - value)
            if rung < len(ladder.widths):
                novelty = 1 / np.sqrt(1 + parts.groups[cell.group, rung].rollouts)
                width += ladder.widths[rung] * openness * (1 - tuning.shared_width + tuning.shared_width * novelty)
                correction += common[rung] + by_row[row, rung] + by_group[cell.group, rung]
            fading = value / low if value < low else (1 - value) / (1 - high) if value > high else 1.0
            value = min(max(value + fading * correction, 0.0), 1.0)
            lift, doubt = lift_of(table, found.lifts, source, tuning)
            width += (1 - value) * doubt * ladder.lift_share
            estimates.lifted[index] = (1 - value) * lift
            value += (1 - value) * lift
            estimates.value[index] = value
            estimates.lower[index] = max(value - width, 0.0)
            estimates.upper[index] = min(value + width, 1.0)
