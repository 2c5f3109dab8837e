"""What a learner's policy and past play are truly worth."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from tree_builder.games.graph import END, Environment, edges_of
from tree_builder.kernels import int64, kernel
from tree_builder.mdp.backup import Values, back_up, new_values
from tree_builder.mdp.tree import (
    NO_NODE,
    ROOT,
    Tree,
    action_count,
    add_state,
    find_child,
    new_tree,
    reserve,
    state_count,
)

# A learner's tree starts with a state whose only action is to begin the episode.
BEGIN = 0


class Solved(NamedTuple):
    """The whole tree MDP of an environment, labelled as a learner labels it, with its true values."""

    tree: Tree
    values: Values


@kernel
def policy_value(environment: Environment, tree: Tree, policy: np.ndarray) -> float:
    """The expected payoff of `policy`, which takes the first action wherever `tree` has no state."""
    value = 0.0
    pending = [(int64(0), int64(BEGIN), 1.0)]
    while pending:
        node, action, weight = pending.pop()
        value += weight * environment.payoffs[node]
        if environment.nodes[node].player == environment.seat:
            state = NO_NODE if action == NO_NODE else find_child(tree, action, environment.nodes[node].view_number)
            action = NO_NODE if state == NO_NODE else policy[state]
            edge = environment.nodes[node].first_edge + (0 if state == NO_NODE else tree.actions[action].label)
            pending.append((int64(environment.children[edge]), action, weight))
            continue
        for edge in edges_of(environment.nodes, node):
            if environment.probabilities[edge] > 0:
                pending.append((int64(environment.children[edge]), action, weight * environment.probabilities[edge]))
    return value


def solve(environment: Environment) -> Solved:
    """Builds and backs up the whole tree, in Python: for games of up to some thousands of states."""
    tree = new_tree()
    add_state(tree, NO_NODE, 0, 1.0, 1)
    pending = [(BEGIN, [(0, 1.0)])]
    while pending:
        action, belief = pending.pop()
        tree.actions["reward"][action], views = _next_views(environment, belief)
        for view, nodes in views.items():
            total = sum(weight for _, weight in nodes)
            actions = int(environment.nodes["edge_count"][nodes[0][0]])
            tree = reserve(tree, 1, actions)
            state = add_state(tree, action, view, total, actions)
            edges = [(environment.nodes["first_edge"][node], weight / total) for node, weight in nodes]
            for index in range(actions):
                following = [(environment.children[first + index], weight) for first, weight in edges]
                pending.append((int(tree.states["first_action"][state]) + index, following))
    values = new_values(tree)
    back_up(tree, np.arange(state_count(tree), dtype=np.int32), np.zeros(len(tree.actions)), values)
    return Solved(tree, values)


def _next_views(
    environment: Environment, belief: list[tuple[int, float]]
) -> tuple[float, dict[int, list[tuple[int, float]]]]:
    """The weighted payoff of the paths that end before the seat acts again, and the other paths by their view."""
    ended, views = 0.0, defaultdict(list)
    while belief:
        node, weight = belief.pop()
        player, view, first_edge, edge_count = environment.nodes[node].item()
        if player == END:
            ended += weight * environment.payoffs[node]
        elif player == environment.seat:
            views[view].append((node, weight))
        else:
            edges = first_edge + np.flatnonzero(environment.probabilities[first_edge : first_edge + edge_count])
            belief += zip(environment.children[edges], weight * environment.probabilities[edges], strict=True)
    return ended, views


def action_gaps(solved: Solved, tree: Tree) -> np.ndarray:
    """For each action of a learner's `tree`, what taking it loses against the best action there.

    Summed over the actions played, this has the expectation of the regret, without the noise of the payoffs.
    """
    counterparts = np.zeros(action_count(tree), np.int64)
    for state in range(ROOT + 1, state_count(tree)):
        label, parent, first, count = tree.states[["label", "parent", "first_action", "action_count"]][state].item()
        counterpart = find_child(solved.tree, int(counterparts[parent]), label)
        counterparts[first : first + count] = solved.tree.states["first_action"][counterpart] + np.arange(count)
    return solved.values.of_state[solved.tree.actions["state"][counterparts]] - solved.values.of_action[counterparts]
