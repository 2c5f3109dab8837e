"""How well the shipped opponent model predicts a player, and the model that the settings give for it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from bot.parts import make_evaluator, make_opponent
from bot.settings import Settings
from matches.games.replay.following import without_fallback
from matches.games.replay.hold_out import lot_of
from matches.games.replay.players import Seat
from matches.support.progress import progress
from opponent_models.catalogue import MIXTURE, fit_named, is_fitted
from opponent_models.fitting.evidence import sense_bits, senses_of, shares_before
from opponent_models.fitting.watching import PLIES_PER_GAME, Watched, watch
from opponent_models.model_file import shipped_fit
from opponent_models.planning.sense_features import SENSES
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.rules.convert import pack_line, pack_move
from tree_builder.rules.move_lists import list_choices

# To predict a sense takes a solved turn, so senses are judged on a sample.
SAMPLED_GAMES, SAMPLED_TURNS = 10, 30


class _Forecast:
    """Scores the model that the settings name. Moves are predicted without solving the opponent's turn."""

    def __init__(self, settings: Settings, evaluator: Evaluator) -> None:
        self._settings, name = settings, settings.opponent_model
        self._fit = fit_named(name) if is_fitted(name) else None
        with without_fallback(settings):
            self._model = make_opponent(settings, evaluator).moves
        self._moves, self._first_guesses, self._bits, self._uniform_bits = 0, 0, 0.0, 0.0

    def add(self, boards: np.ndarray, moves: Sequence[int]) -> None:
        """Scores one player's moves in one game."""
        choices = list_choices(boards)
        with without_fallback(self._settings):
            by_type = self._model.by_type(boards, choices)
        is_taken = choices.moves == np.repeat(moves, np.diff(choices.offsets))
        followed, splits = shares_before(by_type[is_taken], self._model.next_shares), choices.offsets[1:-1]
        for chances, taken, shares in zip(np.split(by_type, splits), np.split(is_taken, splits), followed, strict=True):
            self._moves += 1
            self._first_guesses += bool(taken[np.argmax(chances @ shares)])
            self._bits -= math.log2(chances[taken][0] @ shares)
            self._uniform_bits += math.log2(len(taken))

    def _move_figures(self) -> dict[str, Any] | None:
        if not self._moves:
            return None
        means = {"bits": self._bits, "uniform_bits": self._uniform_bits, "first_guess": self._first_guesses}
        return {"moves": self._moves} | {key: round(total / self._moves, 3) for key, total in means.items()}

    def _sense_figures(self, players: Sequence[Watched]) -> dict[str, Any] | None:
        if not (self._fit and (senses := len(senses_of(players).made))):
            return None
        return {
            "games": len(players),
            "senses": senses,
            "bits": round(sum(sense_bits(self._fit.types, senses_of([turns])) for turns in players) / senses, 3),
            "uniform_bits": round(math.log2(SENSES), 3),
        }

    def figures(self, players: Sequence[Watched]) -> dict[str, Any]:
        return {"moves": self._move_figures(), "senses": self._sense_figures(players)}


class Prediction:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._evaluator = settings, make_evaluator(settings)
        self._forecasts = {
            name: _Forecast(settings.model_copy(update={"opponent_model": name}), self._evaluator)
            for name in (MIXTURE, settings.opponent_model)
        }
        self._sample: list[tuple[float, Seat]] = []  # the games with the lowest lots

    def add(self, seat: Seat) -> None:
        self._add_moves(seat)
        opening = seat._replace(game=seat.game._replace(plies=seat.game.plies[: 2 * SAMPLED_TURNS]))
        if any(ply.sense is not None for ply in opening.game.plies[not seat.color :: 2]):
            drawn = [*self._sample, (lot_of(seat.game), opening)]
            self._sample = sorted(drawn, key=lambda each: each[0])[:SAMPLED_GAMES]

    def _add_moves(self, seat: Seat) -> None:
        line = [ply.move.taken for ply in seat.game.plies[:PLIES_PER_GAME] if ply.move]
        if own := line[not seat.color :: 2]:
            boards = pack_line(seat.game.plies[0].board, line)[not seat.color : len(line) : 2].copy()
            for forecast in self._forecasts.values():
                forecast.add(boards, list(map(pack_move, own)))

    def figures(self) -> dict[str, Any]:
        sample, name = progress(self._sample, "Senses", unit=" games", delay=1), self._settings.opponent_model
        fit, tuning = shipped_fit(), self._settings.tuning.model_copy(update={"deep_feature_depth": 0})
        players = [watch(game.played, [color], fit, self._evaluator, tuning)[color] for _, (_, game, color) in sample]
        own = None if name == MIXTURE else {"model": name, **self._forecasts[name].figures(players)}
        return {"prediction": self._forecasts[MIXTURE].figures(players), "own_prediction": own}
