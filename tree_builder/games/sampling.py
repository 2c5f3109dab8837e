"""Runs a game's rules down one path, drawn at random."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tree_builder.games.referee import History, Option, View
from tree_builder.games.strategy import Strategy, action_chances


@dataclass
class Sampler:
    """A referee for one episode: `decide` acts for `seat`, and the other seat plays by `opponent` or uniformly."""

    seat: int
    decide: Callable[[Hashable, Sequence[Any]], Any]
    generator: np.random.Generator
    opponent: Strategy | None = None
    _opponent_past: History = ()

    def chance(self, weights: Mapping[Option, float]) -> Option:
        return list(weights)[self.generator.choice(len(weights), p=list(weights.values()))]

    def choose(self, observation: Hashable, actions: Sequence[Option], seat: int = 0) -> Option:
        if seat == self.seat:
            return self.decide(observation, actions)
        if self.opponent is None:
            return actions[int(self.generator.integers(len(actions)))]
        view = View((*self._opponent_past, observation), actions)
        action = actions[int(self.generator.choice(len(actions), p=action_chances(self.opponent, view)))]
        self._opponent_past = (*view.history, action)
        return action
