"""How many cores other processes leave us, so that games on one machine do not fight for them."""

import time
from collections.abc import Callable
from typing import NamedTuple

import psutil

# The system counts time in hundredths of a second, so short turns are pooled: this much of the past is kept a second.
KEPT_PER_SECOND = 0.3


class Usage(NamedTuple):
    """Running totals, in seconds."""

    elapsed: float
    available: float  # on the cores that we may use: idle, or spent by this process


def read_usage() -> Usage:
    process, times = psutil.Process(), psutil.cpu_times(percpu=True)
    allowed = process.cpu_affinity() if hasattr(process, "cpu_affinity") else range(len(times))
    idle = sum(each.idle for core, each in enumerate(times) if core in allowed)
    return Usage(time.monotonic(), idle + time.process_time())


class FreeCores:
    """Measures during our own turns only, since a local opponent thinks only between them."""

    def __init__(self, most: int, read: Callable[[], Usage] = read_usage) -> None:
        self.count, self._most, self._read = most, most, read
        self._started: Usage | None = None
        self._pooled = Usage(0.0, 0.0)

    def start_turn(self) -> None:
        self._started = self._read() if self._most > 1 else None

    def end_turn(self) -> None:
        if not self._started:
            return
        now, then = self._read(), self._started
        if elapsed := now.elapsed - then.elapsed:
            kept, past = KEPT_PER_SECOND**elapsed, self._pooled
            self._pooled = Usage(kept * past.elapsed + elapsed, kept * past.available + now.available - then.available)
            self.count = min(max(round(self._pooled.available / self._pooled.elapsed), 1), self._most)
