"""LUCB-T's second arm: of the policies other than the empirically best one, that of highest upper bound.

A challenger leaves the leader at some state. Its least-allowed action lies either under that deviation, where the
tournament has found the best target, or in the part that it shares with the leader.
"""

import numpy as np

from bot.learners.episodic.experience import Experience
from bot.learners.episodic.lean import inline, kernel
from bot.learners.episodic.tournament import Tournament
from bot.learners.episodic.widths import rarity
from tree_builder.mdp.tree import NO_NODE, ROOT, actions_of

NO_COUNT = 2**62

# Scratch for each state that the leader allows.
ALONG_THE_LEADER = np.dtype(
    [
        ("reach", np.float64),
        ("least_below", np.int64),  # the least count among the leader's actions from this state down
        ("least_beside", np.int64),  # and among its other actions
    ]
)


@kernel
def find_challenger(
    experience: Experience, tournament: Tournament, order: np.ndarray, along: np.ndarray, scale: float
) -> tuple[int, float]:
    """The challenger's target and upper bound, or NO_NODE and −inf if there is no other policy.

    `order` lists the leader's states, and the tournament must have been held at `scale`. Afterwards the leader's
    count is `along[ROOT].least_below`.
    """
    tree, values = experience.tree, experience.values
    _describe_leader(experience, order, along)
    best_target, best_rarity, best_loss = NO_NODE, -np.inf, 0.0
    for state in order:
        beside = rarity(along[state].least_beside)
        for action in actions_of(tree, state):
            if action == values.policy[state]:
                continue
            winner = tournament.of_action[action]
            deviation = along[state].reach * (values.of_state[state] - values.of_action[action])
            steered = deviation + along[state].reach * winner.loss
            if scale * (winner.rarity - best_rarity) > steered - best_loss:
                best_target, best_rarity, best_loss = winner.target, winner.rarity, steered
            if scale * (beside - best_rarity) > deviation - best_loss:
                best_target, best_rarity, best_loss = action, beside, deviation
    return best_target, values.of_state[ROOT] - best_loss + scale * best_rarity


@inline
def _describe_leader(experience: Experience, order: np.ndarray, along: np.ndarray) -> None:
    tree, policy = experience.tree, experience.values.policy
    for index in range(len(order) - 1, -1, -1):
        state = order[index]
        along[state].least_below = min(
            experience.tallies[policy[state]].allowed, _two_least(experience, along, state)[0]
        )

    along[ROOT].reach, along[ROOT].least_beside = 1.0, NO_COUNT
    for state in order:
        least, next_least = _two_least(experience, along, state)
        above = min(along[state].least_beside, experience.tallies[policy[state]].allowed)
        child = tree.actions[policy[state]].first_child
        while child != NO_NODE:
            along[child].reach = along[state].reach * tree.states[child].probability
            along[child].least_beside = min(above, next_least if along[child].least_below == least else least)
            child = tree.states[child].next_sibling


@inline
def _two_least(experience: Experience, along: np.ndarray, state: int) -> tuple[int, int]:
    """The two lowest `least_below` among the children of the leader's action."""
    least = next_least = NO_COUNT
    child = experience.tree.actions[experience.values.policy[state]].first_child
    while child != NO_NODE:
        next_least = min(next_least, max(least, along[child].least_below))
        least = min(least, along[child].least_below)
        child = experience.tree.states[child].next_sibling
    return least, next_least
