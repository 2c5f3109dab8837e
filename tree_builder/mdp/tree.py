"""A tree MDP in flat arrays that grow in place.

A state is a whole history of our own actions and observations, so one path leads to it. Its actions lie side by
side. An action's children, one per observation that can follow, form a linked list, so that they can be added as
they are found. An action without children ends the episode.

Numbers never change as the tree grows, and a child's number is above its parent's: descending order is bottom-up.
"""

from typing import NamedTuple

import numpy as np

from tree_builder.kernels import inline, kernel

NO_NODE = -1
ROOT = 0

STATE = np.dtype(
    [
        ("label", np.int64),  # the observation that leads here, in the builder's own code
        ("probability", np.float64),  # of that observation, given the parent action
        ("parent", np.int32),  # an action, or NO_NODE for a root
        ("next_sibling", np.int32),
        ("first_action", np.int32),
        ("action_count", np.int32),
    ],
    align=True,
)
ACTION = np.dtype(
    [
        ("reward", np.float64),  # known in advance
        ("label", np.int32),  # what the action is, in the builder's own code
        ("state", np.int32),
        ("first_child", np.int32),
    ],
    align=True,
)
SIZE = np.dtype([("states", np.int64), ("actions", np.int64)])


class Tree(NamedTuple):
    states: np.ndarray  # STATE, (state capacity,)
    actions: np.ndarray  # ACTION, (action capacity,)
    size: np.ndarray  # SIZE, (1,): how much of each array is in use


def new_tree(state_capacity: int = 64, action_capacity: int = 256) -> Tree:
    """An empty tree. The first state added is ROOT."""
    return Tree(np.zeros(state_capacity, STATE), np.zeros(action_capacity, ACTION), np.zeros(1, SIZE))


def grown(array: np.ndarray, length: int) -> np.ndarray:
    """`array` itself if it has `length` rows, else a copy of at least twice the size, padded with zeros."""
    if len(array) >= length:
        return array
    larger = np.zeros((max(length, 2 * len(array)), *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


def reserve(tree: Tree, states: int, actions: int) -> Tree:
    """The same tree with room for that many more states and actions. Use the result from then on."""
    return Tree(
        grown(tree.states, state_count(tree) + states), grown(tree.actions, action_count(tree) + actions), tree.size
    )


@inline
def state_count(tree: Tree) -> int:
    return tree.size[0].states


@inline
def action_count(tree: Tree) -> int:
    return tree.size[0].actions


@inline
def has_room(tree: Tree, states: int, actions: int) -> bool:
    return state_count(tree) + states <= len(tree.states) and action_count(tree) + actions <= len(tree.actions)


@inline
def actions_of(tree: Tree, state: int) -> range:
    """For use in kernels only: numba cannot hand a range back to Python."""
    first = np.int64(tree.states[state].first_action)
    return range(first, first + tree.states[state].action_count)


@kernel
def add_state(tree: Tree, parent: int, label: int, probability: float, actions: int) -> int:
    """Adds a state under the action `parent`, with actions labelled 0 to `actions` - 1, and returns its number."""
    if not has_room(tree, 1, actions):
        raise IndexError("the tree is full: reserve room first")
    number, first_action = state_count(tree), action_count(tree)
    tree.size[0].states += 1
    tree.size[0].actions += actions

    state = tree.states[number]
    state.label = label
    state.probability = probability
    state.parent = parent
    state.next_sibling = NO_NODE
    state.first_action = first_action
    state.action_count = actions
    if parent != NO_NODE:
        state.next_sibling = tree.actions[parent].first_child
        tree.actions[parent].first_child = number

    for index in range(actions):
        action = tree.actions[first_action + index]
        action.reward = 0.0
        action.label = index
        action.state = number
        action.first_child = NO_NODE
    return number


@inline
def find_child(tree: Tree, action: int, label: int) -> int:
    """The state that follows `action` on the observation `label`, or NO_NODE."""
    child = tree.actions[action].first_child
    while child != NO_NODE and tree.states[child].label != label:
        child = tree.states[child].next_sibling
    return child


def children(tree: Tree, action: int) -> np.ndarray:
    found, child = [], int(tree.actions["first_child"][action])
    while child != NO_NODE:
        found.append(child)
        child = int(tree.states["next_sibling"][child])
    return np.array(found, np.int64)


@kernel
def subtree(tree: Tree, root: int) -> np.ndarray:
    """The states that some policy can reach from `root`, parents before children."""
    order = np.empty(state_count(tree), np.int32)
    order[0] = root
    visited, found = 0, 1
    while visited < found:
        for action in actions_of(tree, order[visited]):
            child = tree.actions[action].first_child
            while child != NO_NODE:
                order[found] = child
                found += 1
                child = tree.states[child].next_sibling
        visited += 1
    return order[:found]
