"""Fits a whole opponent: how it senses, then how it moves and what it gives away, given those minds."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bot.parts import make_evaluator
from bot.settings import Settings
from matches.progress import progress
from matches.replay.players import Seat
from matches.training.comparison import Saving, compare
from matches.training.hold_out import lot_of
from matches.training.move_model import bits_per_move, examples_of, fit_moves, without_insight
from matches.training.sense_model import Senses, bits_per_sense, fit_senses, mind_shares, senses_of, table_bits
from matches.training.trust import fit_trust
from matches.training.watching import Reply, watch
from opponent_models.fitted import blank_model
from opponent_models.model_file import Fit, shipped_fit


def _bits(fit: Fit, replies: Sequence[Reply], senses: Senses) -> np.ndarray:
    """What the moves, and the senses, of one side of a game cost in all."""
    on_senses = len(senses.made) * bits_per_sense(fit.minds, [senses]) if len(senses.made) else 0.0
    return np.array([len(replies) * bits_per_move(fit.moves, examples_of([replies])), on_senses])


class Fitter:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._evaluator = settings, make_evaluator(settings)
        self._trained_on: list[Senses] = []
        self.moves = 0

    def fit(self, seats: Sequence[Seat], start: Fit) -> Fit:
        self._trained_on = senses = self._senses(seats)
        minds = fit_senses(senses, start.minds)
        replies = self._replies(seats, shipped_fit()._replace(minds=minds))
        self.moves = sum(map(len, replies))
        shares = [mind_shares(minds, each) for each in senses]
        return Fit(fit_moves(examples_of(replies), start.moves), fit_trust(replies, shares, minds))

    def score(self, seats: Sequence[Seat], fit: Fit) -> dict[str, Any]:
        """The figures of the last fit on other games. Each fit's move model is shown the plans of its own minds."""
        senses, shipped = self._senses(seats), shipped_fit()
        replies, usual = self._replies(seats, fit), self._replies(seats, shipped)
        examples = examples_of(replies)
        bits = {
            "fitted": bits_per_move(fit.moves, examples),
            "shipped": bits_per_move(shipped.moves, examples_of(usual)),
            "uniform": bits_per_move(blank_model(), examples),
            "fitted_light": bits_per_move(fit.moves, without_insight(examples)),
        }
        figures: dict[str, Any] = {"held_out_moves": len(examples.counts), "held_out_bits": bits}
        figures["comparison"] = compare(
            Saving._make([lot_of(seat.game), *(_bits(shipped, theirs, sensed) - _bits(fit, own, sensed)), len(own)])
            for seat, own, theirs, sensed in zip(seats, replies, usual, senses, strict=True)
        )
        if any(len(each.made) for each in senses):
            figures["held_out_sense_bits"] = {
                "fitted": bits_per_sense(fit.minds, senses),
                "shipped": bits_per_sense(shipped.minds, senses),
                "table": table_bits(self._trained_on, senses),
            }
        return figures

    def _senses(self, seats: Sequence[Seat]) -> list[Senses]:
        shown = progress(seats, "Senses", unit=" players", delay=1)
        return [senses_of(game, color, self._settings, self._evaluator) for _, game, color in shown]

    def _replies(self, seats: Sequence[Seat], fit: Fit) -> list[list[Reply]]:
        shown = progress(seats, "Moves", unit=" players", delay=1)
        return [list(watch(game, color, fit, self._evaluator)) for _, game, color in shown]
