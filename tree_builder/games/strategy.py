"""An opponent written as one Python function, and the probabilities that it gives to its actions."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tree_builder.games.enumeration import Unfolded, repeat_order
from tree_builder.games.own_chance import draws_chance
from tree_builder.games.referee import History, View, normalised

Strategy = Callable[[History, Sequence[Any]], Any]
"""Given a history and the actions there, returns one of them or a mapping from actions to weights."""

_USE_WEIGHTS = "return weights instead of drawing, and keep nothing between calls"


def action_chances(strategy: Strategy, view: View) -> list[float]:
    answer = strategy(view.history, list(view.actions))
    try:
        weighted = normalised(answer).items() if isinstance(answer, Mapping) else [(answer, 1.0)]
        chances = {list(view.actions).index(action): chance for action, chance in weighted}
    except (ValueError, TypeError):
        raise ValueError(
            f"after {view.history!r} the opponent returned {answer!r}: it should be one of {list(view.actions)},"
            " or a mapping from them to finite weights, none negative and one positive"
        ) from None
    return [chances.get(index, 0.0) for index in range(len(view.actions))]


def edge_chances(unfolded: Unfolded, seat: int, strategy: Strategy) -> np.ndarray:
    """The graph's probabilities, but with `seat` playing by `strategy`, which is asked about each of its views."""
    nodes, probabilities = unfolded.graph.nodes, unfolded.graph.probabilities.copy()
    own = np.sort(nodes[nodes["player"] == seat], order="view_number")
    numbers, starts, counts = np.unique(own["view_number"], return_index=True, return_counts=True)
    views = [unfolded.view(number) for number in numbers.tolist()]
    answers = [action_chances(strategy, view) for view in views]

    def ask_again() -> None:
        for index in repeat_order(len(views)):
            if action_chances(strategy, views[index]) != answers[index]:
                raise ValueError(f"after {views[index].history!r} the opponent gave two answers: {_USE_WEIGHTS}")

    if draws_chance(ask_again):
        raise ValueError(f"the opponent draws chance of its own: {_USE_WEIGHTS}")
    for chances, start, count in zip(answers, starts, counts, strict=True):
        probabilities[own["first_edge"][start : start + count, np.newaxis] + np.arange(len(chances))] = chances
    return probabilities
