"""How well the shipped opponent model predicts a player, and the model that the settings give for it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from bot.parts import make_evaluator, make_opponent
from bot.settings import Settings
from matches.progress import progress
from matches.replay.following import without_fallback
from matches.replay.players import Seat
from matches.training.hold_out import lot_of
from matches.training.sense_model import Senses, bits_per_sense, senses_of
from matches.training.watching import PLIES_PER_GAME, is_fitted
from opponent_models.catalogue import MIXTURE, fit_named
from opponent_models.fitted import Fitted
from opponent_models.planning.sense_traits import SENSES
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.rules.convert import pack_line, pack_move
from tree_builder.rules.move_lists import Choices, list_choices

# To predict a sense takes the player's belief and a search, so senses are judged on a sample.
SAMPLED_GAMES, SAMPLED_TURNS = 10, 30


class _Forecast:
    """Of the one model that the settings name."""

    def __init__(self, settings: Settings, evaluator: Evaluator) -> None:
        self._settings, name = settings, settings.opponent_model
        self._fit = fit_named(name) if is_fitted(name) else None
        with without_fallback(settings):
            self._model = (
                Fitted(evaluator, self._fit.moves, settings.tuning)
                if self._fit
                else make_opponent(settings, evaluator).moves
            )
        self._moves, self._first_guesses, self._bits, self._uniform_bits = 0, 0, 0.0, 0.0

    def _chances(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        with without_fallback(self._settings):
            if isinstance(self._model, Fitted):
                return self._model.probabilities(boards, choices)
            return self._model.joint(boards, choices).sum(axis=1)

    def add(self, boards: np.ndarray, moves: Sequence[int]) -> None:
        choices = list_choices(boards)
        chances = self._chances(boards, choices)
        for move, start, end in zip(moves, choices.offsets, choices.offsets[1:], strict=False):
            taken = int(np.argmax(choices.moves[start:end] == move))
            self._moves += 1
            self._first_guesses += int(np.argmax(chances[start:end])) == taken
            self._bits -= math.log2(chances[start + taken])
            self._uniform_bits += math.log2(end - start)

    def _move_figures(self) -> dict[str, Any] | None:
        if not self._moves:
            return None
        means = {"bits": self._bits, "uniform_bits": self._uniform_bits, "first_guess": self._first_guesses}
        return {"moves": self._moves} | {key: round(total / self._moves, 3) for key, total in means.items()}

    def _sense_figures(self, senses: Sequence[Senses]) -> dict[str, Any] | None:
        if not (senses and self._fit):
            return None
        return {
            "games": len(senses),
            "senses": sum(len(each.made) for each in senses),
            "bits": round(bits_per_sense(self._fit.minds, senses), 3),
            "uniform_bits": round(math.log2(SENSES), 3),
        }

    def figures(self, senses: Sequence[Senses]) -> dict[str, Any]:
        return {"moves": self._move_figures(), "senses": self._sense_figures(senses)}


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
        senses = [senses_of(seat.game, seat.color, self._settings, self._evaluator) for _, seat in sample]
        own = None if name == MIXTURE else {"model": name, **self._forecasts[name].figures(senses)}
        return {"prediction": self._forecasts[MIXTURE].figures(senses), "own_prediction": own}
