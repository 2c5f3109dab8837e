"""Stands in for a player of whom there are only games: it senses and moves by the fitted file in BARRELEYE_FIT."""

import os
from pathlib import Path

import chess
import numpy as np
import reconchess

from bot.driver import Driver
from bot.parts import assemble
from bot.settings import Settings, game_seed, load_settings
from bot.warm_up import warm_up
from matches.sparring.imitation import request_chances
from opponent_models.fitted import Fitted
from opponent_models.model_file import load_fit
from opponent_models.planning.answer_table import AnswerTable
from opponent_models.planning.solved_turn import sense_traits
from opponent_models.single import ModelError
from opponent_models.style import LEVELS
from tree_builder.deadline import NEVER, Deadline
from tree_builder.rules.convert import unpack_move
from tree_builder.rules.senses import INNER_SQUARES
from tree_builder.rules.start import check_start
from tree_builder.turns.rows import useful_requests
from tree_builder.turns.sampling import draw

FIT_VARIABLE = "BARRELEYE_FIT"
# A small belief, which is quick to follow.
BELIEF = {
    "max_boards": 20_000,
    "modelled_boards": 48,
    "opponent_model": "mixture",
    "defence": False,
    "rollouts_per_turn": 1,
}
BOARDS_FOR_SENSE, BOARDS_FOR_MOVE = 80, 48
# The work is counted, not timed. Only on a short clock is the belief cut short, and are fewer boards looked at.
CLOCK_SHARE = 0.04
SECONDS_OF_HASTE, BOARDS_IN_HASTE = 2.0, 4


class StandIn(reconchess.Player):
    """Its belief has the settings in BELIEF, but for the keys that its own settings give."""

    def __init__(self, fit: Path | None = None, settings: Settings | None = None) -> None:
        if not (path := fit or os.environ.get(FIT_VARIABLE)):
            raise ModelError(f"{FIT_VARIABLE} should name a file from `barreleye fit`")
        self._fit, given = load_fit(Path(path)), settings or load_settings()
        unset = {key: value for key, value in BELIEF.items() if key not in given.model_fields_set}
        self._settings = given.model_copy(update=unset)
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
        self._evaluator, opponent, belief, _ = assemble(settings, board, color, int(self._random.integers(2**31)))
        self._driver, self._moves = Driver(board, color, belief, opponent), Fitted(self._evaluator, self._fit.moves)
        self._type = self._drawn(self._fit.types.priors)

    def _drawn(self, chances: np.ndarray) -> int:
        exact = chances.astype(np.float64)
        return int(self._random.choice(len(exact), p=exact / exact.sum()))

    def handle_opponent_move_result(self, captured_my_piece: bool, capture_square: int | None) -> None:
        self._driver.opponent_moved(capture_square)

    def choose_sense(self, sense_actions: list[int], move_actions: list[chess.Move], seconds_left: float) -> int:
        boards, weights, _ = self._driver.catch_up(Deadline.after(CLOCK_SHARE * seconds_left))
        size = BOARDS_FOR_SENSE if seconds_left > SECONDS_OF_HASTE else BOARDS_IN_HASTE
        table = AnswerTable(self._evaluator, boards, weights, np.zeros(0, np.int64), size, NEVER)
        # Its own belief stands for both levels.
        traits = sense_traits(table, [table.plan(weights, self._settings.tuning.reply_temperature)] * LEVELS, weights)
        return int(INNER_SQUARES[self._drawn(self._fit.types.looks(traits)[self._type])])

    def handle_sense_result(self, sense_result: list[tuple[int, chess.Piece | None]]) -> None:
        self._driver.sensed(sense_result)

    def choose_move(self, move_actions: list[chess.Move], seconds_left: float) -> chess.Move | None:
        boards, weights, _ = self._driver.catch_up(Deadline.after(CLOCK_SHARE * seconds_left))
        size = BOARDS_FOR_MOVE if seconds_left > SECONDS_OF_HASTE else BOARDS_IN_HASTE
        places, weights = draw(weights, size, self._random)
        requests = useful_requests(boards[0])
        chances = request_chances(self._moves, boards.take(places), weights / weights.sum(), requests)
        return unpack_move(requests[self._drawn(chances)])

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
