"""Extends an edge, one of our moves in one state, by further turns of both sides."""

import numpy as np

from tree_builder.belief.candidates import Candidates
from tree_builder.belief.observations import giving, results_of
from tree_builder.deadline import Deadline
from tree_builder.opponent import Foresight, Line
from tree_builder.turns.builder import TurnTree
from tree_builder.turns.sampling import draw
from tree_builder.turns.tuning import TREE_TUNING, TreeTuning


class Extensions:
    """For the edges of one tree, by `turns` more of our turns.

    A cell's value is that of players who see everything from the reply on. An extension does not replace that deep
    value by its own shallow one. It finds what each side gives away for not seeing, against a player who sees
    everything on the same boards and at the same depth, and corrects the value by that.
    """

    def __init__(
        self,
        turn: TurnTree,
        foresight: Foresight,
        turns: int,
        trust: float,
        random: np.random.Generator,
        tuning: TreeTuning = TREE_TUNING,
    ) -> None:
        self._trust, self._tuning = trust, tuning
        self._turn, self._foresight, self._turns, self._random = turn, foresight, turns, random

    def __call__(self, state: int, cell: int, deadline: Deadline) -> float | None:
        """What to add to the cell's value, when we know no more than in that state. None if the deadline came first."""
        turn, members = self._turn, self._turn.members(state)
        row, value = turn.table.cells[cell][["row", "value"]].item()
        members = members[np.argsort(members["row"] != row, kind="stable")]
        types = np.zeros((len(members), 0), np.float32)
        held = Candidates(turn.boards.take(members["row"]), members["probability"].astype(np.float64), types)
        [result] = results_of(held.boards[:1], int(turn.requests[cell]))
        boards, weights, _ = giving(held, result)
        others, drawn = draw(weights[1:], self._tuning.extension_boards, self._random)
        boards, weights = boards.take(np.append(0, 1 + others)), np.append(weights[0], drawn)
        swing = self._foresight(Line(boards, weights / weights.sum(), result.taken, self._turns, self._trust), deadline)
        return swing.won * (1 - value) - swing.lost * value if swing else None
