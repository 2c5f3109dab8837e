"""One learner's run on one problem."""

import contextlib
import itertools
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from bot.learners.episodic.learner import DEFAULT_DELTA
from matches.experiments.episodes import Compiled, Sampled
from matches.experiments.learners import AnyLearner, make_learner
from matches.experiments.measures import regret, value_gap
from matches.experiments.policy import Observations, Policy
from matches.experiments.problem import Problem, pose
from tree_builder.games import Game
from tree_builder.games.exact import policy_value
from tree_builder.games.own_chance import seeded
from tree_builder.games.strategy import Strategy

# A stretch of episodes between two reports of progress doubles until it takes this long.
STRETCH_SECONDS = 0.1


class Checkpoint(NamedTuple):
    episodes: int
    regret: float | None  # summed over the episodes so far
    value_gap: float | None  # of the policy recommended then
    mean_payoff: float


@dataclass(frozen=True)
class Result:
    """Values are in the game's own payoffs, for the learner's seat, and None if the game cannot be enumerated."""

    episodes: int
    stopped: bool
    optimal_value: float | None
    policy_value: float | None
    mean_payoff: float
    opponent_exploitability: float | None
    curves: list[Checkpoint] = field(repr=False, compare=False)  # after 1, 2, 5, 10, 20... episodes, and at the end
    policy: Mapping[Observations, Any] = field(repr=False, compare=False)


def learn(
    game: str | Game,
    learner: str = "ucb-t",
    *,
    seat: int = 0,
    opponent: str | Strategy = "uniform",
    episodes: int | None = None,
    epsilon: float | None = None,
    delta: float = DEFAULT_DELTA,
    width: str | None = None,
    constant: float | None = None,
    seed: int = 0,
    progress: Callable[[int], object] = lambda episodes: None,
) -> Result:
    """Runs a learner for `episodes`, or until it is `epsilon`-sure, whichever comes first.

    `progress` is told the number of episodes so far, a few times a second.

    `game` is a name or a Game, and the keywords are the options of `barreleye learn`. `opponent` may be a function
    `opponent(history, actions)`, which returns an action or a mapping from actions to weights. `history` is a tuple of
    its own observations and actions in turn, ending in the present observation; in `rbt` it holds that observation
    alone. In an enumerated game it is asked in advance about every history, even one that its own play avoids. It must
    then give the same answer each time, without drawing, or ValueError names the fault.
    """
    if episodes is None and epsilon is None:
        raise ValueError("give a number of episodes, or an epsilon to run until the learner stops")
    if episodes is not None and episodes < 1:
        raise ValueError(f"episodes must be at least 1, not {episodes}")
    problem = pose(game, seat, opponent)
    return run(problem, learner, seed, episodes, progress, epsilon=epsilon, delta=delta, width=width, constant=constant)


def run(
    problem: Problem, learner: str, seed: int, episodes: int | None, progress: Callable[[int], object], **options: Any
) -> Result:
    """`options` are those of `make_learner`."""
    with seeded(seed) if problem.environment is None else contextlib.nullcontext():
        return _run(problem, learner, np.random.default_rng(seed), episodes, progress, options)


def _run(
    problem: Problem,
    learner: str,
    generator: np.random.Generator,
    episodes: int | None,
    progress: Callable[[int], object],
    options: dict[str, Any],
) -> Result:
    player = make_learner(learner, problem, generator, **options)
    episode_source = (Sampled if problem.environment is None else Compiled)(problem, player, generator)
    curves: list[Checkpoint] = []
    stretch = 1
    for checkpoint in _checkpoints(episodes or sys.maxsize):
        while player.episodes < checkpoint and not player.stopped:
            start, until = time.monotonic(), player.episodes + stretch
            episode_source.advance(min(until, checkpoint))
            stretch *= 2 if until <= checkpoint and time.monotonic() - start < STRETCH_SECONDS else 1
            progress(player.episodes)
        if not curves or player.episodes > curves[-1].episodes:
            curves.append(_measured(problem, player))
        if player.stopped:
            break
    tree, choices = player.recommendation()
    value = None if problem.environment is None else policy_value(problem.environment, tree, choices)
    figures = problem.optimal_value, value, curves[-1].mean_payoff, problem.exploitability
    return Result(player.episodes, player.stopped, *figures, curves, Policy(tree, choices, episode_source.views()))


def _checkpoints(limit: int) -> Iterator[int]:
    rounded = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    yield from itertools.takewhile(lambda episodes: episodes < limit, rounded)
    yield limit


def _measured(problem: Problem, player: AnyLearner) -> Checkpoint:
    mean_payoff = player.total_payoff / max(player.episodes, 1)
    if problem.environment is None:
        return Checkpoint(player.episodes, None, None, mean_payoff)
    return Checkpoint(player.episodes, regret(problem, player), value_gap(problem, player), mean_payoff)
