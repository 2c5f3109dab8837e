"""Starts host processes (see host.py) and keeps idle ones for the next game."""

import atexit
import contextlib
import multiprocessing
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from multiprocessing import reduction
from pathlib import Path
from typing import Any, Literal

from matches.arena.clock import becomes_readable
from matches.support.identity import FILES, TOLD_NAME, Input, described
from matches.support.text import PrintableError

HOST_SCRIPT = Path(__file__).with_name("host.py")
SETTINGS_VARIABLE, FIT_VARIABLE = "BARRELEYE_CONFIG", "BARRELEYE_FIT"
LOADING_SECONDS = 900
CLEANUP_SECONDS = 30
MAX_IDLE_HOSTS = 12
# One core for each bot, and the same order of sets in every run. The user's own values win.
DEFAULT_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}

Preload = Literal["nothing", "module", "player"]


class SideError(PrintableError):
    """A bot cannot be found or loaded, so no game of its can start."""


@dataclass(frozen=True)
class Side:
    """A bot with its settings. Equal sides share a host."""

    name: str
    source: str
    """What `reconchess.load_player` is given."""
    environment: tuple[tuple[str, str], ...] = ()
    preload: Preload = "nothing"
    """What the host does once, before it forks: import the module, and perhaps construct a Player too."""
    source_digest: str = ""
    settings_text: str | None = field(default=None, compare=False)
    settings_file: Input | None = field(default=None, compare=False)
    inputs: tuple[Input, ...] = field(default=(), compare=False)
    """The files that the user named, besides its code and settings, and that it plays by."""
    implied_inputs: tuple[Input, ...] = field(default=(), compare=False)
    """The files that its code reads unasked. Like the code, they belong to a version of the bot."""
    own_files: tuple[Path, ...] = field(default=(), compare=False)
    """The files in the folder of `source` that another machine needs to run the bot."""
    game_settings: str | None = field(default=None, compare=False)
    """A settings file named only after the fork, so that many settings can share one host."""
    told_name: str | None = field(default=None, compare=False)
    """The name that its opponents are told: the NAME that the user gave or else, once it is loaded, its class's."""

    @property
    def settings_path(self) -> str | None:
        return self.game_settings or dict(self.environment).get(SETTINGS_VARIABLE) or None

    def description(self) -> dict[str, Any]:
        """What must not change between a run and its resumption."""
        code = {"source": self.source_digest, "settings": self.settings_text}
        return {**code, **described((*self.inputs, *self.implied_inputs)), TOLD_NAME: self.told_name}

    def description_in_version(self, stored: dict[str, Any]) -> dict[str, Any]:
        """The description that this side would have, if it had the code and implied inputs of a stored one."""
        files = stored.get(FILES, {}) | described(self.inputs)[FILES]
        return self.description() | {"source": stored["source"], FILES: files}

    def check_unchanged(self) -> None:
        for each in filter(None, [self.settings_file, *self.inputs, *self.implied_inputs]):
            each.check()


class Host:
    """The runner's end of a host process, which plays one game at a time."""

    def __init__(self, side: Side) -> None:
        if not hasattr(os, "fork"):
            raise SideError(f"{side.name} needs a process of its own from `fork`, which this system lacks")
        self.side = side
        self._control, theirs = multiprocessing.Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", HOST_SCRIPT, str(theirs.fileno()), side.source, side.preload],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={**DEFAULT_ENVIRONMENT, **os.environ, **dict(side.environment)},
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )

    def wait_until_loaded(self) -> None:
        try:
            failure = self._control.recv() if becomes_readable(self._control, LOADING_SECONDS) else "it took too long"
        except (EOFError, OSError):
            failure = "its process died"
        if failure:
            raise SideError(f"cannot load {self.side.name}: {failure}")

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def begin_game(self, seed: int, settings: str | None) -> socket.socket:
        """Forks a child and returns the socket to it."""
        ours, theirs = socket.socketpair()
        with theirs:
            self._control.send((seed, {SETTINGS_VARIABLE: settings} if settings else {}))
            reduction.send_handle(self._control, theirs.fileno(), self._process.pid)
        return ours

    def end_game(self) -> tuple[int | None, bytes]:
        """Kills the child and all that it started. Returns its exit code and output."""
        with contextlib.suppress(EOFError, OSError):
            self._control.send(None)
            if becomes_readable(self._control, CLEANUP_SECONDS) and isinstance(reply := self._control.recv(), tuple):
                return reply
        self.close()
        return None, b""

    def close(self) -> None:
        self._process.terminate()
        try:
            self._process.wait(CLEANUP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()


_lock = threading.Lock()
_idle: list[Host] = []
_busy: set[Host] = set()


@contextlib.contextmanager
def borrowed_host(side: Side) -> Iterator[Host]:
    """A loaded host for the side: an idle one of this process's if there is one."""
    with _lock:
        reused = next((host for host in _idle if host.side == side and host.is_alive()), None)
        if reused:
            _idle.remove(reused)
        host = reused or Host(side)
        _busy.add(host)
    try:
        if not reused:
            host.wait_until_loaded()
        yield host
    except BaseException:
        host.close()
        raise
    finally:
        with _lock:
            _busy.discard(host)
            _idle.append(host)
            if len(_idle) > MAX_IDLE_HOSTS:
                _idle.pop(0).close()


@atexit.register
def close_hosts(of_side: Callable[[Side], bool] = lambda _: True) -> None:
    """Ends the hosts of this process, and with them any game that is still being played."""
    with _lock:
        for host in [*_idle, *_busy]:
            if of_side(host.side):
                host.close()
        _idle[:] = filter(Host.is_alive, _idle)
