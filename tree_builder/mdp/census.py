"""How many policies a tree has, and how many of them rest on each cell."""

from typing import NamedTuple

import numpy as np

from tree_builder.kernels import kernel
from tree_builder.mdp.table import EXACT, SharedTree, Table
from tree_builder.mdp.tree import NO_NODE, Tree, actions_of, subtree


class Census(NamedTuple):
    log_policies: float  # to the base 10, since there can be more than a float holds
    informed: float | None  # the share of them that rest on a rollout's cell, as a mean over rollouts; None before any


@kernel
def _count(tree: Tree, table: Table, order: np.ndarray, shares: np.ndarray) -> float:
    """Returns the natural logarithm of the count, and adds to `shares` the share of policies that use each cell."""
    of_state, of_action, allowed = np.zeros(len(tree.states)), np.zeros(len(tree.actions)), np.ones(len(tree.states))
    for state in order[::-1]:
        of_state[state] = -np.inf
        for action in actions_of(tree, state):
            of_state[state] = np.logaddexp(of_state[state], of_action[action])
        if state != order[0]:
            of_action[tree.states[state].parent] += of_state[state]
    for state in order:
        span = table.states[state]
        for action in actions_of(tree, state):
            share, child = (
                allowed[state] * np.exp(of_action[action] - of_state[state]),
                tree.actions[action].first_child,
            )
            for member in table.members[span.start : span.start + span.length]:
                shares[table.cells[table.rows[member.row].start + tree.actions[action].label].source] += share
            while child != NO_NODE:
                allowed[child], child = share, tree.states[child].next_sibling
    return float(of_state[order[0]])


def census(shared: SharedTree, root: int) -> Census:
    """Policies that differ only in states which they never reach count as one."""
    shares = np.zeros(shared.table.used[0]["cells"])
    log_count = _count(shared.tree, shared.table, subtree(shared.tree, root), shares)
    rollouts = shared.table.cells["step"][: len(shares)] % EXACT * (shares > 0)
    informed = float(np.average(np.minimum(shares, 1), weights=rollouts)) if rollouts.any() else None
    return Census(float(log_count / np.log(10)), informed)
