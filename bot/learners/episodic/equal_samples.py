"""LUCB-T-Uniform's two arms. A policy's estimate uses only the first n(π) samples of each of its actions.

So there is one backup for each count that a policy can have, and every sample is kept: a round costs the square of the
tree's size, and memory grows with the episodes.
"""

from typing import NamedTuple

import numpy as np

from bot.learners.episodic.experience import Experience, action_above, list_states, steer
from bot.learners.episodic.lean import inline, kernel
from bot.learners.episodic.widths import rarity
from tree_builder.kernels import int64
from tree_builder.mdp.backup import back_up_state
from tree_builder.mdp.tree import NO_NODE, ROOT, action_count, actions_of, grown, state_count

MOST_ACTIONS = 2000

# An episode, filed under its last action. Entry 0 is blank, and stands for "none".
ENDING = np.dtype(
    [
        ("sample", np.int64),  # the action's count, this episode included
        ("returns", np.float64),  # the action's sum up to here
        ("following", np.int64),  # the action's next entry
    ]
)


class Samples(NamedTuple):
    endings: np.ndarray  # ENDING, (episode capacity,)
    first: np.ndarray  # int64, (actions,): each action's first entry
    last: np.ndarray  # int64, (actions,)
    values: np.ndarray  # float64, (actions,): scratch, the best value of a policy whose least-allowed action this is
    cursors: np.ndarray  # int32, (actions, actions): [target, action] is the last entry within the target's count


def samples_for(actions: int, episodes: int, kept: Samples | None = None) -> Samples:
    """Room for that many actions and episodes, with what `kept` holds."""
    endings, first, last, _, cursors = kept or (np.zeros(0, ENDING), *np.zeros((4, 0), np.int64))
    if len(cursors) < actions:
        cursors = np.zeros((actions, actions), np.int32)
    return Samples(
        grown(endings, episodes + 1), grown(first, actions), grown(last, actions), np.zeros(actions), cursors
    )


@inline
def file_ending(experience: Experience, samples: Samples, action: int, entry: int) -> None:
    samples.endings[entry].sample = experience.tallies[action].allowed
    samples.endings[entry].returns = experience.tallies[action].returns
    if samples.last[action] == 0:
        samples.first[action] = entry
    else:
        samples.endings[samples.last[action]].following = entry
    samples.last[action] = entry


@kernel
def choose_arms(
    experience: Experience, samples: Samples, arms: np.ndarray, order: np.ndarray, scale: float
) -> tuple[float, int, float]:
    """Writes the leader to `arms[0]` and its challenger to `arms[1]`.

    Returns the leader's value and count, and the bound of the challenger, which is −inf if there is none.
    """
    tree, tallies, policy = experience.tree, experience.tallies, experience.values.policy
    states = state_count(tree)
    values, leading = samples.values[: action_count(tree)], 0
    for target in range(len(values)):
        is_leaf = tree.actions[target].first_child == NO_NODE
        values[target] = _best_allowing(experience, samples, target) if is_leaf else -np.inf
        if values[target] > values[leading]:
            leading = target
    leader_value, count = values[leading], tallies[leading].allowed
    _best_allowing(experience, samples, leading)
    for state in range(states):
        arms[0, state] = arms[1, state] = policy[state]
    leader = order[: list_states(tree, arms[0], order)]

    best_value, best_rarity = -np.inf, 0.0
    for target in range(len(values)):
        target_rarity = rarity(tallies[target].allowed)
        if values[target] > -np.inf and scale * (target_rarity - best_rarity) > best_value - values[target]:
            value = _best_allowing(experience, samples, target) - _leave_leader(experience, arms[0], leader)
            if value > -np.inf and scale * (target_rarity - best_rarity) > best_value - value:
                best_value, best_rarity = value, target_rarity
                for state in range(states):
                    arms[1, state] = policy[state]
    return leader_value, count, best_value + scale * best_rarity


@kernel
def _best_allowing(experience: Experience, samples: Samples, target: int) -> float:
    """Leaves in `values.policy` the best policy whose least-allowed action is `target`, and returns its value."""
    tree, tallies, _, payoffs, values = experience
    count = tallies[target].allowed
    for action in range(action_count(tree)):
        entry = int64(samples.cursors[target, action])
        following = samples.first[action] if entry == 0 else samples.endings[entry].following
        while following != 0 and samples.endings[following].sample <= count:
            entry, following = following, samples.endings[following].following
        samples.cursors[target, action] = entry
        payoffs[action] = (
            samples.endings[entry].returns / max(count, 1) if tallies[action].allowed >= count else -np.inf
        )

    action = int64(target)
    while action != NO_NODE:
        for other in actions_of(tree, tree.actions[action].state):
            if other != action:
                payoffs[other] = -np.inf
        action = action_above(tree, action)
    for state in range(state_count(tree) - 1, -1, -1):
        back_up_state(tree, state, payoffs, values)
    return values.of_state[ROOT]


@inline
def _leave_leader(experience: Experience, leader: np.ndarray, order: np.ndarray) -> float:
    """If `values.policy` is the leader, makes its cheapest single deviation. Returns the cost."""
    values = experience.values
    cheapest, cost = NO_NODE, np.inf
    for state in order:
        if values.policy[state] != leader[state]:
            return 0.0
        for action in actions_of(experience.tree, state):
            if action != leader[state] and values.of_state[state] - values.of_action[action] < cost:
                cheapest, cost = action, values.of_state[state] - values.of_action[action]
    steer(experience.tree, values.policy, cheapest)
    return cost
