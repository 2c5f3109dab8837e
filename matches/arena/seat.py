"""A seat is the referee's proxy for a bot in another process. Whatever goes wrong there becomes a Fault."""

import abc
import contextlib
import json
import os
import pickle
import signal
import socket
from collections.abc import Callable, Iterator
from typing import Any, Literal

import chess

from matches.arena.clock import becomes_readable, running_time
from matches.arena.hosts import CLEANUP_SECONDS, Side, borrowed_host

STACK_DUMP_SECONDS = 2
PROCESS_ENDED = "the process ended"

FaultKind = Literal["crash", "hang", "illegal action", "timeout"]


class Fault(Exception):  # noqa: N818
    """A bot failed. The detail is a traceback where there is one."""

    def __init__(self, kind: FaultKind, detail: str) -> None:
        super().__init__(detail)
        self.kind = kind
        self.detail = detail


class Seat(abc.ABC):
    """One bot in one game: the callbacks of a Player, any of which may raise Fault, and how the bot behaved."""

    def __init__(self) -> None:
        self.seconds_to_flag: Callable[[], float] = lambda: 0.0
        """How long a callback on the clock may still take before the game is certainly lost."""
        self.last_action: object = None
        self.turns = 0
        self.seconds = 0.0
        self.processor_seconds: float | None = None
        """What the bot's process, with all its threads, has used on the clock. None where that cannot be seen."""
        self.winning_chance: float | None = None
        """The bot's own estimate, which came with its last move."""
        self.errors = 0
        self.log = b""
        self.exit_code: int | None = None

    @abc.abstractmethod
    def call(self, callback: str, *arguments: Any, seconds: float) -> Any:
        """Runs `construct`, `handle_game_start` or `handle_game_end`, and waits at most `seconds` for it."""


class HostedSeat(Seat):
    """A bot in a child of a host. `log` and `exit_code` are set once the seat is left."""

    def __init__(self, channel: socket.socket) -> None:
        super().__init__()
        self._channel = channel
        channel.settimeout(CLEANUP_SECONDS)  # for sending
        self._pid: int | None = None
        self._connected = True
        self.processor_seconds: float = 0.0
        self._last_processor_seconds = 0.0
        self._held_result: object = None  # Travels with the next choice, which saves a round trip.

    def _read_chunk(self, seconds: float) -> bytes:
        if not becomes_readable(self._channel, seconds):
            raise TimeoutError
        return self._channel.recv(1 << 16)

    def _read_line(self, seconds: float) -> bytes:
        """A reply, or whatever else the child wrote before it died."""
        received = b""
        with contextlib.suppress(ConnectionError):
            while chunk := self._read_chunk(seconds):
                received += chunk
                if received.startswith(b"{") and received.endswith(b"\n"):
                    break
        return received

    def _stack_dump(self) -> str:
        """Makes the child say where it is stuck, which also ends it."""
        with contextlib.suppress(OSError):
            if self._pid:
                os.kill(self._pid, signal.SIGUSR1)
                dump = self._read_line(STACK_DUMP_SECONDS)
                return "" if dump.startswith(b"{") else dump.decode(errors="replace")
        return ""

    def _receive(self, callback: str, seconds: float, late: FaultKind) -> Any:
        self._connected = False
        try:
            line = self._read_line(seconds)
        except TimeoutError:
            raise Fault(late, f"no answer to {callback} in {seconds:.2f} s\n{self._stack_dump()}") from None
        try:
            reply = json.loads(line)
        except ValueError:
            raise Fault(
                "crash", f"{PROCESS_ENDED} before it answered {callback}\n{line.decode(errors='replace')}"
            ) from None
        self._connected = True
        self.errors, self._last_processor_seconds = reply["errors"], reply.get("processor_seconds", 0.0)
        if "raised" in reply:
            raise Fault("crash", reply["raised"])
        if "nonsense" in reply:
            raise Fault("illegal action", reply["nonsense"])
        return reply["value"]

    def call(self, callback: str, *arguments: object, seconds: float, late: FaultKind = "hang") -> Any:
        """Runs a method of host.Child, and waits at most `seconds` for it."""
        if not self._connected:
            raise Fault("crash", f"{PROCESS_ENDED} before {callback}")
        if self._pid is None:
            self._pid = self._receive("starting", CLEANUP_SECONDS, "hang")
        with contextlib.suppress(OSError):  # The reply tells why the child is gone.
            self._channel.sendall(pickle.dumps((callback, arguments)))
        return self._receive(callback, seconds, late)

    def _on_clock(self, callback: str, *arguments: object) -> Any:
        start = running_time()
        try:
            value = self.call(callback, *arguments, seconds=self.seconds_to_flag(), late="timeout")
        finally:
            self.seconds += running_time() - start
        self.processor_seconds += self._last_processor_seconds
        return value

    def handle_opponent_move_result(self, *notice: object) -> None:
        self.turns += 1
        self._held_result = notice

    def choose_sense(self, senses: list[chess.Square], moves: list[chess.Move], seconds_left: float) -> int | None:
        plain_moves = [(move.from_square, move.to_square, move.promotion) for move in moves]
        self.last_action = sense = self._on_clock("choose_sense", self._held_result, senses, plain_moves, seconds_left)
        return sense

    def handle_sense_result(self, sense_result: object) -> None:
        self._held_result = sense_result

    def choose_move(self, moves: list[chess.Move], seconds_left: float) -> chess.Move | None:
        fields, self.winning_chance = self._on_clock("choose_move", self._held_result, seconds_left)
        self.last_action = fields
        return None if fields is None else chess.Move(*fields)

    def handle_move_result(self, *result: object) -> None:
        self._on_clock("handle_move_result", *result)


@contextlib.contextmanager
def seated(side: Side, seed: int) -> Iterator[HostedSeat]:
    """Starts a process for the side to play one game in. On exit, it is killed with everything that it started."""
    with borrowed_host(side) as host, host.begin_game(seed, side.game_settings) as channel:
        seat = HostedSeat(channel)
        yield seat
        with contextlib.suppress(Fault):
            seat.call("leave", seconds=CLEANUP_SECONDS)
        seat.exit_code, seat.log = host.end_game()
