"""Every learner by name, with the one constant that is tuned for it."""

from typing import NamedTuple

import numpy as np

from bot.learners.episodic.learner import DEFAULT_CONSTANT, VARIANTS, Learner, check_options
from matches.experiments.baselines import enumerated
from matches.experiments.baselines.enumerated import EnumeratedLearner
from matches.experiments.baselines.stepwise import StepwiseLearner
from matches.experiments.problem import Problem

AnyLearner = Learner | StepwiseLearner | EnumeratedLearner


class Entry(NamedTuple):
    title: str
    constant: float  # the default, and the middle of the values that tuning tries
    stops: bool


KNOWN_LEARNERS = {
    "ucb-t": Entry("UCB-T", DEFAULT_CONSTANT, False),
    "lucb-t": Entry("LUCB-T", DEFAULT_CONSTANT, True),
    "lucb-t-uniform": Entry("LUCB-T-Uniform", DEFAULT_CONSTANT, True),
    "ucb-t-wide": Entry("UCB-T-Wide", DEFAULT_CONSTANT, False),
    "lucb-t-wide": Entry("LUCB-T-Wide", DEFAULT_CONSTANT, True),
    "random": Entry("Random play", 1.0, False),
    "uct": Entry("UCT", 0.3, False),
    "mccfr": Entry("MCCFR", 0.1, False),
    "on-path-flipping": Entry("On-path flipping", 1.0, False),
    "bpi-ucrl": Entry("BPI-UCRL", 0.3, True),
    "mdp-gape": Entry("MDP-GapE", 0.3, True),
    "ucb": Entry("UCB", DEFAULT_CONSTANT, False),
    "lucb": Entry("LUCB", DEFAULT_CONSTANT, True),
}


def make_learner(
    name: str,
    problem: Problem,
    generator: np.random.Generator,
    *,
    epsilon: float | None,
    delta: float,
    width: str | None,
    constant: float | None,
) -> AnyLearner:
    if name not in KNOWN_LEARNERS:
        raise ValueError(f"there is no learner named {name!r}: choose from {', '.join(KNOWN_LEARNERS)}")
    if epsilon is not None and not KNOWN_LEARNERS[name].stops:
        stopping = ", ".join(other for other, entry in KNOWN_LEARNERS.items() if entry.stops)
        raise ValueError(f"{name} has no stopping rule, so it takes no epsilon; these do: {stopping}")
    has_proof = name in VARIANTS or name in enumerated.NAMES
    if width == "proven" and not has_proof:
        raise ValueError(f"{name} has no proven width here")
    proven = width == "proven" or (width is None and epsilon is not None and has_proof)
    if proven and constant is not None:
        raise ValueError("the proven width has no constant: ask for the tuned width, or leave the constant out")
    constant = KNOWN_LEARNERS[name].constant if constant is None else constant
    check_options(epsilon, delta, width, constant)

    payoff_range = problem.game.payoff_range
    if name in VARIANTS:
        return Learner(name, payoff_range, epsilon=epsilon, delta=delta, width=width, constant=constant)
    if name not in enumerated.NAMES:
        return StepwiseLearner(name, payoff_range, epsilon, delta, constant, generator)
    if problem.solved is None:
        raise ValueError(f"{name} lists every policy, and this game is too large for that")
    return EnumeratedLearner(name, payoff_range, problem.solved.tree, epsilon, delta, float(constant), proven)
