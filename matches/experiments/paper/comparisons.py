"""The paper's comparisons against the near-equilibrium opponent: value gap, regret and stopping time.

For the curves, Kuhn has 25 seeds of 30,000 episodes, Leduc 8 of 200,000 and RBT 4 of 200,000. Tuning has 5 seeds a seat
on Kuhn and only 1 on the others, on which it gives UCB-T and LUCB-T the smallest constant on offer.

Stopping times are for seat 0, over 25 seeds with tuned widths and 3 with proven ones. A tuned constant is the quickest
of those that missed ε least in 10 trials, so it guarantees nothing: LUCB-T-Uniform's misses in 5 of 25 runs on 3 cards.
"""

import functools

import numpy as np

from matches.experiments.measures import regret, value_gap
from matches.experiments.paper.jobs import FIRST_TUNING_SEED, Job, Row, checkpoints_to, start, trace, tuned_constant
from matches.experiments.problem import pose

OPPONENT = "equilibrium"
# Game: episodes, seeds, tuning seeds.
SIZES = {
    "kuhn_poker": (30_000, 25, 5),
    "kuhn_poker_5": (30_000, 25, 5),
    "leduc_poker": (200_000, 8, 1),
    "rbt": (200_000, 4, 1),
}
QUICK_SHRINK, QUICK_SEEDS = 10, 3
KUHN = ("kuhn_poker", "kuhn_poker_5")
KUHN_ONLY = ("lucb-t-uniform", "lucb", "ucb")
MEASURES = {"gap": value_gap, "regret": regret}
LEARNERS = {
    "gap": ("lucb-t", "lucb-t-wide", "lucb-t-uniform", "lucb", "bpi-ucrl", "mdp-gape", "random"),
    "regret": ("ucb-t", "ucb-t-wide", "ucb", "uct", "mccfr", "on-path-flipping"),
}
# Width: epsilon, seeds, learners. A proven width needs millions of episodes, but their number varies little.
STOPPING = {
    "tuned": (0.1, 25, ("lucb-t", "lucb-t-wide", "lucb-t-uniform", "lucb", "bpi-ucrl", "mdp-gape")),
    "proven": (0.4, 3, ("lucb-t", "lucb-t-wide", "lucb-t-uniform", "lucb")),
}
STOPPING_TUNING_SEEDS = 10


def curve_jobs(quick: bool) -> list[Job]:
    jobs = []
    for game, (episodes, seeds, tuning_seeds) in SIZES.items():
        size = {"episodes": episodes, "seeds": seeds, "tuning_seeds": tuning_seeds}
        if quick:
            size = {"episodes": episodes // QUICK_SHRINK, "seeds": QUICK_SEEDS, "tuning_seeds": 1}
        for measure, learners in LEARNERS.items():
            playing = [name for name in learners if game in KUHN or name not in KUHN_ONLY]
            jobs += [Job(curve, {"game": game, "measure": measure, "learner": name, **size}) for name in playing]
    return jobs


def curve(game: str, measure: str, learner: str, episodes: int, seeds: int, tuning_seeds: int) -> Row:
    """A measure by seat, seed and checkpoint. The constant is tuned for the game, on both seats' last decade."""
    problems, checkpoints = [pose(game, seat, OPPONENT) for seat in (0, 1)], checkpoints_to(episodes)

    def runs(constant: float | None, chosen_seeds: range, points: list[int]) -> list[list[list[float]]]:
        return [
            [trace(problem, learner, MEASURES[measure], points, seed, constant) for seed in chosen_seeds]
            for problem in problems
        ]

    held_out = range(FIRST_TUNING_SEED, FIRST_TUNING_SEED + tuning_seeds)
    constant = tuned_constant(learner, lambda constant: np.mean(runs(constant, held_out, checkpoints[-4:])))
    return {
        "constant": constant,
        "exploitability": problems[0].exploitability,
        "checkpoints": checkpoints,
        "runs": runs(constant, range(seeds), checkpoints),
    }


def stopping_jobs(quick: bool) -> list[Job]:
    jobs = []
    for width, (epsilon, seeds, learners) in STOPPING.items():
        size = {"epsilon": 2 * epsilon, "seeds": QUICK_SEEDS} if quick else {"epsilon": epsilon, "seeds": seeds}
        for game in KUHN:
            jobs += [Job(stopping, {"game": game, "width": width, "learner": name, **size}) for name in learners]
    return jobs


def stopping(game: str, width: str, learner: str, epsilon: float, seeds: int) -> Row:
    """Seat 0's stopping times and gaps. The tuned constant is the quickest of those that missed epsilon least."""
    problem = pose(game, 0, OPPONENT)

    def run_to_stop(constant: float | None, limit: float, seed: int) -> tuple[int, float]:
        player, run = start(problem, learner, seed, constant, epsilon)
        run(int(min(limit, 2**62)))
        return player.episodes, value_gap(problem, player)

    quickest = np.inf

    def cost(constant: float) -> tuple[int, float]:
        """Counts the runs that missed epsilon, and the episodes.

        It gives up once a constant with no miss was faster.
        """
        nonlocal quickest
        held_out = range(FIRST_TUNING_SEED, FIRST_TUNING_SEED + min(seeds, STOPPING_TUNING_SEEDS))
        misses = total = 0
        for seed in held_out:
            if total < quickest:
                episodes, gap = run_to_stop(constant, quickest - total, seed)
                misses, total = misses + (gap > epsilon), total + episodes
        if misses == 0:
            quickest = min(quickest, total)
        return misses, total

    constant = tuned_constant(learner, cost) if width == "tuned" else None
    times, gaps = zip(*map(functools.partial(run_to_stop, constant, np.inf), range(seeds)), strict=True)
    return {"constant": constant, "times": times, "gaps": gaps}
