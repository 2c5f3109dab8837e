"""Runs jobs in worker processes, so that no game's clock runs while another's arbiter holds the interpreter."""

import contextlib
import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.connection import Connection
from typing import Any

import click

from matches.arena.hosts import close_hosts
from matches.arena.workers.jobs import Job, Key
from matches.support.cores import usable_cores

MOST_WORKERS_ON_WINDOWS = 61  # ProcessPoolExecutor's limit


@contextlib.contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """Blocks Ctrl-C, on Unix. A process that starts meanwhile inherits that, and so finishes its imports."""
    with contextlib.ExitStack() as stack:
        if hasattr(signal, "pthread_sigmask"):
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


def _start_worker(lifeline: Connection) -> None:
    """Makes a worker exit with the runner. Nothing is sent on `lifeline`: it becomes readable when it is closed."""

    def exit_with_runner() -> None:
        with contextlib.suppress(BrokenPipeError):  # which is how Windows says it
            lifeline.poll(None)
        close_hosts()
        os._exit(0)

    # Neither the pool nor Ctrl-C may end a worker before its hosts. SIG_IGN would do, but the hosts would inherit it.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    threading.Thread(target=exit_with_runner, daemon=True).start()


class LocalWorkers:
    def __init__(self, pool: ProcessPoolExecutor, count: int) -> None:
        self._pool, self.count = pool, count

    def run(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Any]]:
        waiting = iter(jobs)
        running: dict[Future[Any], Key] = {}
        try:
            while True:
                for key, job in itertools.islice(waiting, self.count - len(running)):
                    running[self._submit(job)] = key
                if not running:
                    return
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()
        except BrokenProcessPool:
            raise click.ClickException("a worker process was killed; run the same command to resume") from None

    def _submit(self, job: Job) -> Future[Any]:
        with _interrupts_blocked():
            return self._pool.submit(job.function, job.argument, *job.sides)


@contextlib.contextmanager
def local_workers(count: int | None) -> Iterator[LocalWorkers]:
    """A pool of `count` processes, by default one for each usable core."""
    count, context = count or usable_cores(), multiprocessing.get_context("spawn")
    if sys.platform == "win32":
        count = min(count, MOST_WORKERS_ON_WINDOWS)
    lifeline, held_end = multiprocessing.Pipe(duplex=False)
    with lifeline, ProcessPoolExecutor(count, context, _start_worker, (lifeline,)) as pool, held_end:
        yield LocalWorkers(pool, count)
