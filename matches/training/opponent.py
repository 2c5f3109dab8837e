"""Fits a whole opponent, its prior policy and then its types, and scores it on other games."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from bot.parts import make_evaluator
from bot.settings import Settings
from matches.progress import progress
from matches.replay.players import Seat
from matches.training.comparison import Saving, compare
from matches.training.hold_out import lot_of
from matches.training.move_model import examples_of, fit_moves, without_insight
from matches.training.sense_table import table_bits
from matches.training.type_model import fit_types
from opponent_models.fitting.evidence import moves_of, senses_of, type_shares
from opponent_models.fitting.rival import game_bits
from opponent_models.fitting.watching import Turn, Watched, watch
from opponent_models.model_file import Fit, shipped_fit
from opponent_models.style import PRIOR

LEAST_PLAYER_WEIGHT = 0.05


def _weights(players: Sequence[Watched]) -> np.ndarray:
    """How far each player follows the shipped prior policy, so that random movers do not blur a fit of good ones."""
    moves, types = shipped_fit()
    shares = type_shares(types, moves_of(players, [moves] * len(players)), senses_of(players), len(players))
    weights = np.clip(shares @ types.styles[:, PRIOR], LEAST_PLAYER_WEIGHT, 1)
    return weights / weights.mean()


def fit_opponent(players: Sequence[Watched], start: Fit) -> Fit:
    """The types must learn how far to trust the prior policy on games that it has not seen.

    So for them, each half of the players is shown a prior policy that was fitted on the other half.
    """
    weights, halves = _weights(players), [start.moves, start.moves]
    for half in range(2 if len(players) > 1 else 0):
        halves[1 - half] = fit_moves(examples_of(players[half::2], weights[half::2]), start.moves)
    unseen = moves_of(players, [halves[number % 2] for number in range(len(players))])
    return Fit(fit_moves(examples_of(players, weights), start.moves), fit_types(players, unseen, start.types))


def _unsolved(turn: Turn) -> Turn:
    moves = turn.moves._replace(hints=np.zeros_like(turn.moves.hints))
    return turn._replace(traits=without_insight(turn.traits), moves=moves)


class Fitter:
    """The games are watched by the shipped model, whichever is fitted or scored."""

    def __init__(self, settings: Settings) -> None:
        self._evaluator = make_evaluator(settings)
        self._trained_on: list[Watched] = []
        self.moves = 0

    def fit(self, seats: Sequence[Seat], start: Fit) -> Fit:
        self._trained_on = self._watched(seats)
        self.moves = sum(map(len, self._trained_on))
        return fit_opponent(self._trained_on, start)

    def score(self, seats: Sequence[Seat], fit: Fit) -> dict[str, Any]:
        """The figures of the last fit on other games."""
        players = self._watched(seats)
        own, shipped = (np.array([game_bits(each, turns) for turns in players]) for each in (fit, shipped_fit()))
        moves, senses = sum(map(len, players)), len(senses_of(players).made)
        bits = {
            "fitted": own[:, 0].sum() / moves,
            "shipped": shipped[:, 0].sum() / moves,
            "uniform": np.log2([len(turn.traits) for turns in players for turn in turns]).mean(),
            "fitted_light": sum(game_bits(fit, list(map(_unsolved, turns)))[0] for turns in players) / moves,
        }
        figures: dict[str, Any] = {"held_out_moves": moves, "held_out_bits": bits}
        figures["comparison"] = compare(
            Saving._make([lot_of(seat.game), *saved, len(turns)])
            for seat, saved, turns in zip(seats, shipped - own, players, strict=True)
        )
        if senses:
            figures["held_out_sense_bits"] = {
                "fitted": own[:, 1].sum() / senses,
                "shipped": shipped[:, 1].sum() / senses,
                "table": table_bits(self._trained_on, players),
            }
        return figures

    def _watched(self, seats: Sequence[Seat]) -> list[Watched]:
        """The two seats of a game are neighbours, and are watched together."""
        games = [list(pair) for _, pair in itertools.groupby(seats, lambda seat: id(seat.game))]
        return [
            turns
            for pair in progress(games, "Games", unit=" games", delay=1)
            for turns in watch(
                pair[0].game.played, [seat.color for seat in pair], shipped_fit(), self._evaluator
            ).values()
        ]
