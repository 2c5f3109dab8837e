"""Runs a game's rules down every path, and writes the game down as a graph."""

import functools
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tree_builder.games.graph import CHANCE, END, Graph, new_nodes
from tree_builder.games.own_chance import Generators, draws_chance
from tree_builder.games.referee import EpisodeOver, Option, Referee, View, check_offer

# Limits on enumerating: the graph's size, and the draws and decisions on one path and on all together.
MOST_EDGES, MOST_DEPTH, MOST_STEPS = 200_000, 100, 1_000_000
# A user's code must repeat itself in at least this many calls before its figures count as exact.
FEWEST_REPEATS = 1000
_OWN_CHANCE = "its rules draw chance of their own, not through referee.chance"
_TWO_COURSES = (
    "its rules took two courses on the same answers of the referee. They draw chance of their own, keep something"
    " between episodes, or show an observation that does not equal itself the next time"
)

Play = Callable[[Referee], tuple[float, float]]  # one episode, which gives each seat's payoff


class NotEnumerableError(ValueError):
    """Says why a game can only be sampled."""


class Unfolded(NamedTuple):
    graph: Graph
    view: Callable[[int], View]  # by a node's view number


class _Step(NamedTuple):
    asked: tuple[int, int, list[float]]  # the node's player, view and probabilities
    first_edge: int
    taken: int  # the index of an edge of the node


def repeat_order(count: int) -> list[int]:
    """Each index below `count` at least once, shuffled so that no cycle in the code under test keeps step."""
    return (np.random.default_rng(0).permutation(max(count, FEWEST_REPEATS)) % count).tolist() if count else []


def unfold(play: Play, trusted: bool) -> Unfolded:
    """Unless the rules are `trusted`, every path is played again, to show that the referee's answers decide it."""
    enumerator = _Enumerator(play)
    if trusted:
        return enumerator.enumerate()
    generators = Generators()
    try:
        unfolded = enumerator.enumerate()
        if draws_chance(enumerator.replay):
            raise NotEnumerableError(_OWN_CHANCE)
    except NotEnumerableError:
        generators.restore()  # so that the sampled run does not depend on how far this got
        raise
    return unfolded


class _Enumerator:
    """A referee that plays the rules once for each ending, and writes down the nodes that it meets."""

    def __init__(self, play: Play) -> None:
        self._play = play
        self._nodes: list[tuple[int, int, int]] = []  # player, view, edge count
        self._children: list[int] = []
        self._probabilities: list[float] = []
        self._endings: dict[int, tuple[list[_Step], tuple[float, float]]] = {}  # by node: its path and payoffs
        self._view_numbers: dict[Hashable, int] = {}
        self._views: list[View] = []
        self._path: list[_Step] = []
        self._depth = self._steps = 0
        self._recall: list[tuple[int, int] | None] = []  # by seat: its last view and action
        self._is_replaying = False

    def enumerate(self) -> Unfolded:
        while not self._nodes or self._next_path():
            payoffs = self._follow_path()
            self._endings[len(self._nodes)] = list(self._path), payoffs
            self._add_node(END, 0, [])
        payoff_table = np.zeros((2, len(self._nodes)))
        payoff_table[:, list(self._endings)] = np.transpose([payoffs for _, payoffs in self._endings.values()])
        nodes = new_nodes(*np.transpose(self._nodes))
        graph = Graph(nodes, np.array(self._children, np.int32), np.array(self._probabilities), payoff_table)
        return Unfolded(graph, self._views.__getitem__)

    def replay(self) -> None:
        """Raises NotEnumerableError unless each path that was enumerated goes the same way again."""
        self._is_replaying, endings = True, list(self._endings.values())
        for index in repeat_order(len(endings)):
            self._path, payoffs = endings[index]
            if self._follow_path() != payoffs:
                raise NotEnumerableError(_TWO_COURSES)

    def chance(self, weights: Mapping[Option, float]) -> Option:
        return list(weights)[self._branch(CHANCE, 0, list(weights.values()))]

    def choose(self, observation: Hashable, actions: Sequence[Option], seat: int = 0) -> Option:
        last = self._recall[seat]
        view = self._view_numbers.setdefault((seat, last, observation), len(self._views))
        if view == len(self._views):
            past = (*self._views[last[0]].history, self._views[last[0]].actions[last[1]]) if last else ()
            self._views.append(View((*past, observation), actions))
        check_offer(observation, self._views[view].actions, actions)
        index = self._branch(seat, view, _uniform(len(actions)))
        self._recall[seat] = (view, index)
        return actions[index]

    def _follow_path(self) -> tuple[float, float]:
        """Plays an episode along the path, which grows by first edges if the episode goes on."""
        self._depth, self._recall = 0, [None, None]
        payoffs = self._play(self)
        if self._depth < len(self._path):
            raise NotEnumerableError(_TWO_COURSES)
        return payoffs

    def _branch(self, player: int, view: int, probabilities: list[float]) -> int:
        asked = player, view, probabilities
        if not self._is_replaying:
            self._steps += 1
            if self._steps > MOST_STEPS or self._depth >= MOST_DEPTH or len(self._children) > MOST_EDGES:
                raise EpisodeOver(NotEnumerableError("it is too large"))
            if self._depth == len(self._path):
                step = _Step(asked, len(self._children), 0)
                self._add_node(*asked)
                self._path.append(step)
        if self._depth == len(self._path) or self._path[self._depth].asked != asked:
            raise EpisodeOver(NotEnumerableError(_TWO_COURSES))
        self._depth += 1
        return self._path[self._depth - 1].taken

    def _add_node(self, player: int, view: int, probabilities: list[float]) -> None:
        if self._path:
            self._children[self._path[-1].first_edge + self._path[-1].taken] = len(self._nodes)
        self._nodes.append((player, view, len(probabilities)))
        self._children += [0] * len(probabilities)
        self._probabilities += probabilities

    def _next_path(self) -> bool:
        while self._path:
            step = self._path.pop()
            if step.taken + 1 < len(step.asked[2]):
                self._path.append(step._replace(taken=step.taken + 1))
                return True
        return False


@functools.lru_cache(maxsize=64)
def _uniform(count: int) -> list[float]:
    return [1 / count] * count
