"""The referee's time, which follows no wall clock and stands still while the run does.

A process cannot see itself being stopped, by Ctrl-Z, a frozen container or a sleeping machine. But whoever waits for
a bot reads this clock many times a second, so a gap of 0.3 s or more between two readings was a pause, and is left out.
"""

import threading
import time
from collections.abc import Iterator
from multiprocessing.connection import wait
from typing import Any

from reconchess import LocalGame

TICK_SECONDS = 0.05
SHORTEST_PAUSE_SECONDS = 0.3


class RunningClock:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last_reading, self._seconds = time.monotonic(), 0.0

    def __call__(self) -> float:
        with self._lock:
            previous, self._last_reading = self._last_reading, time.monotonic()
            if (gap := self._last_reading - previous) < SHORTEST_PAUSE_SECONDS:
                self._seconds += gap
            return self._seconds


running_time = RunningClock()


def ticks(seconds: float) -> Iterator[float]:
    """Yields the length of each short wait, at least once, until that much running time has passed."""
    end = running_time() + seconds
    yield min(max(seconds, 0.0), TICK_SECONDS)
    while (left := end - running_time()) > 0:
        yield min(left, TICK_SECONDS)


def becomes_readable(source: Any, seconds: float) -> bool:
    """Waits for a socket or a connection to become readable, for at most that much running time."""
    return any(wait([source], tick) for tick in ticks(seconds))


class Arbiter(LocalGame):
    """reconchess's arbiter, timed by `running_time`. The stock one reads local time, which jumps in spring."""

    current_turn_start_time: float | None
    turn: bool

    def start(self) -> None:
        self.current_turn_start_time = running_time()

    def get_seconds_left(self) -> float:
        if self._is_finished or self.current_turn_start_time is None:
            return self.seconds_left_by_color[self.turn]
        return self.seconds_left_by_color[self.turn] - (running_time() - self.current_turn_start_time)

    def end_turn(self) -> None:
        self.seconds_left_by_color[self.turn] = self.get_seconds_left() + self.seconds_increment
        self.turn = not self.turn
        self.start()
