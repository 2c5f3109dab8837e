"""Expands one of our moves: its results, their reply with its capture notice, and our next turn on all that."""

from typing import NamedTuple

import numpy as np

from tree_builder.belief.candidates import Candidates
from tree_builder.belief.expansion import by_notice, expand_all, lost_square
from tree_builder.belief.observations import after_move, results_of
from tree_builder.deadline import Deadline
from tree_builder.opponent import Forecast
from tree_builder.rules.bitboards import Square
from tree_builder.rules.moves import MOVE_CODES, Move
from tree_builder.turns.builder import TurnTree
from tree_builder.turns.sampling import draw
from tree_builder.turns.states import Edge
from tree_builder.turns.tuning import TREE_TUNING, TreeTuning

_SHAPE = (MOVE_CODES, 65, 65)


class News(NamedTuple):
    """What we learn between a request and our next sense. It labels the state that follows."""

    taken: Move
    captured: Square
    lost: Square

    @property
    def label(self) -> int:
        return int(np.ravel_multi_index((self.taken, self.captured + 1, self.lost + 1), _SHAPE))

    @classmethod
    def of_label(cls, label: int) -> "News":
        taken, captured, lost = map(int, np.unravel_index(label, _SHAPE))
        return cls(taken, captured - 1, lost - 1)


def _sample(weights: np.ndarray, size: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, float]:
    """As `draw`, but likeliest first, and with the share of the weight that was kept as it was."""
    places, drawn = draw(weights, size, random)
    order = np.argsort(-weights[places], kind="stable")
    return places[order], drawn[order], float(drawn[drawn == weights[places]].sum() / weights.sum())


class Expander(NamedTuple):
    """A line on which a king is taken ends there, so the chances below a move may sum to less than 1."""

    turn: TurnTree
    forecast: Forecast
    tuning: TreeTuning = TREE_TUNING

    def grow(self, action: int, deadline: Deadline) -> float | None:
        turn, state = self.turn, int(self.turn.tree.actions[action]["state"])
        # The moves of one state are expanded on the same boards, so that chance does not tell them apart.
        random, members = np.random.default_rng(state), turn.members(state)
        places, weights, exactness = _sample(
            members["probability"].astype(np.float64), self.tuning.expansion_parents, random
        )
        types = np.tile(np.array(list(self.forecast.later_moves.shares.values()), np.float32), (len(places), 1))
        parents = Candidates(turn.boards.take(members["row"][places]), weights, types)
        results = [(result, after_move(parents, result)) for result in results_of(parents.boards, turn.request(action))]
        if not (results := [(result, after) for result, after in results if len(after.boards)]):
            return 1.0
        likeliest = max((after for _, after in results), key=lambda after: after.weights.sum())
        replies = self.forecast.replies(likeliest, deadline) if self.forecast.replies else self.forecast.later_moves
        if not replies or deadline.passed():
            return None

        groups = []
        for result, after in results:
            boards, weights, _ = expand_all(after, replies)
            for alike in by_notice(boards):
                news = News(result.taken, result.capture_square, lost_square(after.boards[0], boards[alike[0]]))
                groups.append((np.full(len(alike), news.label), boards.take(alike), weights[alike]))
        labels, boards, weights = map(np.concatenate, zip(*groups, strict=True))
        places, weights, kept = _sample(weights, self.tuning.expansion_boards, random)
        for label in np.unique(labels[places]).tolist():
            own = labels[places] == label
            turn.add_later_turn(Edge(action, label, weights[own].sum()), boards.take(places[own]), weights[own])
        return exactness * kept
