"""Solves a row of the table: after each of our moves, the opponent senses and replies by a plan of its own."""

import numpy as np

from tree_builder.deadline import Deadline
from tree_builder.opponent import Outlooks
from tree_builder.turns.builder import TurnTree


class Replies:
    """Gives the losses of the replies for one tree's rows. A loss counts `trust` times, and levels off at 1."""

    def __init__(self, turn: TurnTree, outlook: Outlooks, trust: float) -> None:
        self._turn, self._outlook, self._trust = turn, outlook, trust
        self._seen: dict[int, np.ndarray] = {}  # by row and column: the chance of going unseen, then of each sense

    def __call__(self, row: int, deadline: Deadline) -> np.ndarray | None:
        """By column: the loss of the reply that is counted on. None if the deadline came first."""
        turn = self._turn
        if not (outlook := self._outlook(turn.boards[row], deadline)):
            return None
        start, length = turn.table.rows[row].item()
        taken = turn.requests[turn.table.cells["source"][start : start + length]]
        places = np.argmax(taken[:, np.newaxis] == outlook.moves, axis=1)
        if outlook.unseen is not None and outlook.looks is not None:
            self._seen[row] = np.column_stack([outlook.unseen, outlook.looks])[places].astype(np.float32)
        return np.tanh(self._trust * outlook.losses[places])

    def expected(self, state: int, action: int) -> tuple[float, np.ndarray] | None:
        """The chance that a move goes unseen, and of each sense of theirs, over the state's rows that were solved."""
        members = self._turn.members(state)
        members = members[np.isin(members["row"], list(self._seen))]
        if not len(members):
            return None
        column, weights = self._turn.tree.actions[action]["label"], members["probability"]
        mean = np.average([self._seen[row][column] for row in members["row"].tolist()], axis=0, weights=weights)
        return float(mean[0]), mean[1:]
