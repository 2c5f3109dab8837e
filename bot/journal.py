"""Tells how a game is going: a log line per turn, and a decision record if one is wanted."""

import logging
import os
from collections.abc import Iterable

import chess
from reconchess import GameHistory, WinReason

from bot.decision import Decision
from bot.driver import Driver
from bot.recorder import Recorder
from bot.records import ChoiceRecord, MoveOutcome, Observations, PresumedLoss, TurnRecord, describe_choice
from bot.settings import Settings
from tree_builder.deadline import NEVER, Deadline

logger = logging.getLogger(__name__)


def show_log(level: str) -> None:
    """Sends the bot's log to standard error, unless the program that runs it has set up logging itself."""
    package = logging.getLogger("bot")
    package.setLevel(level.upper())
    if not package.hasHandlers():
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        package.addHandler(handler)


def _summary(choice: ChoiceRecord) -> str:
    chosen = f"{choice.options[0].action} (value {choice.options[0].value:.2f})" if choice.options else "unplanned"
    return f"{chosen} from {choice.belief.boards} boards, {choice.stop} after {choice.seconds:.2f} s"


def _named(square: int | None) -> str | None:
    return None if square is None else chess.square_name(square)


class Journal:
    """Does no work for a game that is neither logged nor recorded. Any note may be the game's last."""

    def __init__(self, settings: Settings, color: chess.Color, board: chess.Board, opponent: str) -> None:
        if settings.log_level:
            show_log(settings.log_level)
        self._color, self._turns = color, 0
        self._game = f"[{os.getpid()}] {chess.COLOR_NAMES[color]} against {opponent!r}"
        folder = settings.record_dir
        self._recorder = Recorder(folder, settings, color, board, opponent) if folder else None
        self._is_open = bool(self._recorder) or logger.isEnabledFor(logging.INFO)
        self._turn: TurnRecord | None = None
        self._observed = Observations(lost=None)
        self._flag = NEVER  # falls when our clock runs out

    def note_sense(self, driver: Driver, decision: Decision | None, seconds: float, seconds_left: float) -> None:
        """Starts a turn."""
        self._turns += 1
        self._turn, self._observed = None, Observations(lost=_named(driver.lost))
        self._flag = Deadline.after(seconds_left - seconds)
        if self._is_open:
            self._turn = TurnRecord(
                mixture={name: round(share, 4) for name, share in driver.forecast.later_moves.shares.items()},
                observed=self._observed,
                sense=describe_choice(driver.belief, decision, True, seconds, seconds_left),
            )
            if self._recorder:
                self._recorder.add(self._turn)

    def note_sense_result(self, sense: int | None, result: Iterable[tuple[int, chess.Piece | None]]) -> None:
        self._observed.sense = _named(sense)
        self._observed.seen = {
            chess.square_name(square): piece.symbol()
            for square, piece in result
            if piece and piece.color != self._color
        }

    def note_move(self, driver: Driver, decision: Decision | None, seconds: float, seconds_left: float) -> None:
        self._flag = Deadline.after(seconds_left - seconds)
        if self._turn:
            self._turn.move = describe_choice(driver.belief, decision, False, seconds, seconds_left)
            sense, move = _summary(self._turn.sense), _summary(self._turn.move)
            logger.info(
                "%s, turn %d: sense %s; move %s; clock %.1f s",
                self._game,
                self._turns,
                sense,
                move,
                seconds_left - seconds,
            )
        if self._recorder:
            self._recorder.update()

    def note_move_result(self, requested: chess.Move | None, taken: chess.Move | None, capture: int | None) -> None:
        self._flag = NEVER
        self._observed.move = MoveOutcome(
            requested=requested.uci() if requested else None,
            taken=taken.uci() if taken else None,
            capture=_named(capture),
        )
        if self._recorder:
            self._recorder.update()

    def end_game(self, winner: chess.Color | None, reason: WinReason | None, history: GameHistory | None) -> None:
        result = "drawn" if winner is None else "won" if winner == self._color else "lost"
        self._close(f"{result} by {reason.name.lower()}" if reason else "ended with no result", history)

    def abandon(self) -> None:
        """Closes a game whose end was never announced. Under `rc-connect` it was lost on time, or is now resigned."""
        if self._is_open:
            cause: PresumedLoss = "timeout" if self._flag.passed() else "abandonment"
            if self._recorder:
                self._recorder.record.presumed_loss = cause
            self._close(f"lost by {cause}, presumably: the end was never announced", None)

    def _close(self, result: str, history: GameHistory | None) -> None:
        self._is_open = False
        logger.info("%s: %s%s", self._game, result, f"; record in {self._recorder.path}" if self._recorder else "")
        if self._recorder:
            self._recorder.finish(history)
