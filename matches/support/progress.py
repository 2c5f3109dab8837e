"""Progress on stderr: a bar on a terminal, and a line now and then in a file or pipe."""

import sys
import threading
import time
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

from matches.support.text import printable

SECONDS_BETWEEN_LINES = 10
GAMES_FORMAT = "{n_fmt}/{total_fmt} {unit} |{bar:12}| {remaining} left{postfix}"

# Its default lock is a semaphore, which a worker process would leave behind.
tqdm.set_lock(threading.RLock())


class _Lines(tqdm):
    """Prints the bar as a whole line, when one is due and at the end of a run that was long enough to need one."""

    _last_line: float | None = None
    _has_printed = False

    def display(self, msg: str | None = None, pos: int | None = None) -> None:
        now = time.monotonic()
        if self._last_line is None:
            self._last_line = now
        elif now - self._last_line >= SECONDS_BETWEEN_LINES:
            self._last_line, self._has_printed = now, True
            print(self, file=sys.stderr, flush=True)

    def clear(self, nolock: bool = False) -> None:
        """A line is never taken back."""

    def close(self) -> None:
        if not self.disable and self.leave and self._has_printed:
            print(self, file=sys.stderr, flush=True)
        self.disable = True


def progress(items: Iterable[Any] | None = None, label: str | None = None, **options: Any) -> "tqdm[Any]":
    """A `tqdm`, with its options: iterate over it, or use it as a context and call `update`."""
    options |= {"iterable": items, "desc": label and printable(label)}
    if sys.stderr.isatty():
        return tqdm(**options)
    options["delay"] = 0
    return _Lines(**options)


def progress_bar(total: int, done: int = 0, unit: str = "games") -> "tqdm[Any]":
    """A bar for work that resumes, and that shows its standing as a postfix."""
    return progress(total=total, initial=done, unit=unit, bar_format=GAMES_FORMAT, smoothing=0, miniters=1)


def say(message: str) -> None:
    """A line on stderr that does not run into a bar."""
    tqdm.write(message, file=sys.stderr)
