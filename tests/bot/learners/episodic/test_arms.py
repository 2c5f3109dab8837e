"""The arms that the learners choose, against a listing of every policy."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.learners.episodic import Learner
from bot.learners.episodic.challenger import find_challenger
from bot.learners.episodic.equal_samples import choose_arms
from bot.learners.episodic.rounds import EXPLORER, LEADER, begin_episode, width_scale
from bot.learners.episodic.tournament import hold_tournament
from matches.experiments.baselines.enumerated import policy_table
from tree_builder.mdp.backup import back_up
from tree_builder.mdp.tree import NO_NODE, ROOT, action_count, add_state, state_count

seeds = st.integers(0, 2**32)


def allowed_actions(tree, policy):
    allowed = [int(policy[ROOT])]
    for state in range(1, state_count(tree)):
        if tree.states["parent"][state] in allowed:
            allowed.append(int(policy[state]))
    return tuple(allowed)


def reach(tree, action):
    state = tree.states[tree.actions["state"][action]]
    return 1.0 if state["parent"] == NO_NODE else state["probability"] * reach(tree, state["parent"])


def listing(learner, value_of=None):
    """Each policy's value and count, by the actions that it allows."""
    tree, tallies, _, payoffs, _ = learner.experience
    found = {}
    for policy in policy_table(tree):
        allowed = allowed_actions(tree, policy)
        count = tallies["allowed"][list(allowed)].min()
        value = value_of(allowed, count) if value_of else sum(reach(tree, a) * payoffs[a] for a in allowed)
        found[allowed] = value, count
    return found


def bound(value, count, scale):
    return value + scale / math.sqrt(count) if count else math.inf


def check_arms(learner, policies, scale):
    tree, arms = learner.experience.tree, learner.rounds.arms
    if learner.rounds.method.paired:
        leader = allowed_actions(tree, arms[LEADER])
        assert policies[leader][0] == pytest.approx(max(value for value, _ in policies.values()))
        policies = {allowed: figures for allowed, figures in policies.items() if allowed != leader}
    if policies:
        highest = max(bound(*figures, scale) for figures in policies.values())
        assert bound(*policies[allowed_actions(tree, arms[EXPLORER])], scale) == pytest.approx(highest)
        return highest
    return -math.inf


def with_random_statistics(name, seed):
    random = np.random.default_rng(seed)
    learner = Learner(name, (0, 1), constant=10 ** random.uniform(-2, 1))
    tree, tallies, _, payoffs, values = learner.experience
    tallies[0] = (100, 100, 0)
    for _ in range(random.integers(1, 8)):
        parent, actions = int(random.integers(action_count(tree))), int(random.integers(1, 4))
        add_state(tree, parent, 0, random.uniform(0.05, 0.6), actions)
        new = slice(action_count(tree) - actions, action_count(tree))
        tallies["allowed"][new] = np.ceil(tallies["allowed"][parent] * random.uniform(-0.02, 1, actions)).clip(0)
        payoffs[new] = random.integers(0, 8, actions) / 16
    back_up(tree, np.arange(state_count(tree), dtype=np.int32), payoffs, values)
    return learner


@pytest.mark.parametrize("name", ["ucb-t", "lucb-t"])
@given(seeds)
def test_arms_have_the_bounds_found_by_enumeration_on_random_statistics(name, seed):
    for offset in range(5):
        learner = with_random_statistics(name, seed + offset)
        begin_episode(learner.rounds)
        check_arms(learner, listing(learner), width_scale(learner.rounds.method, learner.experience))


@given(seeds)
def test_the_stopping_rule_gets_the_challengers_bound_and_the_leaders_count(seed):
    learner = with_random_statistics("lucb-t", seed)
    experience, rounds = learner.experience, learner.rounds
    hold_tournament(experience, rounds.tournament, 0.3)
    leader = allowed_actions(experience.tree, experience.values.policy)
    order = experience.tree.actions["state"][list(leader)]
    _, found = find_challenger(experience, rounds.tournament, order, rounds.along, 0.3)

    policies = listing(learner)
    assert rounds.along["least_below"][ROOT] == policies.pop(leader)[1]
    highest = max((bound(*figures, 0.3) for figures in policies.values()), default=-math.inf)
    assert min(found, 1e20) == pytest.approx(min(highest, 1e20))


def two_decisions(seed):
    random = np.random.default_rng(seed)
    odds, means = random.uniform(0.1, 0.9, 3), random.random((2, 2, 2, 2))

    def episode(choose):
        first = int(random.random() < odds[2])
        action = choose(first, [0, 1])
        second = int(random.random() < odds[action])
        if first and second:
            return random.random()
        return float(random.random() < means[first, action, second, choose(second, [0, 1])])

    return episode


@pytest.mark.parametrize("name", ["ucb-t", "lucb-t"])
@pytest.mark.parametrize("width", ["tuned", "proven"])
@pytest.mark.parametrize("seed", range(3))
def test_arms_stay_exact_as_episodes_come_in(name, width, seed):
    learner, episode = Learner(name, (0, 1), width=width), two_decisions(seed)

    def checked(choose):
        if learner.rounds.progress["arm"][0] == EXPLORER:
            check_arms(learner, listing(learner), width_scale(learner.rounds.method, learner.experience))
        return episode(choose)

    for number in range(400):
        learner.play(checked if number < 30 or number % 8 == 0 else episode)


@pytest.mark.parametrize("seed", range(3))
def test_the_uniform_variant_uses_equally_many_samples_of_every_action(seed):
    learner, episode = Learner("lucb-t-uniform", (0, 1)), two_decisions(seed)
    samples = {}

    def value_of(allowed, count):
        return sum(sum(samples.get(action, [])[:count]) for action in allowed) / max(count, 1)

    for number in range(200):
        before = learner.experience.tallies.copy()
        learner.play(episode)
        after, rounds = learner.experience.tallies, learner.rounds
        for action in np.flatnonzero(after["allowed"] > before["allowed"]):
            samples.setdefault(action, []).append(after["returns"][action] - before["returns"][action])
        if number % 6 == 1:
            *_, found = choose_arms(learner.experience, rounds.samples, rounds.arms, rounds.order, 0.4)
            highest = check_arms(learner, listing(learner, value_of), 0.4)
            assert min(found, 1e20) == pytest.approx(min(highest, 1e20))


def test_an_episode_counts_for_every_action_that_its_policy_allowed():
    learner, cards = Learner("ucb-t", (0, 1)), iter("ab" + "a" * 8)
    for _ in range(10):
        learner.play(lambda choose: choose(next(cards), [1.0]))
    assert learner.experience.tallies[["visits", "allowed"]][1:3].tolist() == [(9, 10), (1, 9)]
