"""The rounds of UCB-T, LUCB-T and their variants: which policy an episode follows, and what is learned from it."""

from typing import NamedTuple

import numpy as np

from bot.learners.episodic.challenger import find_challenger
from bot.learners.episodic.equal_samples import Samples, choose_arms, file_ending
from bot.learners.episodic.experience import (
    BEGIN,
    Experience,
    action_above,
    episode_count,
    list_states,
    observe,
    record_path,
    steer,
)
from bot.learners.episodic.lean import inline, kernel
from bot.learners.episodic.tournament import Tournament, hold_tournament, mark_changed
from bot.learners.episodic.widths import proven_scale, rarity, tuned_scale
from tree_builder.games.graph import END, Environment, run_to_decision, take_action
from tree_builder.kernels import int64
from tree_builder.mdp.backup import back_up_state
from tree_builder.mdp.tree import NO_NODE, ROOT, action_count, has_room, state_count

LEADER, EXPLORER = 0, 1

PROGRESS = np.dtype(
    [
        ("arm", np.int64),  # which one the episode follows
        ("listed", np.int64),  # how many states that arm allowed when the episode began
        ("known_actions", np.int64),  # when the episode began
        ("leader_is_due", np.bool_),
        ("stopped", np.bool_),
    ],
    align=True,
)


class Method(NamedTuple):
    paired: bool  # LUCB: a round plays the leader as well as an optimistic policy
    equal_samples: bool
    everywhere: bool  # every subtree explores, not only the one that holds the target
    proven: bool
    constant: float
    delta: float
    epsilon: float  # on returns in [0, 1]; −inf never stops


class Rounds(NamedTuple):
    method: Method
    experience: Experience
    tournament: Tournament
    samples: Samples
    arms: np.ndarray  # int32, (2, state capacity): the policies LEADER and EXPLORER, at the states that they allow
    order: np.ndarray  # int32, (state capacity,): the states that the episode's arm allows
    along: np.ndarray  # ALONG_THE_LEADER, (state capacity,)
    progress: np.ndarray  # PROGRESS, (1,)


@inline
def width_scale(method: Method, experience: Experience) -> float:
    episodes, tree = episode_count(experience), experience.tree
    if method.proven:
        return proven_scale(method.delta, episodes, state_count(tree), action_count(tree), method.equal_samples)
    return tuned_scale(method.constant, method.delta, episodes)


@inline
def _counts_hits(method: Method) -> bool:
    """Whether an action's payoff is its returns over its count, as the proof needs, or comes from edge frequencies."""
    return method.proven or method.equal_samples


@kernel
def begin_episode(rounds: Rounds) -> bool:
    """Settles the episode's policy. False if the learner has stopped instead."""
    progress = rounds.progress[0]
    progress.known_actions = action_count(rounds.experience.tree)
    if progress.leader_is_due:
        progress.arm, progress.leader_is_due = LEADER, False
        progress.listed = list_states(rounds.experience.tree, rounds.arms[LEADER], rounds.order)
        return True

    scale = width_scale(rounds.method, rounds.experience)
    progress.arm = EXPLORER
    if rounds.method.paired:
        progress.stopped = _choose_pair(rounds, scale) < rounds.method.epsilon
        progress.leader_is_due = not progress.stopped
    else:
        hold_tournament(rounds.experience, rounds.tournament, scale)
        _explore(rounds, int64(rounds.tournament.of_state[ROOT].target))
    return not progress.stopped


@inline
def _choose_pair(rounds: Rounds, scale: float) -> float:
    """Sets both arms, and returns the most by which another policy may beat the leader."""
    experience, order = rounds.experience, rounds.order
    if rounds.method.equal_samples:
        value, count, challenger_bound = choose_arms(experience, rounds.samples, rounds.arms, order, scale)
        rounds.progress[0].listed = list_states(experience.tree, rounds.arms[EXPLORER], order)
    else:
        hold_tournament(experience, rounds.tournament, scale)
        leader = order[: list_states(experience.tree, experience.values.policy, order)]
        for state in leader:
            rounds.arms[LEADER, state] = experience.values.policy[state]
        target, challenger_bound = find_challenger(experience, rounds.tournament, leader, rounds.along, scale)
        value, count = experience.values.of_state[ROOT], rounds.along[ROOT].least_below
        _explore(rounds, target)
    width = scale * rarity(count)
    # The square bounds what the leader can lose in states not yet found, where no challenger is known.
    return max(challenger_bound - (min(value, 1.0) - width), width**2)


@kernel
def _explore(rounds: Rounds, target: int) -> None:
    """Sets and lists the explorer, which allows `target`, and off that path is greedy or else optimistic."""
    tree, arm, order = rounds.experience.tree, rounds.arms[EXPLORER], rounds.order
    steer(tree, arm, target)
    on_path = NO_NODE if target == NO_NODE else tree.actions[target].state
    while on_path != NO_NODE and on_path != ROOT:
        arm[on_path] = ~arm[on_path]  # a flag that the walk below takes off again
        on_path = tree.actions[tree.states[on_path].parent].state

    order[0] = ROOT
    listed, found = 0, 1
    while listed < found:
        state = order[listed]
        listed += 1
        if arm[state] < 0:
            arm[state] = ~arm[state]
        elif rounds.method.everywhere:
            arm[state] = rounds.tournament.of_state[state].action
        else:
            arm[state] = rounds.experience.values.policy[state]
        child = tree.actions[arm[state]].first_child
        while child != NO_NODE:
            order[found] = child
            found += 1
            child = tree.states[child].next_sibling
    rounds.progress[0].listed = found


@inline
def respond(rounds: Rounds, action: int, label: int, actions: int) -> int:
    """The episode's next action, on observing `label` after `action`. In a new state it is the first."""
    experience = rounds.experience
    state = observe(experience, action, label, actions)
    first_action = experience.tree.states[state].first_action
    if first_action >= rounds.progress[0].known_actions:
        rounds.arms[LEADER, state] = rounds.arms[EXPLORER, state] = first_action
    return int64(rounds.arms[rounds.progress[0].arm, state])


@kernel
def finish_episode(rounds: Rounds, last_action: int, outcome: float) -> None:
    method, experience, progress = rounds.method, rounds.experience, rounds.progress[0]
    arm, order = rounds.arms[progress.arm], rounds.order[: progress.listed]
    for state in order:
        experience.tallies[arm[state]].allowed += 1
    # Plain UCB-T reads only the root's winner, and its values change only along the path.
    if method.paired or method.everywhere or method.proven:
        for state in order:
            mark_changed(experience.tree, rounds.tournament, arm[state])
    if _counts_hits(method):
        _record_hit(rounds, last_action, outcome)
        return
    action = last_action
    while action != NO_NODE:
        if action >= progress.known_actions:
            experience.tallies[action].allowed = 1
        mark_changed(experience.tree, rounds.tournament, action)
        action = action_above(experience.tree, action)
    record_path(experience, last_action, outcome)


@inline
def _record_hit(rounds: Rounds, last_action: int, outcome: float) -> None:
    """The episode that finds a state is no sample of it: it would always be a hit."""
    experience, progress = rounds.experience, rounds.progress[0]
    tree, tallies, _, payoffs, values = experience
    action = last_action
    while action != NO_NODE:
        tallies[action].visits += 1
        action = action_above(tree, action)
    if last_action < progress.known_actions:
        tallies[last_action].returns += outcome
        if rounds.method.equal_samples:
            file_ending(experience, rounds.samples, last_action, episode_count(experience))
    for index in range(progress.listed - 1, -1, -1):
        state = rounds.order[index]
        action = rounds.arms[progress.arm, state]
        payoffs[action] = tallies[action].returns / tallies[action].allowed
        back_up_state(tree, state, payoffs, values)


@kernel
def run_episodes(
    rounds: Rounds, environment: Environment, low: float, high: float, generator: np.random.Generator, until: int
) -> float:
    """Plays until `until` episodes are done, the learner stops or the tree is full. Returns the sum of the payoffs."""
    experience, depth = rounds.experience, environment.most_decisions
    total = 0.0
    while (
        episode_count(experience) < until
        and has_room(experience.tree, depth, depth * environment.most_actions)
        and begin_episode(rounds)
    ):
        action, node = int64(BEGIN), run_to_decision(environment, int64(0), generator)
        while environment.nodes[node].player != END:
            action = respond(rounds, action, environment.nodes[node].view_number, environment.nodes[node].edge_count)
            node = take_action(environment, node, experience.tree.actions[action].label, generator)
        total += environment.payoffs[node]
        finish_episode(rounds, action, (environment.payoffs[node] - low) / (high - low))
    return total
