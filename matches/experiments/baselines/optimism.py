"""BPI-UCRL and MDP-GapE, which bound each action's value over a Kullback-Leibler ball of transitions."""

import math

import numpy as np

from bot.learners.episodic.experience import BEGIN, Experience, action_above
from bot.learners.episodic.lean import inline, kernel
from tree_builder.kernels import int64
from tree_builder.mdp.tree import NO_NODE, Tree, actions_of

NEWTON_STEPS = 6

OUTCOME = np.dtype([("probability", np.float64), ("shortfall", np.float64)])


@inline
def upper(experience: Experience, notes: np.ndarray, action: int) -> float:
    return notes[action].upper if experience.tallies[action].visits else 1.0


@inline
def optimistic_action(experience: Experience, notes: np.ndarray, state: int, barred: int) -> int:
    """The action of highest upper bound other than `barred`; among equals the least played."""
    best, best_key = NO_NODE, (-np.inf, 0)
    for action in actions_of(experience.tree, state):
        key = (upper(experience, notes, action), -experience.tallies[action].visits)
        if action != barred and key > best_key:
            best, best_key = action, key
    return best


@inline
def safest_action(tree: Tree, notes: np.ndarray, state: int) -> int:
    best = int64(tree.states[state].first_action)
    for action in actions_of(tree, state):
        if notes[action].lower > notes[best].lower:
            best = action
    return best


@kernel
def gap_pair(experience: Experience, notes: np.ndarray, state: int) -> tuple[int, int, float]:
    """UGapE's candidate, its challenger, and the most by which the challenger may be better."""
    first = optimistic_action(experience, notes, state, int64(NO_NODE))
    second = optimistic_action(experience, notes, state, first)
    if second == NO_NODE:
        return first, first, 0.0
    candidate, challenger, gap = first, second, upper(experience, notes, second) - notes[first].lower
    for action in actions_of(experience.tree, state):
        if action != first and upper(experience, notes, first) - notes[action].lower < gap:
            candidate, challenger, gap = action, first, upper(experience, notes, first) - notes[action].lower
    return candidate, challenger, gap


@inline
def gape_action(experience: Experience, notes: np.ndarray, state: int) -> int:
    """At a first decision, the less certain of UGapE's pair; later, the optimistic action."""
    if experience.tree.states[state].parent != BEGIN:
        return optimistic_action(experience, notes, state, int64(NO_NODE))
    candidate, challenger, _ = gap_pair(experience, notes, state)
    candidate_width = upper(experience, notes, candidate) - notes[candidate].lower
    challenger_width = upper(experience, notes, challenger) - notes[challenger].lower
    return candidate if candidate_width >= challenger_width else challenger


@inline
def gape_doubt(experience: Experience, notes: np.ndarray) -> float:
    """UGapE's gaps at the first decisions, weighted by their frequencies, plus the doubt about those."""
    tree = experience.tree
    doubt, child = 1 / math.sqrt(experience.tallies[BEGIN].visits), tree.actions[BEGIN].first_child
    while child != NO_NODE:
        doubt += tree.states[child].probability * max(gap_pair(experience, notes, int64(child))[2], 0.0)
        child = tree.states[child].next_sibling
    return doubt


@kernel
def update_bounds(
    experience: Experience, notes: np.ndarray, outcomes: np.ndarray, action: int, constant: float, delta: float
) -> None:
    """Bounds the actions of the path that ends with `action` anew. `outcomes` is scratch."""
    while action != NO_NODE:
        visits = experience.tallies[action].visits
        radius = constant * math.log((1 + visits) / delta) / visits
        for optimistic in (True, False):
            shortfall = least_mean(outcomes[: _list_outcomes(experience, notes, outcomes, action, optimistic)], radius)
            if optimistic:
                notes[action].upper = 1 - shortfall
            else:
                notes[action].lower = shortfall
        action = action_above(experience.tree, action)


@inline
def _list_outcomes(
    experience: Experience, notes: np.ndarray, outcomes: np.ndarray, action: int, optimistic: bool
) -> int:
    """Lists what can follow `action`, by its shortfall from the extreme return, and returns the number.

    An episode's end counts as a coin flip between the best return and the worst.
    """
    tree = experience.tree
    count, unended = 2, 0.0
    child = tree.actions[action].first_child
    while child != NO_NODE:
        if optimistic:
            best = optimistic_action(experience, notes, int64(child), int64(NO_NODE))
            outcomes[count].shortfall = 1 - upper(experience, notes, best)
        else:
            outcomes[count].shortfall = notes[safest_action(tree, notes, child)].lower
        outcomes[count].probability = tree.states[child].probability
        unended += tree.states[child].probability
        count += 1
        child = tree.states[child].next_sibling
    won = experience.payoffs[action]
    outcomes[0].probability, outcomes[0].shortfall = won, 0.0 if optimistic else 1.0
    outcomes[1].probability, outcomes[1].shortfall = 1 - unended - won, 1.0 if optimistic else 0.0
    return count


@kernel
def least_mean(outcomes: np.ndarray, radius: float) -> float:
    """The least mean shortfall within `radius` of the frequencies, where an outcome never seen may fall short by 0.

    By duality it is the maximum over x ≥ 0 of exp(E ln(x + shortfall) − radius) − x, so any x gives a valid bound.
    """
    mean = square = 0.0
    for outcome in outcomes:
        mean += outcome.probability * outcome.shortfall
        square += outcome.probability * outcome.shortfall**2
    spread = math.sqrt(max(square - mean**2, 0.0) / (2 * radius))
    shift, best = max(spread - mean, 0.1 * spread, 1e-9), 0.0
    for _ in range(NEWTON_STEPS):
        logarithm = first = second = 0.0
        for outcome in outcomes:
            if outcome.probability > 1e-12:
                inverse = 1 / (shift + outcome.shortfall)
                logarithm -= outcome.probability * math.log(inverse)
                first += outcome.probability * inverse
                second += outcome.probability * inverse**2
        level = math.exp(logarithm - radius)
        best = max(best, level - shift)
        step = (level * first - 1) / max(level * (second - first**2), 1e-300)
        if abs(step * (level * first - 1)) < 1e-6 or (step < 0 and shift <= 1e-9):
            break
        shift = max(shift + step, 0.1 * shift, 1e-9)
    return best
