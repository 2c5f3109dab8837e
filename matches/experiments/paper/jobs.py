"""The unit of work that is saved and resumed, and the runs that jobs are made of."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bot.learners.episodic.learner import DEFAULT_DELTA
from matches.experiments.learners import KNOWN_LEARNERS, AnyLearner, make_learner
from matches.experiments.problem import Problem

# Every learner is tuned over these multiples of its default constant, on seeds that no figure uses.
TUNING_FACTORS = (1 / 9, 1 / 3, 1, 3, 9)
FIRST_TUNING_SEED = 1000

Row = dict[str, Any]


class Job(NamedTuple):
    """`function(**arguments)`. The function's name and the arguments identify the result."""

    function: Callable[..., Row]
    arguments: Row


def start(
    problem: Problem, learner: str, seed: int, constant: float | None = None, epsilon: float | None = None
) -> tuple[AnyLearner, Callable[[int], None]]:
    """A new learner, and a function that runs it up to a number of episodes.

    With an epsilon and no constant, the width is the proven one.
    """
    generator, environment = np.random.default_rng(seed), problem.environment
    assert environment is not None
    width = None if constant is None else "tuned"
    player = make_learner(
        learner, problem, generator, epsilon=epsilon, delta=DEFAULT_DELTA, width=width, constant=constant
    )
    return player, lambda until: player.run(environment, until, generator)


def trace(
    problem: Problem,
    learner: str,
    measure: Callable[[Problem, AnyLearner], float],
    checkpoints: Sequence[int],
    seed: int,
    constant: float | None = None,
) -> list[float]:
    """One run's measure at each checkpoint."""
    player, run = start(problem, learner, seed, constant)
    figures = []
    for episodes in checkpoints:
        run(episodes)
        figures.append(measure(problem, player))
    return figures


def checkpoints_to(episodes: int, decades: int = 3) -> list[int]:
    """Numbers of episodes on a logarithmic scale, three to a decade, that end at `episodes`."""
    return sorted({max(round(episodes * 10 ** (-step / 3)), 1) for step in range(3 * decades + 1)})


def tuned_constant(learner: str, cost: Callable[[float], Any]) -> float | None:
    """The constant of least `cost`; among equals the nearest to the default. Random play has none."""
    if learner == "random":
        return None
    factors = sorted(TUNING_FACTORS, key=lambda factor: abs(np.log(factor)))
    return min((factor * KNOWN_LEARNERS[learner].constant for factor in factors), key=cost)
