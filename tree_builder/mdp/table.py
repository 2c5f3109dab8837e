"""Values that many edges of a tree share.

A row is one hidden situation, with a cell for each action that can be taken in it. A state that ends a
turn has members: the rows that it may be, with their probabilities. The action labelled `c` there is worth the mean of
its members' cells in column `c`. One row is a member of many states, so one rollout informs many edges.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tree_builder.mdp.tree import Tree, grown, new_tree, reserve

CELL = np.dtype(
    [
        ("value", np.float64),  # in [0, 1], from the highest step reached
        ("source", np.int32),  # the cell that stands for this one: itself, or one in its row with the same outcome
        ("row", np.int32),
        ("step", np.int32),  # rollouts so far, each deeper than the last; EXACT if none could change the value
    ],
    align=True,
)
EXACT = 1_000
SPAN = np.dtype([("start", np.int32), ("length", np.int32)])
MEMBER = np.dtype([("row", np.int32), ("probability", np.float32)])
USED = np.dtype([("cells", np.int64), ("rows", np.int64), ("members", np.int64)])


class Table(NamedTuple):
    cells: np.ndarray  # CELL
    rows: np.ndarray  # SPAN of cells; the rows of one state are equally long
    members: np.ndarray  # MEMBER
    states: np.ndarray  # SPAN of members, by state; empty for a state within a turn
    used: np.ndarray  # USED, (1,)


def _new_table() -> Table:
    return Table(*(np.zeros(1, kind) for kind in (CELL, SPAN, MEMBER, SPAN, USED)))


@dataclass
class SharedTree:
    """A tree with its table. Growing may replace the arrays, so read them from here each time."""

    tree: Tree = field(default_factory=new_tree)
    table: Table = field(default_factory=_new_table)

    def members(self, state: int) -> np.ndarray:
        """MEMBER: the rows that a state may be. A state within a turn has none."""
        start, length = self.table.states[state].item()
        return self.table.members[start : start + length]

    def reserve(self, states: int = 0, actions: int = 0, cells: int = 0, rows: int = 0, members: int = 0) -> None:
        """Makes room for that many more of each."""
        self.tree = reserve(self.tree, states, actions)
        table, used = self.table, self.table.used[0]
        self.table = Table(
            grown(table.cells, used["cells"] + cells),
            grown(table.rows, used["rows"] + rows),
            grown(table.members, used["members"] + members),
            grown(table.states, len(self.tree.states)),
            table.used,
        )
