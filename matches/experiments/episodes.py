"""The two ways to feed a learner a problem's episodes, and to read its tree back in the game's terms."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from bot.learners.episodic.driver import Choose, Driver
from matches.experiments.learners import AnyLearner
from matches.experiments.problem import Problem
from tree_builder.games.referee import View, check_offer
from tree_builder.games.sampling import Sampler
from tree_builder.mdp.tree import ROOT


@dataclass
class Compiled:
    """Plays the episodes of an enumerated game."""

    problem: Problem
    player: AnyLearner
    generator: np.random.Generator

    def advance(self, until: int) -> None:
        assert self.problem.environment is not None
        self.player.run(self.problem.environment, until, self.generator)

    def views(self) -> Callable[[int], View]:
        """A function from a state of the learner's tree to what the player sees there."""
        view, labels = self.problem.view, self.player.recommendation()[0].states["label"]
        assert view is not None
        return lambda state: view(int(labels[state]))


@dataclass
class Sampled:
    """Plays episodes through the game's Python rules."""

    problem: Problem
    player: AnyLearner
    generator: np.random.Generator
    _views: list[View] = field(default_factory=lambda: [View((), ())])  # by state, with the last observation alone
    # By the state before, the index of the action taken there and the observation. Like the learner's tree, it numbers
    # the states in the order in which they are met.
    _states: dict[tuple[int, int, Hashable], int] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._game = self.problem.rules_for_a_run()

    def advance(self, until: int) -> None:
        assert isinstance(self.player, Driver)
        while self.player.episodes < until and not self.player.stopped:
            self.player.play(self._episode)

    def _episode(self, choose: Choose) -> float:
        state, index = ROOT, 0

        def noting(observation: Hashable, actions: Sequence[Any]) -> Any:
            nonlocal state, index
            state = self._states.setdefault((state, index, observation), len(self._views))
            if state == len(self._views):
                self._views.append(View((observation,), actions))
            check_offer(observation, self._views[state].actions, actions)
            index = choose(observation, range(len(actions)))
            return actions[index]

        seat = self.problem.seat
        return self._game.payoffs(Sampler(seat, noting, self.generator, self.problem.opponent))[seat]

    def views(self) -> Callable[[int], View]:
        return self._views.__getitem__
