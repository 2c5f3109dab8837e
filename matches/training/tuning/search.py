"""The search: deals values to the two sides of each game, and learns from the games as they end, in any order."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from matches.arena.schedule import derived_seed
from matches.training.tuning.draws import Chances, ablation_chances, draw_levels, search_chances
from matches.training.tuning.model import Game, Levels, Regression
from matches.training.tuning.space import Axis

# The opponent that is this bot too, with values of its own.
SELF_PLAY = "barreleye"
# The model is fitted again once the games have grown by this many, and by this factor.
REFIT_GAMES, REFIT_GROWTH = 10, 1.05


class Deal(NamedTuple):
    """All that the search decides about one game."""

    number: int
    opponent: str
    is_white: bool
    ours: Levels
    theirs: Levels | None


class Search:
    """`opponents` take turns, for two games each. An ablation deals in the same way whatever the results are."""

    def __init__(self, axes: Sequence[Axis], opponents: Sequence[str], seed: int, ablate: bool = False) -> None:
        self.axes, self.games = axes, list[Game]()
        self._opponents, self._seed, self._ablate = opponents, seed, ablate
        self._fitted = 0
        self._chances = [ablation_chances(axis) for axis in axes] if ablate else self._fit()

    def add(self, games: Iterable[Game]) -> None:
        """Adds finished games. The model is refitted at fixed counts of games, so a resumed search deals as before."""
        self.games += games
        fitted = self._fitted
        while (due := max(self._fitted + REFIT_GAMES, round(self._fitted * REFIT_GROWTH))) <= len(self.games):
            self._fitted = due
        if self._fitted > fitted and not self._ablate:
            self._chances = self._fit()

    def deal(self, number: int) -> Deal:
        """Games are numbered from 1."""
        ours, theirs = draw_levels(self._chances, np.random.default_rng(derived_seed(self._seed, number)))
        opponent = self._opponents[(number - 1) // 2 % len(self._opponents)]
        return Deal(number, opponent, number % 2 == 1, ours, theirs if opponent == SELF_PLAY else None)

    def _fit(self) -> list[Chances]:
        return list(map(search_chances, Regression(self.axes, self.games[: self._fitted]).strengths()))
