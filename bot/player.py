"""The reconchess Player: tells the driver what happens and plays what is chosen, within the clock."""

import contextlib
import logging
import time
from collections.abc import Iterator
from multiprocessing.util import Finalize

import chess
import numpy as np
import reconchess

from bot.budget import Budget, work_or_time
from bot.clock import Clock
from bot.decision import Decision
from bot.fallback import OwnPieces, plain_move
from bot.journal import Journal
from bot.preparation import Preparation, rival_file
from bot.settings import Settings, load_settings
from tree_builder.rules.convert import unpack_move

logger = logging.getLogger(__name__)


class Barreleye(reconchess.Player):
    """Plays one game at a time. Without `settings` it reads the file that BARRELEYE_CONFIG names.

    The `handle_` methods mostly just note what they are told: only the `choose_` methods know the clock. They
    also serve `rc-playback`, which asks on the opponent's turns too, and plays the recorded actions whatever we choose.
    """

    def __init__(self, settings: Settings | None = None) -> None:
        self._preparation = Preparation(settings or load_settings())
        self._farewell: Finalize | None = None
        self.winning_chance: float | None = None
        """Against an equal, after the move last chosen. None if that move was not planned."""

    def handle_game_start(self, color: chess.Color, board: chess.Board, opponent_name: str) -> None:
        if self._farewell:
            self._farewell()
        self._chooser = self._preparation.start_game(color, board, str(opponent_name))
        self._settings, self._driver = self._chooser.settings, self._chooser.driver
        self._opponent_name = opponent_name
        self._own_pieces, self.winning_chance = OwnPieces(board, color), None
        self._clock = Clock(self._settings.seconds_per_turn, self._settings.tuning)
        self._journal = Journal(self._settings, color, board, str(opponent_name))
        # `handle_game_end` may never come. This runs once the Player is dropped or its process exits, and unlike
        # `atexit` also in the processes that `rc-connect` forks.
        self._farewell = Finalize(self, self._journal.abandon, exitpriority=0)

    def handle_opponent_move_result(self, captured_my_piece: bool, capture_square: int | None) -> None:
        self._driver.opponent_moved(capture_square)
        if capture_square is not None:
            self._own_pieces.lose(capture_square)

    def choose_sense(self, sense_actions: list[int], move_actions: list[chess.Move], seconds_left: float) -> int | None:
        if self._driver.waiting:
            return None
        started = time.monotonic()
        self._budget = work_or_time(self._settings.work_budget, self._clock.start_turn(seconds_left))
        decision = None
        with self._guard("updating the belief", breaks_belief=True):
            if self._driver.is_broken:
                self._chooser.restart(self._likely_board())
            self._chooser.catch_up(self._budget)
        with self._guard("choosing a sense"):
            if not self._driver.is_broken:
                decision = self._chooser.sense(self._budget, self._advice())
                self._budget = self._budget.less(decision.spent)
        with self._guard("recording"):
            self._journal.note_sense(self._driver, decision, time.monotonic() - started, seconds_left)
        self._sense_planned, self._sense_seconds = decision is not None, time.monotonic() - started
        sense = decision.action if decision else self._driver.lost
        return sense if sense in sense_actions else None

    def handle_sense_result(self, sense_result: list[tuple[int, chess.Piece | None]]) -> None:
        self._driver.sensed(sense_result)
        with self._guard("recording"):
            self._journal.note_sense_result(self._driver.sense, sense_result)

    def choose_move(self, move_actions: list[chess.Move], seconds_left: float) -> chess.Move | None:
        if self._driver.waiting:
            return None
        started = time.monotonic()
        deadline = self._clock.resume_turn(seconds_left, self._sense_seconds)
        budget = work_or_time(self._settings.work_budget, deadline)._replace(rollouts=self._budget.rollouts)
        move, decision = self._plan_move(budget, move_actions)
        self.winning_chance = decision.options[0].value if decision else None
        with self._guard("recording"):
            self._journal.note_move(self._driver, decision, time.monotonic() - started, seconds_left)
        self._clock.end_turn()
        return move

    def handle_move_result(
        self,
        requested_move: chess.Move | None,
        taken_move: chess.Move | None,
        captured_opponent_piece: bool,
        capture_square: int | None,
    ) -> None:
        if taken_move:
            self._own_pieces.move(taken_move)
        with self._guard("updating the belief", breaks_belief=True):
            self._driver.moved(requested_move, taken_move, capture_square)
        with self._guard("recording"):
            self._journal.note_move_result(requested_move, taken_move, capture_square)

    def handle_game_end(
        self, winner_color: bool | None, win_reason: reconchess.WinReason | None, game_history: reconchess.GameHistory
    ) -> None:
        with self._guard("recording"):
            self._journal.end_game(winner_color, win_reason, game_history)
        with self._guard("learning from the game"):
            if game_history is not None and (rival := rival_file(self._settings, self._opponent_name)):
                rival.learn_from(game_history, not self._driver.color)

    def _advice(self) -> Decision | None:
        """The book's decision, if it has one for this history."""
        return self._chooser.from_book()

    def _plan_move(self, budget: Budget, permitted: list[chess.Move]) -> tuple[chess.Move | None, Decision | None]:
        with self._guard("updating the belief", breaks_belief=True):
            self._chooser.catch_up(budget)
        with self._guard("choosing a move"):
            if self._sense_planned and not self._driver.is_broken:
                decision = self._chooser.move(budget, self._advice())
                move = unpack_move(decision.action)
                if move is None or move in permitted:
                    return move, decision
                self._driver.is_broken = True
                raise ValueError(f"{move} was chosen, and is not permitted")
        with self._guard("choosing a plain move"):
            return plain_move(self._likely_board(), permitted), None
        return None, None

    def _likely_board(self) -> chess.Board:
        candidates = self._driver.belief.candidates
        return self._own_pieces.guess_board(candidates.boards[np.argmax(candidates.weights)])

    @contextlib.contextmanager
    def _guard(self, task: str, breaks_belief: bool = False) -> Iterator[None]:
        """Logs an error and goes on after the block. A broken belief is started again at the next turn."""
        try:
            yield
        except Exception:
            if not self._settings.fallback:
                raise
            logger.exception("Error while %s; playing on", task)
            self._driver.is_broken |= breaks_belief
