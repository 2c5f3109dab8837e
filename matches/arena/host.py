"""The program that a bot runs in. It is started as a script and imports nothing of Barreleye's.

The host loads its bot once and forks a child for every game, so each game starts from the same globals. While the
child plays, the host collects its output. When the game ends, or the runner is gone, it kills all its descendants.

    control connection   runner: (seed, variables), a socket, later None   host: None or a traceback, then (code, log)
    the game's socket    runner: pickled (method, arguments)               child: a line of JSON, or a last stack dump

A side keeps one seed through both games of a pair. It goes into BARRELEYE_SEED, `random`, `numpy.random`, and every
`random.Random` or NumPy generator that the load created, so a bot that counts work instead of seconds repeats its
games. OMP_NUM_THREADS and OPENBLAS_NUM_THREADS default to 1, and PYTHONHASHSEED to 0.

Before the kill, the bot's `atexit` functions run and the files that it was writing are closed. Only on Linux does the
kill reach an engine whose parent has already died. This is no sandbox: a bot runs with the user's rights.
"""

import atexit
import contextlib
import ctypes
import faulthandler
import functools
import gc
import inspect
import io
import json
import logging
import operator
import os
import pickle
import random
import reprlib
import select
import signal
import stat
import sys
import time
import traceback
from multiprocessing import reduction
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import chess
import numpy.random
import psutil
from reconchess import Player, load_player

LOG_END_BYTES = 32_768
TRACEBACK_CHARACTERS = 16_000
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
# Between the text and the buffer come streams of other types, such as gzip's.
FILE_LAYERS: dict[type, int] = {io.TextIOWrapper: 0, io.BufferedWriter: 2, io.BufferedRandom: 2}

TURN_CALLBACKS = (
    "handle_opponent_move_result",
    "choose_sense",
    "handle_sense_result",
    "choose_move",
    "handle_move_result",
)

load_once = functools.cache(load_player)


class NonsenseError(Exception):
    """A `choose_` callback returned something that is no action, or the bot is unfit to play at all."""


def plain_sense(sense: Any) -> int | None:
    """Actions travel as plain integers, so that no object of the bot's reaches the arbiter."""
    with contextlib.suppress(TypeError):
        return None if sense is None else int(operator.index(sense))
    raise NonsenseError(f"choose_sense returned {reprlib.repr(sense)}")


def plain_move(move: Any) -> list[int | None] | None:
    if move is None:
        return None
    with contextlib.suppress(TypeError):
        if isinstance(move, chess.Move):
            fields = (move.from_square, move.to_square, move.promotion, move.drop)
            return [None if field is None else operator.index(field) for field in fields]
    raise NonsenseError(f"choose_move returned {reprlib.repr(move)}")


def winning_chance(player: Any) -> float | None:
    """The Player's own chance of winning, if it has an attribute `winning_chance` between 0 and 1."""
    with contextlib.suppress(Exception):
        if 0 <= (chance := float(player.winning_chance)) <= 1:
            return chance
    return None


def check_signature(player: Any, callback: str) -> None:
    wanted = list(inspect.signature(getattr(Player, callback)).parameters)[1:]
    with contextlib.suppress(ValueError):  # A compiled method may have no signature to read.
        try:
            inspect.signature(getattr(player, callback), follow_wrapped=False).bind(*wanted)
        except TypeError:
            raise NonsenseError(f"its {callback} must take ({', '.join(['self', *wanted])})") from None


def live_helpers() -> int:
    """Counts this process's threads and children, which a fork loses, and its open files, which forks share."""
    process = psutil.Process()
    return process.num_threads() + len(process.children()) + len(process.open_files())


def close_written_files() -> None:
    """Closes every file that is open for writing, as the interpreter does at exit. Wrappers are closed first."""
    streams = [found for found in gc.get_objects() if io.IOBase in type(found).__mro__ or type(found) in FILE_LAYERS]
    for stream in sorted(streams, key=lambda stream: FILE_LAYERS.get(type(stream), 1)):
        with contextlib.suppress(Exception):
            if stream.writable() and stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
                stream.close()


class Child:
    """Runs one game's callbacks on a new Player. Each `choose_` request also brings the result that precedes it."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.player: Any = None
        self.move_actions: list[chess.Move] = []
        self.started = False
        self.errors = 0
        self._make_record = logging.getLogRecordFactory()
        # A factory sees every record and, unlike a handler, leaves the bot's logging as it was.
        logging.setLogRecordFactory(self._count_record)

    def _count_record(self, *arguments: Any, **keywords: Any) -> logging.LogRecord:
        record = self._make_record(*arguments, **keywords)
        self.errors += (record.levelno or 0) >= logging.ERROR
        return record

    def try_import(self) -> dict[str, Any]:
        helpers, modules = live_helpers(), set(sys.modules)
        if Path(self.source).exists() and (name := Path(self.source).stem) in modules:
            raise NonsenseError(f"it has the name of Python's module `{name}`, which is loaded instead. Rename it")
        exit_hooks, register = [], atexit.register

        def note_caller(*arguments: Any, **keywords: Any) -> Any:
            exit_hooks.append(sys._getframe(1).f_code.co_filename)
            return register(*arguments, **keywords)

        atexit.register = note_caller
        load_once(self.source)
        # In the order of their names, which stays the same when their folders move.
        imported = filter(None, (sys.modules[name] for name in sorted(set(sys.modules) - modules)))
        files = [file for module in imported if (file := vars(module).get("__file__"))]
        return {"forkable": live_helpers() == helpers, "files": files, "exit_hooks": exit_hooks}

    def try_constructor(self) -> dict[str, Any]:
        helpers, start = live_helpers(), time.process_time()
        name = self.construct()
        for callback in ("handle_game_start", *TURN_CALLBACKS):
            check_signature(self.player, callback)
        return {"forkable": live_helpers() == helpers, "seconds": time.process_time() - start, "name": name}

    def try_start(self, color: chess.Color, opponent_name: str) -> None:
        """Tests whether the bot can start a game. No game follows, so `leave` saves nothing."""
        self.player.handle_game_start(color, chess.Board(), opponent_name)

    def construct(self) -> str:
        name, player_class = load_once(self.source)
        self.player = player_class()
        return str(name)

    def handle_game_start(self, *start: Any) -> None:
        self.player.handle_game_start(*start)
        self.started = True

    def choose_sense(self, notice: Any, senses: list[int], moves: list[Any], seconds_left: float) -> Any:
        start = time.perf_counter()
        self.move_actions = [chess.Move(*fields) for fields in moves]
        self.player.handle_opponent_move_result(*notice)
        seconds_left -= time.perf_counter() - start
        return plain_sense(self.player.choose_sense(senses, self.move_actions, seconds_left))

    def choose_move(self, sense_result: Any, seconds_left: float) -> Any:
        start = time.perf_counter()
        self.player.handle_sense_result(sense_result)
        seconds_left -= time.perf_counter() - start
        return plain_move(self.player.choose_move(self.move_actions, seconds_left)), winning_chance(self.player)

    def handle_move_result(self, *result: Any) -> None:
        self.player.handle_move_result(*result)

    def handle_game_end(self, *ending: Any) -> None:
        if self.started:
            self.player.handle_game_end(*ending)

    def leave(self) -> None:
        """The child is about to be killed, so it saves what a program that ended by itself would."""
        if self.started:
            self.player = None
            atexit._run_exitfuncs()
            close_written_files()

    def answer(self, method: str, arguments: tuple[Any, ...]) -> dict[str, Any]:
        start = time.process_time()
        try:
            return {"value": getattr(self, method)(*arguments), "processor_seconds": time.process_time() - start}
        except NonsenseError as error:
            return {"nonsense": str(error)}
        except BaseException:
            return {"raised": traceback.format_exc()[-TRACEBACK_CHARACTERS:]}

    def serve(self, channel: int) -> None:
        faulthandler.enable(channel)
        faulthandler.register(signal.SIGUSR1, channel, chain=True)
        # A process that the bot forks must not hold the socket open, or the bot's death would go unseen.
        os.register_at_fork(after_in_child=functools.partial(os.dup2, sys.stdin.fileno(), channel))
        requests, replies = os.fdopen(channel, "rb"), os.fdopen(channel, "wb", closefd=False)
        reply: dict[str, Any] = {"value": os.getpid()}
        while True:
            replies.write(json.dumps({**reply, "errors": self.errors}).encode() + b"\n")
            replies.flush()
            reply = self.answer(*pickle.load(requests))


def loaded_generators() -> list[Any]:
    """Random generators made while loading, which would otherwise give every forked game the same stream."""
    kinds = (random.Random, numpy.random.BitGenerator)
    return [found for found in gc.get_objects() if issubclass(type(found), kinds)]


def seed_game(seed: int, generators: list[Any]) -> None:
    for index, generator in enumerate(generators):
        if isinstance(generator, random.Random):
            generator.seed(f"{seed} {index}")
        else:
            generator.state = type(generator)([seed, index]).state
    random.seed(seed)
    numpy.random.seed(seed)
    os.environ["BARRELEYE_SEED"] = str(seed)


def set_linux_option(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, ctypes.c_ulong(value), 0, 0, 0)


def collect_output(output: int, control: Connection) -> bytes:
    """The start and the end of what the child writes until the runner ends the game."""
    log, dropped = bytearray(), 0
    watched = [output, control.fileno()]
    last_read = False
    while not last_read:
        ready = select.select(watched, [], [])[0]
        last_read = control.fileno() in ready
        if output in ready:
            chunk = os.read(output, 1 << 20)
            if not chunk:
                watched.remove(output)
            log += chunk
            dropped += max(0, len(log) - 2 * LOG_END_BYTES)
            del log[LOG_END_BYTES:-LOG_END_BYTES]
    if dropped:
        log[LOG_END_BYTES:LOG_END_BYTES] = f"\n[{dropped} bytes left out]\n".encode()
    return bytes(log)


def kill_descendants() -> dict[int, int]:
    """Returns the exit code of each process that was reaped."""
    exit_codes = {}
    while descendants := psutil.Process().children(recursive=True):
        for process in descendants:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        pid, status = os.wait()
        exit_codes[pid] = os.waitstatus_to_exitcode(status)
    return exit_codes


def host_game(control: Connection, source: str, generators: list[Any]) -> None:
    (seed, variables), channel = control.recv(), reduction.recv_handle(control)
    os.set_inheritable(channel, False)
    output, child_output = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            set_linux_option(PR_SET_PDEATHSIG, signal.SIGKILL)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            control.close()
            atexit._clear()  # Those are the host's.
            os.dup2(child_output, 1)
            os.dup2(child_output, 2)
            seed_game(seed, generators)
            os.environ.update(variables)
            Child(source).serve(channel)
        finally:
            os._exit(1)
    os.close(channel)
    os.close(child_output)
    log = collect_output(output, control)
    os.close(output)
    control.recv()
    control.send((kill_descendants().get(child), log))


def main(descriptor: str, source: str, preload: str) -> None:
    control = Connection(int(descriptor))
    os.set_inheritable(control.fileno(), False)
    # Orphans, such as an engine whose bot has died, become this process's children.
    set_linux_option(PR_SET_CHILD_SUBREAPER, 1)
    try:
        if preload != "nothing":
            player_class = load_once(source)[1]
        if preload == "player":
            player_class()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        generators = loaded_generators()
        gc.freeze()  # A child's collector then leaves the shared pages alone.
        control.send(None)
        while True:
            host_game(control, source, generators)
    except Exception:
        control.send(traceback.format_exc())
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        kill_descendants()
        os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
