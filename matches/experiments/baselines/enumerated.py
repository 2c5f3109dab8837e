"""Plain UCB and LUCB: every policy is listed, and is an arm that shares nothing with the others."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from bot.learners.episodic.experience import BEGIN
from bot.learners.episodic.lean import inline, kernel
from bot.learners.episodic.widths import rarity, tuned_scale
from tree_builder.games.graph import END, Environment, run_to_decision, take_action
from tree_builder.kernels import int64
from tree_builder.mdp.tree import NO_NODE, ROOT, Tree, find_child, state_count

NAMES = ("ucb", "lucb")
MOST_POLICIES = 5000


class Bandit(NamedTuple):
    paired: bool
    proven: bool
    constant: float
    delta: float
    epsilon: float  # on returns in [0, 1]; −inf never stops
    tree: Tree
    policies: np.ndarray  # int32, (arms, states)
    pulls: np.ndarray  # int64, (arms,)
    means: np.ndarray  # float64, (arms,)
    rarities: np.ndarray  # float64, (arms,)
    visits: np.ndarray  # int64, (actions,)


class EnumeratedLearner:
    """A bandit over the policies of `tree`, which is the whole tree of the environment that it will run in."""

    def __init__(
        self,
        name: str,
        payoff_range: tuple[float, float],
        tree: Tree,
        epsilon: float | None,
        delta: float,
        constant: float,
        proven: bool,
    ) -> None:
        self._low, self._high = map(float, payoff_range)
        policies = policy_table(tree)
        scaled_epsilon = -math.inf if epsilon is None else epsilon / (self._high - self._low)
        arms = len(policies)
        counts = (
            np.zeros(arms, np.int64),
            np.zeros(arms),
            np.full(arms, rarity(0)),
            np.zeros(len(tree.actions), np.int64),
        )
        self.bandit = Bandit(name == "lucb", proven, constant, delta, scaled_epsilon, tree, policies, *counts)
        self.total_payoff = 0.0
        self.stopped = False
        self._due = NO_NODE

    @property
    def episodes(self) -> int:
        return int(self.visits[BEGIN])

    @property
    def visits(self) -> np.ndarray:
        return self.bandit.visits

    def run(self, environment: Environment, until: int, generator: np.random.Generator) -> None:
        total, self._due, self.stopped = _run_episodes(
            self.bandit, environment, self._low, self._high, generator, until, self._due
        )
        self.total_payoff += total

    def recommendation(self) -> tuple[Tree, np.ndarray]:
        """LUCB recommends the arm of best mean, and UCB the most pulled."""
        bandit = self.bandit
        return bandit.tree, bandit.policies[np.argmax(bandit.means if bandit.paired else bandit.pulls)]


def policy_table(tree: Tree) -> np.ndarray:
    """Lists every policy, as a row of each state's action. Policies that differ only in unreached states are one."""
    first_actions = tree.states["first_action"][: state_count(tree)]
    choices = _choices(tree, ROOT)
    table = np.tile(first_actions, (len(choices), 1))
    for policy, actions in zip(table, choices, strict=True):
        policy[tree.actions["state"][actions]] = actions
    return table


def _choices(tree: Tree, state: int) -> list[list[int]]:
    found: list[list[int]] = []
    first = int(tree.states["first_action"][state])
    for action in range(first, first + tree.states["action_count"][state]):
        children = np.flatnonzero(tree.states["parent"][: state_count(tree)] == action)
        below = [_choices(tree, int(child)) for child in children]
        if len(found) + math.prod(map(len, below)) > MOST_POLICIES:
            raise ValueError(f"ucb and lucb list every policy, and this game has over {MOST_POLICIES}")
        found += [[action, *itertools.chain(*parts)] for parts in itertools.product(*below)]
    return found


@inline
def _scale(bandit: Bandit) -> float:
    """The proven width is LUCB1's, sqrt(ln(5 K t⁴ / 4δ) / 2n) for K arms."""
    time = max(bandit.visits[BEGIN], 1)
    if bandit.proven:
        return math.sqrt((math.log(1.25 * len(bandit.pulls) / bandit.delta) + 4 * math.log(time)) / 2)
    return tuned_scale(bandit.constant, bandit.delta, time)


@kernel
def _best_arm(bandit: Bandit, scale: float, barred: int) -> tuple[int, float]:
    best, best_bound = barred, -np.inf
    for arm in range(len(bandit.pulls)):
        bound = bandit.means[arm] + scale * bandit.rarities[arm]
        if bound > best_bound and arm != barred:
            best, best_bound = arm, bound
    return best, best_bound


@inline
def _pull(bandit: Bandit, arm: int, environment: Environment, generator: np.random.Generator) -> float:
    action, node = int64(BEGIN), run_to_decision(environment, int64(0), generator)
    bandit.visits[action] += 1
    while environment.nodes[node].player != END:
        action = bandit.policies[arm, find_child(bandit.tree, action, environment.nodes[node].view_number)]
        bandit.visits[action] += 1
        node = take_action(environment, node, bandit.tree.actions[action].label, generator)
    return environment.payoffs[node]


@kernel
def _run_episodes(
    bandit: Bandit,
    environment: Environment,
    low: float,
    high: float,
    generator: np.random.Generator,
    until: int,
    due: int,
) -> tuple[float, int, bool]:
    """Returns the payoffs' sum, the arm that the round has yet to pull, if any, and whether LUCB has stopped."""
    total = 0.0
    while bandit.visits[BEGIN] < until:
        arm, due = due, int64(NO_NODE)
        if arm == NO_NODE:
            scale = _scale(bandit)
            if bandit.paired:
                due = _best_arm(bandit, 0.0, due)[0]
            arm, bound = _best_arm(bandit, scale, due)
            if bandit.paired and bound - (bandit.means[due] - scale * bandit.rarities[due]) < bandit.epsilon:
                return total, NO_NODE, True
        payoff = _pull(bandit, arm, environment, generator)
        total += payoff
        bandit.pulls[arm] += 1
        bandit.means[arm] += ((payoff - low) / (high - low) - bandit.means[arm]) / bandit.pulls[arm]
        bandit.rarities[arm] = rarity(bandit.pulls[arm])
    return total, due, False
