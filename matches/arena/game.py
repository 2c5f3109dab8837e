"""Plays one game between two sides, with reconchess's arbiter as the referee."""

import contextlib
import json
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import chess
from reconchess import GameHistoryEncoder, WinReason, play_turn

from matches.arena.adjudication import agreed_winner
from matches.arena.clock import Arbiter
from matches.arena.hosts import Side
from matches.arena.results import Conduct, Forfeit, GameResult, Rules
from matches.arena.seat import PROCESS_ENDED, Fault, Seat, seated

# What TroutBot prints on every turn after Stockfish has crashed. From then on it only passes.
DEAD_ENGINE_NOTICE = b"Stockfish Engine died"


@dataclass(frozen=True)
class GamePlan:
    """Everything that decides a game. A plan can be pickled, and played in any process."""

    white: Side
    black: Side
    white_seed: int
    black_seed: int
    rules: Rules


class PlayedPly(NamedTuple):
    chance: float | None
    """The mover's own chance of winning, if it gave one."""
    processor_seconds: float
    """What the mover's process used in this turn, or 0 where that cannot be seen."""


@dataclass(frozen=True)
class PlayedGame:
    result: GameResult
    history_json: str
    """The game's history, as `GameHistory.save` writes it."""
    white_log: bytes
    black_log: bytes
    plies: tuple[PlayedPly, ...] = ()
    """Every turn that was finished, from White's first."""


class Referee:
    """Plays a game as `reconchess.play_local_game` does, except that a bot's fault ends it as that bot's loss."""

    def __init__(self, plan: GamePlan, white: Seat, black: Seat) -> None:
        self.arbiter = Arbiter(plan.rules.seconds, plan.rules.increment, full_turn_limit=plan.rules.turn_limit)
        self.arbiter.store_players(plan.white.name, plan.black.name)
        self.seats = {chess.WHITE: white, chess.BLACK: black}
        self.told_names = {chess.WHITE: plan.white.told_name, chess.BLACK: plan.black.told_name}
        self.setup_seconds = plan.rules.setup_seconds
        self.may_adjudicate = plan.rules.adjudicate
        self.is_adjudicated = False
        self.plies: list[PlayedPly] = []
        self.fault: Fault | None = None
        self.faults_after_the_end: dict[chess.Color, Fault] = {}
        for seat in self.seats.values():
            seat.seconds_to_flag = self.seconds_to_flag

    def seconds_to_flag(self) -> float:
        """The arbiter adds the increment before it looks at the clock, so a turn may overdraw by that much."""
        return self.arbiter.get_seconds_left() + self.arbiter.seconds_increment

    def _resign(self, color: chess.Color) -> None:
        """The arbiter knows only resignation by the side to move."""
        turn, self.arbiter.turn = self.arbiter.turn, color
        self.arbiter.resign()
        self.arbiter.turn = turn

    @contextlib.contextmanager
    def _charged_to(self, color: chess.Color) -> Iterator[None]:
        try:
            yield
        except Fault as fault:
            if fault.kind != "timeout" or not self.arbiter.is_over():
                self._resign(color)
            raise

    def start(self) -> None:
        names = {}
        for color, seat in self.seats.items():
            with self._charged_to(color):
                class_name = seat.call("construct", seconds=self.setup_seconds)
            names[color] = self.told_names[color] or class_name
        for color, seat in self.seats.items():
            with self._charged_to(color):
                seat.call("handle_game_start", color, chess.Board(), names[not color], seconds=self.setup_seconds)
        self.arbiter.start()

    def turn(self) -> None:
        seat = self.seats[self.arbiter.turn]
        used_before = seat.processor_seconds or 0.0
        with self._charged_to(self.arbiter.turn):
            try:
                play_turn(self.arbiter, seat, end_turn_last=True)
            except (ValueError, LookupError, TypeError):
                detail = f"the arbiter refused the action {seat.last_action}\n{traceback.format_exc()}"
                raise Fault("illegal action", detail) from None
        self.plies.append(PlayedPly(seat.winning_chance, (seat.processor_seconds or 0.0) - used_before))
        if self.may_adjudicate and not self.arbiter.is_over():
            self._adjudicate()

    def _adjudicate(self) -> None:
        """reconchess has no such ending, so the side that agrees that it has lost resigns."""
        winner = agreed_winner([ply.chance for ply in self.plies])
        if winner is not None:
            self.is_adjudicated = True
            self._resign(not winner)

    def play(self) -> None:
        try:
            self.start()
            while not self.arbiter.is_over():
                self.turn()
        except Fault as fault:
            self.fault = fault
        self.arbiter.end()
        ending = self.arbiter.get_winner_color(), self.arbiter.get_win_reason(), self.arbiter.get_game_history()
        for color, seat in self.seats.items():
            try:
                seat.call("handle_game_end", *ending, seconds=self.setup_seconds)
            except Fault as fault:
                if not self.fault or color == self.arbiter.get_winner_color():
                    self.faults_after_the_end[color] = fault

    def _forfeit(self) -> Forfeit | None:
        if self.fault:
            detail = self.fault.detail.strip()
            exit_code = self.seats[not self.arbiter.get_winner_color()].exit_code
            if detail.startswith(PROCESS_ENDED) and exit_code is not None:
                detail += f"\nexit code {exit_code}"
            return Forfeit(kind=self.fault.kind, detail=detail)
        if self.arbiter.get_win_reason() == WinReason.TIMEOUT:
            return Forfeit(kind="timeout", detail="the clock had run out at the end of the turn")
        return None

    def _conduct(self, color: chess.Color) -> Conduct:
        seat = self.seats[color]
        return Conduct(
            turns=seat.turns,
            seconds=round(seat.seconds, 4),
            errors=seat.errors + (color in self.faults_after_the_end),
            engine_died=DEAD_ENGINE_NOTICE in seat.log,
            processor_seconds=seat.processor_seconds and round(seat.processor_seconds, 4),
        )

    def _log(self, color: chess.Color) -> bytes:
        fault = self.faults_after_the_end.get(color)
        return self.seats[color].log + (fault.detail.encode(errors="replace") if fault else b"")

    def _reason(self) -> str:
        if self.fault:
            return self.fault.kind
        return "adjudicated" if self.is_adjudicated else self.arbiter.get_win_reason().name.lower().replace("_", " ")

    def played_game(self) -> PlayedGame:
        winner = self.arbiter.get_winner_color()
        result = GameResult(
            winner=None if winner is None else "white" if winner else "black",
            reason=self._reason(),
            forfeit=self._forfeit(),
            white=self._conduct(chess.WHITE),
            black=self._conduct(chess.BLACK),
        )
        history = json.dumps(self.arbiter.get_game_history(), cls=GameHistoryEncoder)
        return PlayedGame(result, history, self._log(chess.WHITE), self._log(chess.BLACK), tuple(self.plies))


def play_game(plan: GamePlan) -> PlayedGame:
    """Plays one game and writes no file. The sides' hosts stay loaded until this process ends."""
    with seated(plan.white, plan.white_seed) as white, seated(plan.black, plan.black_seed) as black:
        referee = Referee(plan, white, black)
        referee.play()
    return referee.played_game()
