"""The learners with their default options, against known answers and the clock.

Regret is the sum of the true gaps of the actions played, which has the same expectation as the payoffs' shortfall
without their noise. Only on RBT is it taken from the payoffs. The speed check runs in turns with OpenSpiel's Python
outcome-sampling MCCFR, and counts two episodes for each of its iterations.
"""

import importlib.util
import sys
import time
from functools import partial

import numpy as np

from matches.experiments.measures import regret, value_gap
from matches.experiments.paper.jobs import Job, Row, checkpoints_to, start, trace
from matches.experiments.problem import pose
from tree_builder.games import Game, Referee
from tree_builder.mdp.tree import action_count, state_count

SPEED_ROUNDS = 10
MCCFR_ITERATIONS = 200


def check_jobs(quick: bool) -> list[Job]:
    shrink = 20 if quick else 1
    targets = [
        ("kuhn_poker", "uniform", ("ucb-t", "lucb-t"), 20_000, 50),
        ("leduc_poker", "uniform", ("ucb-t", "lucb-t"), 3_000_000 // shrink, 5),
        ("leduc_poker", "uniform", ("ucb-t", "lucb-t", "ucb-t-wide", "lucb-t-wide", "random"), 100_000 // shrink, 10),
        ("rbt", "equilibrium", ("lucb-t",), 1_000_000 // shrink, 5),
    ]
    names = ("game", "opponent", "learner", "seat", "episodes", "seeds")
    return [
        *(
            Job(accuracy, dict(zip(names, (game, opponent, learner, seat, episodes, seeds), strict=True)))
            for game, opponent, learners, episodes, seeds in targets
            for learner in learners
            for seat in (0, 1)
        ),
        *(Job(regret_growth, {"seat": seat, "episodes": 1_000_000 // shrink, "seeds": 50}) for seat in (0, 1)),
        Job(proven_stops, {"epsilon": 0.15, "seeds": 200 // shrink}),
        *(Job(scaling, {"learner": name, "episodes": 200_000 // shrink}) for name in ("ucb-t", "lucb-t")),
        *(
            Job(speed, {"seat": seat, "episodes": 1_000_000 // shrink})
            for seat in (0, 1)
            if importlib.util.find_spec("pyspiel")
        ),
    ]


def accuracy(game: str, opponent: str, learner: str, seat: int, episodes: int, seeds: int) -> Row:
    """Each seed's gap, and how often it played the median action of its tree."""
    problem = pose(game, seat, opponent)
    gaps, visits = [], []
    for seed in range(seeds):
        player, run = start(problem, learner, seed)
        run(episodes)
        gaps.append(value_gap(problem, player))
        visits.append(float(np.median(player.visits[: action_count(player.recommendation()[0])])))
    return {"optimal_value": problem.optimal_value, "gaps": gaps, "median_visits": visits}


def regret_growth(seat: int, episodes: int, seeds: int) -> Row:
    problem, checkpoints = pose("kuhn_poker", seat, "uniform"), checkpoints_to(episodes)
    runs = [trace(problem, "ucb-t", regret, checkpoints, seed) for seed in range(seeds)]
    return {"checkpoints": checkpoints, "runs": runs}


def random_tree(seed: int, widths: tuple[int, ...], actions: int = 2) -> Game:
    """Each decision follows one of that many observations. The path then sets the chance of a payoff of 1."""
    return Game(partial(_random_tree, seed, widths, actions), (0, 1))


def _random_tree(seed: int, widths: tuple[int, ...], actions: int, referee: Referee) -> float:
    path = [seed]
    for width in widths:
        weights = 0.2 + np.random.default_rng(path).random(width)
        path.append(referee.chance(dict(enumerate(weights, 1))))
        path.append(referee.choose(path[-1], range(1, actions + 1)))
    success = np.random.default_rng(path).beta(0.5, 0.5)
    return referee.chance({1: success, 0: 1 - success})


def proven_stops(epsilon: float, seeds: int) -> Row:
    """LUCB-T with the proven width and no limit, on a new tree for each seed."""
    times, gaps = [], []
    for seed in range(seeds):
        problem = pose(random_tree(seed, (1, 2)), 0, "uniform")
        player, run = start(problem, "lucb-t", seed, epsilon=epsilon)
        run(sys.maxsize)
        times.append(player.episodes)
        gaps.append(value_gap(problem, player))
    return {"times": times, "gaps": gaps}


def scaling(learner: str, episodes: int) -> Row:
    """Times episodes on a tree, and on one with ten times the first observations, where every policy grows too."""
    states, seconds = [], []
    for width in (2, 20):
        player, run = start(pose(random_tree(0, (width, 3, 3), actions=3), 0, "uniform"), learner, 0)
        run(episodes // 10)
        started = time.process_time()
        run(episodes)
        seconds.append((time.process_time() - started) / (episodes - episodes // 10))
        states.append(state_count(player.recommendation()[0]) - 1)
    return {"states": states, "seconds_per_episode": seconds}


def speed(seat: int, episodes: int) -> Row:
    """Episodes per CPU second on Leduc, of UCB-T and of OpenSpiel's Python MCCFR, which take turns."""
    import pyspiel
    from open_spiel.python.algorithms.outcome_sampling_mccfr import OutcomeSamplingSolver

    solver = OutcomeSamplingSolver(pyspiel.load_game("leduc_poker"))
    _, run = start(pose("leduc_poker", seat, "uniform"), "ucb-t", 0)
    run(1)
    ours = theirs = 0.0
    for done in range(1, SPEED_ROUNDS + 1):
        started = time.process_time()
        run(episodes * done // SPEED_ROUNDS)
        between = time.process_time()
        for _ in range(MCCFR_ITERATIONS):
            solver.iteration()
        ours, theirs = ours + between - started, theirs + time.process_time() - between
    # An iteration plays one episode for each seat.
    return {"ucb_t": episodes / ours, "openspiel_mccfr": 2 * SPEED_ROUNDS * MCCFR_ITERATIONS / theirs}
