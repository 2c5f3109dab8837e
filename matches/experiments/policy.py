"""A learner's recommendation in the game's own terms."""

import functools
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from tree_builder.games.referee import View
from tree_builder.mdp.tree import NO_NODE, ROOT, Tree

Observations = tuple[Hashable, ...]
LEVELS_SHOWN = 40


class Policy(Mapping[Observations, Any]):
    """From a seat's observations so far to its action, for the states that were met and that its own actions lead to.

    The table is made when it is first read, since a long game's is far larger than the tree.
    """

    def __init__(self, tree: Tree, choices: np.ndarray, view_of_state: Callable[[int], View]) -> None:
        self._tree, self._choices, self._view_of_state = tree, choices, view_of_state

    @functools.cached_property
    def _table(self) -> dict[Observations, Any]:
        table, states, actions = {}, self._tree.states, self._tree.actions
        pending: list[tuple[int, Observations]] = [(ROOT, ())]
        for parent, past in pending:
            state = int(actions["first_child"][self._choices[parent]])
            while state != NO_NODE:
                view = self._view_of_state(state)
                seen = (*past, view.history[-1])
                table[seen] = view.actions[actions["label"][self._choices[state]]]
                pending.append((state, seen))
                state = int(states["next_sibling"][state])
        return table

    def __getitem__(self, observations: Observations) -> Any:
        return self._table[observations]

    def __iter__(self) -> Iterator[Observations]:
        return iter(self._table)

    def __len__(self) -> int:
        return len(self._table)

    def __repr__(self) -> str:
        return repr(self._table)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, such as one sent to another process, is a plain dict."""
        return dict, (self._table,)


def policy_tree(policy: Mapping[Observations, Any]) -> list[dict[str, Any]]:
    """The policy as nested lists of `observation`, `action` and `next`, to a depth of LEVELS_SHOWN."""
    below: dict[Observations, list[dict[str, Any]]] = {(): []}
    for seen in sorted(
        (seen for seen in policy if len(seen) <= LEVELS_SHOWN), key=lambda seen: (len(seen), str(seen[-1]))
    ):
        below[seen] = []
        below[seen[:-1]].append({"observation": str(seen[-1]), "action": str(policy[seen]), "next": below[seen]})
    return below[()]


def policy_lines(tree: list[dict[str, Any]], indent: str = "  ") -> Iterator[str]:
    for node in tree:
        yield f"{indent}{node['observation']} -> {node['action']}"
        yield from policy_lines(node["next"], indent + "  ")
