"""The seats of an episode that need no process of their own: our bot, and an opponent model."""

import functools
from collections.abc import Callable
from typing import Any

import chess
import numpy as np
import reconchess

from bot.parts import make_evaluator
from bot.settings import Settings
from matches.arena.seat import Seat
from opponent_models.catalogue import load_opponent
from tree_builder.opponent import mean_chances
from tree_builder.rules.convert import pack_line, unpack_move
from tree_builder.rules.move_lists import list_choices


class LocalSeat(Seat):
    """Passes every callback to a Player in this process."""

    def __init__(self, player: reconchess.Player) -> None:
        super().__init__()
        self._player = player

    def call(self, callback: str, *arguments: Any, seconds: float = 0) -> Any:
        return "Barreleye" if callback == "construct" else getattr(self._player, callback)(*arguments)

    def __getattr__(self, callback: str) -> Callable[..., Any]:
        return functools.partial(self.call, callback)


class ModelPlayer(reconchess.Player):
    """Draws its moves from the settings' opponent model. A model speaks of the true board, so it is shown that."""

    def __init__(self, settings: Settings, true_board: Callable[[], chess.Board], seed: int) -> None:
        evaluator = make_evaluator(settings)
        self._model = load_opponent(settings.opponent_model, evaluator, settings.temperature).moves
        self._true_board, self._random = true_board, np.random.default_rng(seed)

    def choose_move(self, move_actions: list[chess.Move], seconds_left: float) -> chess.Move | None:
        board = self._true_board()
        boards = pack_line(board.root(), board.move_stack)[-1:]
        choices = list_choices(boards)
        chances = mean_chances(self._model, boards, choices)
        return unpack_move(self._random.choice(choices.moves, p=chances / chances.sum()))
