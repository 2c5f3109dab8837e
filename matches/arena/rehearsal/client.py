"""The stock `rc-connect` as a subprocess: its output, its games' processes and its memory."""

import collections
import contextlib
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO

import psutil

from matches.arena.hosts import Side
from matches.arena.revisions import PROJECT_ROOT

MAX_LOG_BYTES = 64 << 20
MAX_LINE_BYTES = 4096
RECENT_LINES = 2000
EXCERPT_LINES = 80
LOG_LAG_SECONDS = 0.3


def _peak_bytes(process: psutil.Process) -> int:
    """The process's peak memory on Linux. Other systems give only its present size."""
    if sys.platform != "linux":
        return process.memory_info().rss
    peak = re.search(rb"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_bytes())
    return int(peak[1]) << 10 if peak else 0


class Client:
    def __init__(self, bot: Side, port: int, credentials: tuple[str, str], at_once: int, log: IO[bytes]) -> None:
        self.peak_process_bytes = 0
        self.peak_total_bytes = 0
        self.tracebacks = 0
        self._recent: collections.deque[bytes] = collections.deque(maxlen=RECENT_LINES)
        options = {
            "server-url": f"http://127.0.0.1:{port}",
            "username": credentials[0],
            "password": credentials[1],
            "max-concurrent-games": at_once,
        }
        rc_connect = [sys.executable, "-P", "-u", "-m", "reconchess.scripts.rc_connect", bot.source]
        rc_connect += [f"--{name}={value}" for name, value in options.items()]
        # The keeper comes from this copy of Barreleye, while the bot's own import path is left as it is.
        keeper = (
            f"import sys; sys.path.insert(0, {str(PROJECT_ROOT)!r}); from matches.arena.rehearsal.keeper import main"
        )
        self._keeper = subprocess.Popen(
            [sys.executable, "-P", "-c", f"{keeper}; main(sys.argv[1:])", *rc_connect],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, **dict(bot.environment), "no_proxy": "127.0.0.1"},
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._copy_output, args=(self._keeper.stdout, log), daemon=True)
        self._reader.start()

    def _copy_output(self, output: IO[bytes], log: IO[bytes]) -> None:
        room = MAX_LOG_BYTES
        with output:
            while line := output.readline(MAX_LINE_BYTES):
                self._recent.append(line)
                self.tracebacks += b"Traceback (most recent call last)" in line
                if room > 0:
                    room -= len(line)
                    with contextlib.suppress(OSError):  # A full disk must not block the bot's prints.
                        log.write(line if room > 0 else b"[the rest is left out]\n")

    def recent_output(self, since: str = "") -> str:
        """The lines from the last that holds `since`, or else the latest. Other games' lines may be among them."""
        time.sleep(LOG_LAG_SECONDS)
        lines = [line.decode(errors="replace") for line in self._recent.copy()]
        marks = [index for index, line in enumerate(lines) if since and since in line]
        return "".join(lines[marks[-1] if marks else -EXCERPT_LINES :][:EXCERPT_LINES])

    def is_running(self) -> bool:
        return self._keeper.poll() is None

    def _processes(self) -> list[psutil.Process]:
        with contextlib.suppress(psutil.Error):
            return psutil.Process(self._keeper.pid).children(recursive=True)
        return []

    def process_at(self, port: int) -> psutil.Process | None:
        """The game's process that connected from this port."""
        for process in reversed(self._processes()):
            with contextlib.suppress(psutil.Error):
                if any(connection.laddr and connection.laddr[1] == port for connection in process.net_connections()):
                    return process
        return None

    def sample_memory(self) -> None:
        total = 0
        for process in self._processes():
            with contextlib.suppress(psutil.Error, OSError):
                total += process.memory_info().rss
                self.peak_process_bytes = max(self.peak_process_bytes, _peak_bytes(process))
        self.peak_total_bytes = max(self.peak_total_bytes, total, self.peak_process_bytes)

    def close(self) -> None:
        if self._keeper.stdin:
            self._keeper.stdin.close()
        self._keeper.wait()
        self._reader.join(timeout=5)
