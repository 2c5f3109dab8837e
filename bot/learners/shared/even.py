"""A yardstick for the default learner: the same table, with every action rolled out alike."""

import numpy as np

from bot.learners.shared.learner import Contest, SharedLearner
from tree_builder.mdp.later import LaterTurns
from tree_builder.mdp.policies import row_weights
from tree_builder.mdp.tree import NO_NODE

LEAST_NEED = 1e-9  # above rounding


class EvenLearner(SharedLearner):
    """Rolls out every cell of the likeliest row, then of the next, a step at a time. No bound steers or stops it."""

    def _focus(self, root: int) -> None:
        super()._focus(root)
        table, weights = self._shared.table, row_weights(self._shared, root)
        cells = table.cells[: table.used[0]["cells"]]
        own = np.flatnonzero((cells["source"] == np.arange(len(cells))) & (weights[cells["row"]] > 0))
        self._weights = weights[cells["row"]]
        self._cells = own[np.argsort(-weights[cells["row"][own]], kind="stable")]

    def _is_settled(self, contest: Contest) -> bool:
        return not len(self._queue(contest)) and not self._due_task(contest, idle=True)

    def _pick_move(self, contest: Contest, later: LaterTurns) -> int | None:
        """The likeliest state's moves come first, and all of them before any below."""
        tree, order = self._shared.tree, self._policies.order
        reach = np.zeros(len(tree.states))
        reach[order] = tree.states["probability"][order] * (self._shared.table.states["length"][order] > 0)
        needs = reach[tree.actions["state"][: self._actions]] * later.doubts(self._actions)
        is_leaf = tree.actions["first_child"][: self._actions] == NO_NODE
        needs = needs * is_leaf if (needs * is_leaf).any() else needs
        return int(needs.argmax()) if needs.max() > LEAST_NEED else None

    def _pick_row(self, contest: Contest) -> int | None:
        return self._solved.best_row(self._shared.table, self._weights)

    def _queue(self, contest: Contest) -> np.ndarray:
        steps = self._shared.table.cells["step"][self._cells]
        return self._cells[steps == min(steps.min(), len(self._schedule.widths) - 1)]
