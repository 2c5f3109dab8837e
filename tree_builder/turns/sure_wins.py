"""Policies that take the king on every board of a tree, whatever the opponent replies."""

import numpy as np

from tree_builder.kernels import kernel
from tree_builder.mdp.table import Table
from tree_builder.mdp.tree import NO_NODE, Tree, actions_of
from tree_builder.turns.outcomes import NO_WIN


@kernel
def _plies_of_move(tree: Tree, table: Table, outcomes: np.ndarray, action: int) -> int:
    span, plies = table.states[tree.actions[action].state], 0
    for member in table.members[span.start : span.start + span.length]:
        cell = table.cells[table.rows[member.row].start + tree.actions[action].label]
        plies = max(plies, outcomes[cell.source].plies_to_win)
        if plies == NO_WIN:
            break
    return plies


@kernel
def plies_to_win(tree: Tree, table: Table, outcomes: np.ndarray, root: int) -> np.ndarray:
    """By action of a sense state or a move state: the plies that a win takes on the worst board, or NO_WIN."""
    plies = np.zeros(tree.states[root].action_count, np.int64)
    for place, action in enumerate(actions_of(tree, root)):
        if table.states[root].length:
            plies[place] = _plies_of_move(tree, table, outcomes, action)
            continue
        state = tree.actions[action].first_child
        while state != NO_NODE and plies[place] < NO_WIN:
            fastest = NO_WIN
            for move in actions_of(tree, state):
                fastest = min(fastest, _plies_of_move(tree, table, outcomes, move))
            plies[place], state = max(plies[place], fastest), tree.states[state].next_sibling
    return plies
