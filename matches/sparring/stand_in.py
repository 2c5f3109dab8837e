"""Stands in for a player of whom there are only games, by the fitted file in BARRELEYE_FIT.

It follows the game with Barreleye's belief and planner, and draws each choice by the fitted policy, tilted towards what
the search prefers as far as the player's own choices were.

It never sees the true board. Its work is counted, so a seeded game repeats.
"""

import os
from pathlib import Path

import chess
import numpy as np
import reconchess

from bot.settings import Settings, game_seed, load_settings
from bot.warm_up import warm_up
from matches.sparring.tilt import tilt_in
from matches.sparring.viewpoint import Viewpoint
from opponent_models.model_file import fit_in, open_fit
from opponent_models.single import ModelError
from tree_builder.rules.convert import unpack_move
from tree_builder.rules.senses import INNER_SQUARES
from tree_builder.rules.start import check_start

FIT_VARIABLE = "BARRELEYE_FIT"


class StandIn(reconchess.Player):
    """Its settings override those of `viewpoint.SETTINGS`."""

    def __init__(self, fit: Path | None = None, settings: Settings | None = None) -> None:
        if not (path := fit or os.environ.get(FIT_VARIABLE)):
            raise ModelError(f"{FIT_VARIABLE} should name a file from `barreleye fit`")
        stored = open_fit(Path(path))
        self._fit, self._tilt, self._settings = fit_in(stored), tilt_in(stored), settings or load_settings()
        warm_up(self._settings.learner, self._settings.horizon)
        self._load_own_kernels()

    def _load_own_kernels(self) -> None:
        self.handle_game_start(chess.WHITE, chess.Board(), "")
        self.choose_sense([], [], np.inf)
        self.choose_move([], np.inf)

    def handle_game_start(self, color: chess.Color, board: chess.Board, opponent_name: str) -> None:
        check_start(board)
        settings = self._settings.against(opponent_name)
        self._random = np.random.default_rng(game_seed(settings))
        self._viewpoint = Viewpoint(self._fit, settings, board, color, int(self._random.integers(2**31)))
        self._driver = self._viewpoint.driver

    def _drawn(self, log_odds: np.ndarray) -> int:
        """A place, by the softmax of `log_odds`."""
        return int(np.argmax(log_odds + self._random.gumbel(size=len(log_odds))))

    def handle_opponent_move_result(self, captured_my_piece: bool, capture_square: int | None) -> None:
        self._driver.opponent_moved(capture_square)

    def choose_sense(self, sense_actions: list[int], move_actions: list[chess.Move], seconds_left: float) -> int:
        return int(INNER_SQUARES[self._drawn(self._viewpoint.senses(seconds_left) @ self._tilt.sense_tilt)])

    def handle_sense_result(self, sense_result: list[tuple[int, chess.Piece | None]]) -> None:
        self._driver.sensed(sense_result)

    def choose_move(self, move_actions: list[chess.Move], seconds_left: float) -> chess.Move | None:
        requests, features = self._viewpoint.requests(seconds_left)
        return unpack_move(requests[self._drawn(features @ self._tilt.move_tilt)])

    def handle_move_result(
        self,
        requested_move: chess.Move | None,
        taken_move: chess.Move | None,
        captured_opponent_piece: bool,
        capture_square: int | None,
    ) -> None:
        self._driver.moved(requested_move, taken_move, capture_square)

    def handle_game_end(
        self, winner_color: bool | None, win_reason: reconchess.WinReason | None, game_history: reconchess.GameHistory
    ) -> None:
        """There is nothing to release."""
