"""The longest that a sense or a move takes on boards where the captures have no end in sight."""

import time
from collections.abc import Callable
from typing import Any

import chess
import reconchess

from bot import Barreleye
from bot.settings import Settings
from matches.arena.clock import Arbiter

SECONDS_PER_TURN, TURNS = 0.05, 12
CROWDED = (
    "rn2k1nr/qqqqqqq1/8/8/8/8/QQQQQQQ1/RN2K1NR w - -",
    "rnb1kbnr/qqqqqqqq/8/8/8/8/QQQQQQQQ/RNB1KBNR w - -",
    "rnbqkbnr/qqqqqqqq/8/8/8/8/QQQQQQQQ/RNBQKBNR w - -",
    "knb5/qqq5/qqqq4/1qqq4/4QQQ1/4QQQQ/5QQQ/5BNK w - -",
    "kr6/rr2q1q1/1q1q1q1q/q1q1q1Q1/1Q1Q1Q1q/Q1Q1Q1Q1/1Q1Q2RR/6RK w - -",
    "kn6/nn6/nnnnnnnn/8/8/NNNNNNNN/6NN/6NK w - -",
)


class _Timed(Barreleye):
    slowest = 0.0

    def _timed(self, choose: Callable[..., Any], *arguments: Any) -> Any:
        started = time.process_time()
        chosen = choose(*arguments)
        self.slowest = max(self.slowest, time.process_time() - started)
        return chosen

    def choose_sense(self, *arguments: Any) -> Any:
        return self._timed(super().choose_sense, *arguments)

    def choose_move(self, *arguments: Any) -> Any:
        return self._timed(super().choose_move, *arguments)


def slowest_action(settings: Settings) -> float:
    """The slowest sense or move, in processor seconds, in a short game of self-play from each crowded board."""
    quick = {"seconds_per_turn": SECONDS_PER_TURN, "rollouts_per_turn": None, "fallback": False}
    white, black = (_Timed(settings.model_copy(update=quick)) for _ in chess.COLORS)
    for fen in CROWDED:
        game = Arbiter(full_turn_limit=TURNS)
        game.board = chess.Board(fen)
        reconchess.play_local_game(white, black, game)
    return max(white.slowest, black.slowest)
