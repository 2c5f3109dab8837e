"""A yardstick for the default learner: the same table and corrections, with every action rolled out alike."""

import numpy as np

from bot.learners.shared.learner import Contest, SharedLearner


class EvenLearner(SharedLearner):
    """Rolls out every cell of the likeliest row, then of the next, a rung at a time. No bound steers or stops it."""

    def _focus(self, root: int) -> None:
        super()._focus(root)
        table, states = self._shared.table, self._policies.order
        weights = np.zeros(len(table.rows))
        for state, (start, length) in zip(states.tolist(), table.states[states].tolist(), strict=True):
            members = table.members[start : start + length]
            reach = 1.0 if state == root else self._shared.tree.states["probability"][state]
            weights[members["row"]] += reach * members["probability"]
        cells = table.cells[: table.used[0]["cells"]]
        own = np.flatnonzero((cells["source"] == np.arange(len(cells))) & (weights[cells["row"]] > 0))
        self._weights = weights[cells["row"]]
        self._cells = own[np.argsort(-weights[cells["row"][own]], kind="stable")]

    def _is_settled(self, contest: Contest) -> bool:
        return not len(self._queue(contest)) and not self._due_chore(contest, idle=True)

    def _pick_edge(self, contest: Contest) -> int | None:
        needs = np.zeros(len(self._weights))
        needs[self._cells] = self._weights[self._cells]
        return self._frontier.best_cell(self._shared.table, needs)

    def _pick_row(self, contest: Contest) -> int | None:
        return self._survey.best_row(self._shared.table, self._weights)

    def _queue(self, contest: Contest) -> np.ndarray:
        rungs = self._shared.table.cells["rung"][self._cells]
        return self._cells[rungs == min(rungs.min(), len(self._ladder.widths) - 1)]
