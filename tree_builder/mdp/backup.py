"""The best policy of a tree and its value, in one pass from the leaves up."""

from typing import NamedTuple

import numpy as np

from tree_builder.kernels import inline, kernel
from tree_builder.mdp.tree import NO_NODE, Tree, actions_of


class Values(NamedTuple):
    """Expected returns from a node on, given that it is reached, under the best policy."""

    of_state: np.ndarray  # float64, (state capacity,)
    of_action: np.ndarray  # float64, (action capacity,)
    policy: np.ndarray  # int32, (state capacity,): the best action of each state; the first among equals


def new_values(tree: Tree) -> Values:
    states, actions = len(tree.states), len(tree.actions)
    return Values(np.zeros(states), np.zeros(actions), np.zeros(states, np.int32))


@inline
def value_below(tree: Tree, action: int, of_state: np.ndarray) -> float:
    """The mean value of an action's children."""
    value, child = 0.0, tree.actions[action].first_child
    while child != NO_NODE:
        value += tree.states[child].probability * of_state[child]
        child = tree.states[child].next_sibling
    return value


@inline
def back_up_action(tree: Tree, action: int, payoffs: np.ndarray, values: Values) -> float:
    """Values an action: its known reward, plus `payoffs[action]`, plus the mean value of its children.

    `payoffs` is the learner's estimate of what the action collects in the episodes that end with it, already
    multiplied by their probability.
    """
    value = tree.actions[action].reward + payoffs[action] + value_below(tree, action, values.of_state)
    values.of_action[action] = value
    return value


@inline
def back_up_state(tree: Tree, state: int, payoffs: np.ndarray, values: Values) -> None:
    """Values a state and its actions from the values of their children."""
    best_action, best_value = tree.states[state].first_action, -np.inf
    for action in actions_of(tree, state):
        value = back_up_action(tree, action, payoffs, values)
        if value > best_value:
            best_action, best_value = action, value
    values.of_state[state] = best_value
    values.policy[state] = best_action


@kernel
def back_up(tree: Tree, order: np.ndarray, payoffs: np.ndarray, values: Values) -> None:
    """Fills `values` for the states in `order`, which lists parents before children."""
    for index in range(len(order) - 1, -1, -1):
        back_up_state(tree, order[index], payoffs, values)


@kernel
def policy_reach(tree: Tree, order: np.ndarray, policy: np.ndarray, reach: np.ndarray) -> None:
    """Fills `reach` with the probability that `policy`, started at `order[0]`, visits each state in `order`."""
    reach[order[0]] = 1.0
    for state in order[1:]:
        parent = tree.states[state].parent
        above = tree.actions[parent].state
        reach[state] = reach[above] * tree.states[state].probability if policy[above] == parent else 0.0
