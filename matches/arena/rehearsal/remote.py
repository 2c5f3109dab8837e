"""The server's end of one rehearsed game: a seat whose callbacks are answered by the client's requests."""

import contextlib
import json
import math
import queue
from concurrent.futures import Future
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import chess
import psutil
from reconchess import ChessJSONDecoder

from matches.arena.clock import running_time, ticks
from matches.arena.rehearsal.client import Client
from matches.arena.seat import PROCESS_ENDED, Fault, FaultKind, Seat

ACCEPT_SECONDS = 120
SECONDS_TO_LEAVE_A_FORFEIT = 3
POSTS_ALWAYS_ALLOWED = {"ready", "error_resign", "finish"}

Reply = tuple[HTTPStatus, dict[str, Any]]


@dataclass
class Request:
    endpoint: str
    body: bytes
    port: int
    reply: Future[Reply] = field(default_factory=Future)

    def answer(self, **fields: Any) -> None:
        self.reply.set_result((HTTPStatus.OK, fields))

    def refuse(self, reason: str) -> None:
        self.reply.set_result((HTTPStatus.BAD_REQUEST, {"error": reason}))


class RemoteSeat(Seat):
    """The bot under `rc-connect`. Its requests queue while the opponent plays, so a poll is answered without delay."""

    def __init__(self, number: int, color: chess.Color, opponent_name: str, client: Client) -> None:
        super().__init__()
        self.number = number
        self.requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
        self.is_serving = False
        self.fault_seconds = 0.0
        """What the network's faults have cost this game's client."""
        self.least_seconds_left = math.inf
        self._client = client
        self._process: psutil.Process | None = None
        self._pending: Request | None = None
        self._failed = False
        self._turn_start = 0.0
        self._answers: dict[str, dict[str, Any]] = {"starting_board": {"board": chess.Board()}}
        self._publish(color=color, opponent_name=opponent_name)

    def _publish(self, **facts: Any) -> None:
        self._answers |= {name: {name: value} for name, value in facts.items()}

    def _is_dead(self) -> bool:
        try:
            return self._process is not None and self._process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def _next_request(self, endpoint: str, deadline: float, late: FaultKind) -> Request:
        for tick in ticks(deadline - running_time()) if running_time() < deadline else ():
            with contextlib.suppress(queue.Empty):
                return self.requests.get(timeout=tick)
            if self._is_dead():
                raise Fault("crash", f"{PROCESS_ENDED} before it sent {endpoint}\n{self._client.recent_output()}")
        cost = f"the network's faults had cost it about {self.fault_seconds:.1f} s in this game"
        raise Fault(late, f"the client did not send {endpoint} in time; {cost}")

    def _answer_question(self, request: Request) -> None:
        self._publish(seconds_left=self.seconds_to_flag())
        if request.endpoint == "accept":
            self._process = self._client.process_at(request.port)
            request.answer(game_id=self.number)
        elif request.endpoint in self._answers:
            request.answer(**self._answers[request.endpoint])
        elif request.endpoint in POSTS_ALWAYS_ALLOWED:
            request.answer()
        else:
            request.refuse(f"game {self.number} does not expect {request.endpoint} now")

    def _serve_until(self, endpoint: str, seconds: float, late: FaultKind) -> Request:
        """Answers the client until it sends `endpoint`, and returns that request unanswered."""
        deadline = running_time() + seconds
        self.is_serving = True
        try:
            while (request := self._next_request(endpoint, deadline, late)).endpoint != endpoint:
                self._answer_question(request)
                if request.endpoint == "error_resign" and not self._failed:
                    raise Fault("crash", self._client.recent_output(since=f"Fatal error in game {self.number}:"))
        except Fault:
            self._failed = True
            raise
        finally:
            self.is_serving = False
        return request

    def _kill_process(self) -> None:
        """Kills the game's process, which if it hung would hold one of `rc-connect`'s places for ever."""
        with contextlib.suppress(psutil.Error):
            for process in [*self._process.children(recursive=True), self._process] if self._process else []:
                process.kill()

    def _end(self, winner: chess.Color | None, reason: Any, history: Any, seconds: float) -> None:
        self._publish(winner_color=winner, win_reason=reason, game_history=history, is_my_turn=False)
        self._answers["game_status"] = {"is_over": True, "is_my_turn": False}
        if self._pending and not self._pending.reply.done():
            self._failed = True
            self._pending.refuse(f"{self.last_action} is not a valid action")
        try:
            self._serve_until("finish", SECONDS_TO_LEAVE_A_FORFEIT if self._failed else seconds, "hang").answer()
        except Fault:
            self._kill_process()
            raise

    def call(self, callback: str, *arguments: Any, seconds: float) -> Any:
        if callback == "construct":
            self._answer_question(self._serve_until("accept", ACCEPT_SECONDS, "hang"))
            # The client asks for its colour as soon as the constructor has returned.
            self._answer_question(self._serve_until("color", seconds, "hang"))
            return "rehearsal"
        if callback == "handle_game_start":
            return self._serve_until("ready", seconds, "hang").answer()
        winner, reason, history = arguments
        return self._end(winner, reason, history, seconds)

    def _on_clock(self, endpoint: str) -> Request:
        try:
            self._pending = self._serve_until(endpoint, self.seconds_to_flag(), "timeout")
            return self._pending
        finally:
            self.least_seconds_left = min(self.least_seconds_left, max(self.seconds_to_flag(), 0))

    def _action(self, endpoint: str, key: str, kind: type) -> Any:
        body = self._on_clock(endpoint).body
        self.last_action = body.decode(errors="replace")[:200]
        with contextlib.suppress(ValueError, LookupError, TypeError):
            action = json.loads(body, cls=ChessJSONDecoder)[key]
            if action is None or isinstance(action, kind):
                return action
        raise Fault("illegal action", f"the client sent {self.last_action} to {endpoint}")

    def _answer_action(self, **result: Any) -> None:
        assert self._pending
        self._pending.answer(**result)

    def handle_opponent_move_result(self, captured: bool, capture_square: chess.Square | None) -> None:
        self.turns += 1
        self._turn_start = running_time()
        self._publish(opponent_move_results=capture_square, is_my_turn=True)
        self._answers["game_status"] = {"is_over": False, "is_my_turn": True}

    def choose_sense(self, senses: list[chess.Square], moves: list[chess.Move], seconds_left: float) -> int | None:
        self._publish(sense_actions=senses, move_actions=moves)
        return self._action("sense", "square", int)

    def handle_sense_result(self, sense_result: object) -> None:
        self._answer_action(sense_result=sense_result)

    def choose_move(self, moves: list[chess.Move], seconds_left: float) -> chess.Move | None:
        return self._action("move", "requested_move", chess.Move)

    def handle_move_result(self, requested: object, taken: object, captured: bool, capture_square: object) -> None:
        self._answer_action(move_result=[requested, taken, capture_square])
        self._on_clock("end_turn").answer()
        self.seconds += running_time() - self._turn_start
