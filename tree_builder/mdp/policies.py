"""Policies as arms: the best one for given cell values, and the cells on which a policy rests."""

from typing import NamedTuple

import numpy as np

from tree_builder.kernels import kernel
from tree_builder.mdp.backup import Values, back_up, new_values, policy_reach
from tree_builder.mdp.table import SharedTree, Table
from tree_builder.mdp.tree import NO_NODE, Tree, actions_of, subtree


@kernel
def _edge_payoffs(tree: Tree, table: Table, order: np.ndarray, cell_values: np.ndarray, payoffs: np.ndarray) -> None:
    """Gives each action without children the mean of its column over its state's members."""
    sums = np.empty(0, np.float32)
    for state in order:
        span = table.states[state]
        if not span.length:
            continue
        columns = table.rows[table.members[span.start].row].length
        if columns > len(sums):
            sums = np.empty(columns, np.float32)
        sums[:] = 0
        for index in range(span.start, span.start + span.length):
            probability, start = table.members[index].probability, np.uint64(table.rows[table.members[index].row].start)
            for column in range(np.uint64(columns)):
                sums[column] += probability * cell_values[start + column]
        for action in actions_of(tree, state):
            payoffs[action] = sums[tree.actions[action].label] if tree.actions[action].first_child == NO_NODE else 0.0


@kernel
def _cell_usage(tree: Tree, table: Table, order: np.ndarray, policy: np.ndarray) -> np.ndarray:
    usage, reach = np.zeros(table.used[0].cells, np.float32), np.empty(len(tree.states))
    policy_reach(tree, order, policy, reach)
    for state in order:
        span, action = table.states[state], tree.actions[policy[state]]
        if reach[state] > 0 and action.first_child == NO_NODE:
            for index in range(span.start, span.start + span.length):
                cell = table.cells[table.rows[table.members[index].row].start + action.label]
                usage[cell.source] += reach[state] * table.members[index].probability
    return usage


@kernel
def _mark_rows(table: Table, order: np.ndarray, marks: np.ndarray) -> None:
    for state in order:
        for index in range(table.states[state].start, table.states[state].start + table.states[state].length):
            marks[table.members[index].row] = True


class Arm(NamedTuple):
    """A policy."""

    values: Values
    value: float  # at the root
    usage: np.ndarray  # by cell: the probability that an episode under the policy ends in it


class Policies:
    """All policies from one root of a tree, for as long as the tree does not grow."""

    def __init__(self, shared: SharedTree, root: int) -> None:
        self.tree, self.table, self.root = shared.tree, shared.table, root
        self.order = subtree(self.tree, root)
        self._payoffs = np.zeros(len(self.tree.actions))

    def best(self, cell_values: np.ndarray, values: Values | None = None) -> Arm:
        """One pass up the tree. `values`, if given, is overwritten."""
        values = values or new_values(self.tree)
        _edge_payoffs(self.tree, self.table, self.order, cell_values, self._payoffs)
        back_up(self.tree, self.order, self._payoffs, values)
        return Arm(values, float(values.of_state[self.root]), self.usage(values.policy))

    def usage(self, policy: np.ndarray) -> np.ndarray:
        return _cell_usage(self.tree, self.table, self.order, policy)

    def last_state(self, policy: np.ndarray, row: int) -> int:
        """Where the policy takes its last action, if that row is the true one."""
        reach = np.zeros(len(self.tree.states))
        policy_reach(self.tree, self.order, policy, reach)
        states = self.order[reach[self.order] > 0]
        spans = zip(states.tolist(), self.table.states[states].tolist(), strict=True)
        return next(state for state, (start, size) in spans if row in self.table.members["row"][start : start + size])

    def rows(self) -> np.ndarray:
        """The rows that some policy can meet."""
        marks = np.zeros(len(self.table.rows), np.bool_)
        _mark_rows(self.table, self.order, marks)
        return np.flatnonzero(marks)
