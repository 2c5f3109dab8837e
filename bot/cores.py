"""How many cores other processes leave us, so that games on one machine do not fight for them."""

import contextlib
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import psutil

from tree_builder.quota import allowed_cores, tightest_quota

ONLINE_CORES = Path("/sys/devices/system/cpu/online")
# The system counts time in hundredths of a second, so short turns are pooled: this much of the past is kept a second.
KEPT_PER_SECOND = 0.3


class Usage(NamedTuple):
    """Running totals, in seconds."""

    elapsed: float
    available: float  # on the cores that we may use: idle, or spent by this process
    quota: float = math.inf  # not a total: the cores that our container may keep busy
    quota_taken: float = 0.0  # by the other processes in it


def _online_cores() -> list[int]:
    """Linux lists them as "0-3,8". Empty on other systems."""
    with contextlib.suppress(OSError, ValueError):
        spans = [span.split("-") for span in ONLINE_CORES.read_text().split(",")]
        return [core for span in spans for core in range(int(span[0]), int(span[-1]) + 1)]
    return []


def _idle_seconds() -> float:
    """Of the cores that we may use. psutil gives a row for each core that the system shows, without its id."""
    idle, allowed = [row.idle for row in psutil.cpu_times(percpu=True)], allowed_cores()
    if len(idle) <= len(allowed):
        return sum(idle)
    ids = online if len(online := _online_cores()) == len(idle) else range(len(idle))
    return sum(seconds for core, seconds in zip(ids, idle, strict=True) if core in allowed)


def read_usage() -> Usage:
    own, quota = time.process_time(), tightest_quota()
    usage = Usage(time.monotonic(), _idle_seconds() + own)
    return usage._replace(quota=quota.cores, quota_taken=quota.used - own) if quota else usage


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
            left_of_quota = now.quota * elapsed - max(now.quota_taken - then.quota_taken, 0.0)
            available = min(now.available - then.available, left_of_quota)
            self._pooled = Usage(kept * past.elapsed + elapsed, kept * past.available + available)
            self.count = min(max(round(self._pooled.available / self._pooled.elapsed), 1), self._most)
