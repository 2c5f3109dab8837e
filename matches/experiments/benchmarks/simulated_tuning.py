"""The tuner on a made-up game whose optimum is known: what it recovers, and how often it is fooled by noise."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from matches.arena.statistics import Z_95, estimate, score_of
from matches.training.tuning.model import Game, Regression
from matches.training.tuning.search import SELF_PLAY, Search
from matches.training.tuning.space import Axis, choice_axis, grid, number_axis
from matches.training.tuning.winner import winning_levels

PARAMETERS, HEADROOM, WHITE_LEAD = 12, 300, 30  # the last two in Elo
GAMES, FRESH_GAMES, SEEDS = 1500, 400, 50


class Factor(NamedTuple):
    axis: Axis
    worth: Callable[[float], float]
    """What a value is worth, as a share of the best value's gain over the start."""
    gain: float
    """The best value's gain over the start, in Elo."""

    def elo(self, level: int) -> float:
        return self.gain * self.worth(self.axis.values[level])


def _number(name: str, random: np.random.Generator, power: float = 2, skew: float = 1) -> Factor:
    """A number from 0 to 1 that starts 0.2 to 0.6 from its peak. The far side of the peak is `skew` times as steep."""
    best, start = random.uniform(0.1, 0.9), -1.0
    while not 0.2 <= abs(start - best) <= 0.6 or start < 0:
        start = round(random.uniform(), 2)

    def worth(value: float) -> float:
        distance = (value - best) / (start - best)
        return 1 - abs(distance) ** power * (skew if distance < 0 else 1)

    return Factor(number_axis(name, grid(0, 1, False, False), start, False), worth, (start - best) ** 2)


def _choice(name: str, count: int, random: np.random.Generator) -> Factor:
    worths = [0, 1, *random.uniform(-1, 1, count - 2)]
    return Factor(choice_axis(name, list(range(count)), 0), lambda value: worths[int(value)], 1)


def _sharing(headroom: float, factors: list[Factor], shares: np.ndarray) -> list[Factor]:
    return [
        factor._replace(gain=headroom * share / shares.sum()) for factor, share in zip(factors, shares, strict=True)
    ]


def smooth_game(random: np.random.Generator, headroom: float = HEADROOM) -> list[Factor]:
    """Numbers on parabolas of one curvature, so those that start far from their peak have most to gain."""
    factors = [_number(str(index), random) for index in range(PARAMETERS)]
    return _sharing(headroom, factors, np.array([factor.gain for factor in factors]))


def rough_game(random: np.random.Generator, headroom: float = HEADROOM) -> list[Factor]:
    """Nine numbers on lopsided peaks, two switches and a choice of four, with uneven shares of the gain."""
    factors = [_number(str(index), random, random.uniform(1.5, 2.5), 2 ** random.uniform(-1, 1)) for index in range(9)]
    factors += [_choice(str(index), count, random) for index, count in enumerate((2, 2, 4), start=9)]
    return _sharing(headroom, factors, random.dirichlet([2] * PARAMETERS))


def sparse_game(random: np.random.Generator, headroom: float = HEADROOM) -> list[Factor]:
    """The rough game, with all of the gain in every third parameter."""
    factors = rough_game(random)
    return _sharing(headroom, factors, np.array([each.gain * (place % 3 == 0) for place, each in enumerate(factors)]))


def points(lead: float, is_white: bool, random: np.random.Generator) -> float:
    return float(random.random() < score_of(lead + (WHITE_LEAD if is_white else -WHITE_LEAD)))


class Run(NamedTuple):
    gain: float  # the winner's true one, in Elo
    moved_on_noise: bool  # a parameter with no effect has left its start
    gain_shown: bool
    covered: list[bool]  # by value: its interval holds its true worth


def tune(factors: list[Factor], seed: int, games: int = GAMES) -> Run:
    axes, random = [factor.axis for factor in factors], np.random.default_rng([seed, 1])
    search = Search(axes, [SELF_PLAY], seed)
    for deal in map(search.deal, range(1, games + 1)):
        lead = sum(
            each.elo(our) - each.elo(their)
            for each, our, their in zip(factors, deal.ours, deal.theirs or (), strict=True)
        )
        search.add([Game(SELF_PLAY, deal.is_white, deal.ours, deal.theirs, points(lead, deal.is_white, random))])
    curves = Regression(axes, search.games).strengths()
    levels = winning_levels(axes, curves)
    gain = sum(factor.elo(level) for factor, level in zip(factors, levels, strict=True))
    moved = [level != axis.start for axis, level in zip(axes, levels, strict=True)]
    pairs = [[points(gain, is_white, random) for is_white in (True, False)] for _ in range(FRESH_GAMES // 2)]
    covered = [
        bool(abs(curve.elo[level] - factor.elo(level)) <= Z_95 * curve.errors[level])
        for factor, curve in zip(factors, curves, strict=True)
        for level in range(len(curve.elo))
        if level != factor.axis.start
    ]
    on_noise = any(is_moved and not factor.gain for factor, is_moved in zip(factors, moved, strict=True))
    return Run(gain, on_noise, any(moved) and estimate(pairs).low > 0.5, covered)


def simulated_tuning(seeds: int = SEEDS) -> dict[str, dict[str, float]]:
    """By game: the median share of the headroom that was recovered, and shares of the runs or of the intervals."""
    figures = {}
    for name, game, headroom in (
        ("smooth", smooth_game, HEADROOM),
        ("rough", rough_game, HEADROOM),
        ("sparse", sparse_game, HEADROOM),
        ("flat", rough_game, 0),
    ):
        runs = [tune(game(np.random.default_rng(seed), headroom), seed) for seed in range(seeds)]
        figures[name] = {
            "recovered": round(float(np.median([run.gain for run in runs])) / HEADROOM, 3),
            "moved_on_noise": float(np.mean([run.moved_on_noise for run in runs])),
            "gain_shown": float(np.mean([run.gain_shown for run in runs])),
            "covered": round(float(np.mean([each for run in runs for each in run.covered])), 3),
        }
    return figures
