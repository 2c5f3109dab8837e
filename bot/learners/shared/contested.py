"""Which move to expand next: one on which the leading policies differ, or would if expansions went against them."""

import numpy as np

from tree_builder.kernels import int64, kernel
from tree_builder.mdp.backup import Values, policy_reach
from tree_builder.mdp.table import Table
from tree_builder.mdp.tree import NO_NODE, Tree, actions_of


@kernel
def contested_move(
    tree: Tree, table: Table, order: np.ndarray, policy: np.ndarray, values: Values, doubts: np.ndarray
) -> tuple[float, int]:
    """The move whose doubt counts most in the states that `policy` reaches, after what is at stake there.

    That is a state's best move by `values`, and any other that the two doubts leave a chance of being better.
    """
    reach, most, found = np.empty(len(tree.states)), 0.0, int64(NO_NODE)
    policy_reach(tree, order, policy, reach)
    for state in order:
        if not reach[state] or not table.states[state].length:
            continue
        best = values.policy[state]
        for action in actions_of(tree, state):
            overlap = values.of_action[action] + doubts[action] - values.of_action[best] + doubts[best]
            stake = reach[state] * min(overlap, 2 * doubts[action])
            if stake > most or (stake == most and action == best):
                most, found = stake, int64(action)
    return most, found
