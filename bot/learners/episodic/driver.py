"""The Python side of any learner that grows a tree from sampled episodes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from bot.learners.episodic.experience import BEGIN, episode_count, new_experience, with_room
from tree_builder.games.graph import Environment
from tree_builder.mdp.tree import NO_NODE, Tree, find_child, has_room, state_count

Choose = Callable[[Hashable, Sequence[Any]], Any]


class Driver(ABC):
    """Feeds a learner's kernels, from Python episodes or from a compiled environment, and gives them room."""

    def __init__(self, payoff_range: tuple[float, float]) -> None:
        self._low, self._high = map(float, payoff_range)
        if not -math.inf < self._low < self._high < math.inf:
            raise ValueError(f"payoff_range must be finite and run from low to high, not {payoff_range}")
        self.experience = new_experience()
        self.total_payoff = 0.0
        self._labels: dict[Hashable, int] = {}

    @property
    def episodes(self) -> int:
        return episode_count(self.experience)

    @property
    def visits(self) -> np.ndarray:
        """By action of the tree, the episodes that took it."""
        return self.experience.tallies["visits"]

    @property
    def stopped(self) -> bool:
        """Whether the learner has met its stopping rule."""
        return False

    def play(self, episode: Callable[[Choose], float]) -> None:
        """Learns from one episode, unless the learner has stopped.

        `episode(choose)` calls `choose(observation, actions)` at each decision and returns the payoff. If it raises,
        the learner is left as it was.
        """
        self._reserve(0, 0)
        if not self._begin():
            return
        steps: list[tuple[Hashable, int]] = []
        payoff = episode(self._follower(self._act, steps))
        if not self._low <= payoff <= self._high:
            raise ValueError(f"the payoff {payoff} is outside payoff_range, {self._low} to {self._high}")
        self._reserve(len(steps), sum(actions for _, actions in steps))
        labelled = [(self._labels.setdefault(seen, len(self._labels)), actions) for seen, actions in steps]
        self._learn(labelled, (payoff - self._low) / (self._high - self._low))
        self.total_payoff += payoff

    def policy(self) -> Choose:
        """A `choose` for one episode that follows the recommended policy. In a state never met it takes the first."""
        tree, policy = self.recommendation()
        return self._follower(lambda state, _: 0 if state == NO_NODE else tree.actions["label"][policy[state]], [])

    def run(self, environment: Environment, until: int, generator: np.random.Generator) -> None:
        """Plays compiled episodes until there have been `until` in all, or the learner stops."""
        while self.episodes < until and not self.stopped:
            self._reserve(environment.most_decisions, environment.most_decisions * environment.most_actions)
            self.total_payoff += self._run(environment, until, generator)

    def recommendation(self) -> tuple[Tree, np.ndarray]:
        """The tree so far, and the recommended action of each of its states."""
        return self.experience.tree, self.experience.values.policy

    def recommended(self) -> Iterator[tuple[Any, int, float]]:
        """For each state that `play` met: its observation, the index of its best action, and its value in [0, 1]."""
        tree, values, observations = self.experience.tree, self.experience.values, list(self._labels)
        for state in range(1, state_count(tree)):
            index = int(tree.actions["label"][values.policy[state]])
            yield observations[tree.states["label"][state]], index, float(values.of_state[state])

    def _follower(self, act: Callable[[int, int], int], steps: list[tuple[Hashable, int]]) -> Choose:
        """A `choose` that walks down the tree by `act`, and notes each observation and action count in `steps`."""
        action = BEGIN

        def choose(observation: Hashable, actions: Sequence[Any]) -> Any:
            nonlocal action
            state = self._state_after(action, observation)
            tree = self.experience.tree
            if len(actions) == 0:
                raise ValueError(f"there is no action to choose after the observation {observation!r}")
            if state != NO_NODE and tree.states["action_count"][state] != len(actions):
                raise ValueError(f"one history, ending in {observation!r}, has offered different actions")
            index = int(act(state, len(actions)))
            action = NO_NODE if state == NO_NODE else int(tree.states["first_action"][state]) + index
            steps.append((observation, len(actions)))
            return actions[index]

        return choose

    def _state_after(self, action: int, observation: Hashable) -> int:
        if action == NO_NODE or observation not in self._labels:
            return NO_NODE
        return find_child(self.experience.tree, action, self._labels[observation])

    def _reserve(self, states: int, actions: int) -> None:
        if not has_room(self.experience.tree, states, actions):
            self.experience = with_room(self.experience, states, actions)
            self._grow()

    @abstractmethod
    def _grow(self) -> None:
        """Sizes the learner's own arrays to `self.experience`."""

    @abstractmethod
    def _begin(self) -> bool:
        """Prepares an episode. False if the learner stops instead."""

    @abstractmethod
    def _act(self, state: int, actions: int) -> int:
        """The index of the action to take in `state`, which is NO_NODE if it is not in the tree yet."""

    @abstractmethod
    def _learn(self, steps: list[tuple[int, int]], outcome: float) -> None:
        """Takes in the episode just acted: the label and action count of each state, and the return in [0, 1]."""

    @abstractmethod
    def _run(self, environment: Environment, until: int, generator: np.random.Generator) -> float:
        """Plays compiled episodes while there is room, and returns the sum of their payoffs."""
