"""Policies as arms: the best one for given cell values, and the cells on which a policy rests."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tree_builder.kernels import int64, kernel
from tree_builder.mdp.backup import Values, back_up, new_values, policy_reach
from tree_builder.mdp.table import SharedTree, Table
from tree_builder.mdp.tree import NO_NODE, Tree, actions_of, children, grown, state_count


@kernel
def edge_payoffs(tree: Tree, table: Table, order: np.ndarray, cell_values: np.ndarray, payoffs: np.ndarray) -> None:
    """Gives each action of a state with members the mean of its column over its state's members."""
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
            payoffs[action] = sums[tree.actions[action].label]


@kernel
def _cell_usage(tree: Tree, table: Table, order: np.ndarray, policy: np.ndarray, cells: int) -> np.ndarray:
    usage, reach = np.zeros(cells, np.float32), np.empty(len(tree.states))
    policy_reach(tree, order, policy, reach)
    for state in order:
        span, action = table.states[state], tree.actions[policy[state]]
        if reach[state] > 0:
            for index in range(span.start, span.start + span.length):
                cell = table.cells[table.rows[table.members[index].row].start + action.label]
                usage[cell.source] += reach[state] * table.members[index].probability
    return usage


@kernel
def _first_turn(tree: Tree, table: Table, root: int) -> np.ndarray:
    """The states from a root down to the first that have members, parents before children."""
    order = [root]
    for action in actions_of(tree, root):
        child = tree.actions[action].first_child
        while child != NO_NODE and not table.states[root].length:
            order.append(int64(child))
            child = tree.states[child].next_sibling
    return np.array(order, np.int32)


def row_weights(shared: SharedTree, root: int) -> np.ndarray:
    """By row: its chance at the root. The outcomes of any one sense hold every row."""
    tree, weights = shared.tree, np.zeros(shared.table.used[0]["rows"])
    states = [root] if len(shared.members(root)) else children(tree, tree.states["first_action"][root]).tolist()
    for state in states:
        members, reach = shared.members(state), 1.0 if state == root else tree.states["probability"][state]
        np.add.at(weights, members["row"], members["probability"] * reach)
    return weights


@kernel
def rows_met(table: Table, order: np.ndarray) -> np.ndarray:
    marks = np.zeros(len(table.rows), np.bool_)
    for state in order:
        for index in range(table.states[state].start, table.states[state].start + table.states[state].length):
            marks[table.members[index].row] = True
    return np.flatnonzero(marks)


class Arm(NamedTuple):
    """A policy."""

    values: Values
    value: float  # at the root
    usage: np.ndarray  # by cell: the probability that the first turn of an episode under the policy ends in it


class Policies:
    """All policies for the first turn from one root. `later` gives the values of the states below that, by state."""

    def __init__(self, shared: SharedTree, root: int, later: Callable[[], np.ndarray] | None = None) -> None:
        self._shared, self.root, self._later = shared, root, later
        self.order = _first_turn(shared.tree, shared.table, root)
        self._payoffs, self._cells = np.zeros(len(shared.tree.actions)), int(shared.table.used[0]["cells"])

    def best(self, cell_values: np.ndarray, values: Values | None = None) -> Arm:
        """One pass up the tree. `values`, if given, is overwritten."""
        tree = self._shared.tree
        values = values or new_values(tree)
        if self._later:
            values = values._replace(of_state=grown(self._later().copy(), state_count(tree)))
        edge_payoffs(tree, self._shared.table, self.order, cell_values, self._payoffs)
        back_up(tree, self.order, self._payoffs, values)
        return Arm(values, float(values.of_state[self.root]), self.usage(values.policy))

    def usage(self, policy: np.ndarray) -> np.ndarray:
        return _cell_usage(self._shared.tree, self._shared.table, self.order, policy, self._cells)

    def rows(self) -> np.ndarray:
        """The rows that some policy can meet in the first turn."""
        return rows_met(self._shared.table, self.order)
