"""Runs jobs on the workers of a Dask scheduler.

Each job is pinned to a free thread of a worker that has our version. Left to itself, Dask could send it to a worker
with another version, or queue it behind a timed game. So a lost worker's jobs are also handed out again from here.

A worker that joins is given work at once. One whose Barreleye or reconchess differs, by a digest of the sources and
weights, is refused by its address. A job that is run again counts once, and one that loses five workers ends the run.
So does the loss of the scheduler. If workers have different versions of Stockfish, `train` stops and keeps the shards
of the first.

On a work budget, a match gives the same games locally and on workers with the same kind of processor. Timed games
depend on each worker's speed, though both sides of a game always share a worker.
"""

import contextlib
import pickle
import time
import uuid
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click
import distributed
from distributed.client import FutureCancelledError, FuturesCancelledError

from matches.arena.workers.jobs import Job, Key
from matches.arena.workers.payloads import Payload, pack
from matches.arena.workers.remote import end_run, installed_version, run_job
from matches.support.progress import say
from tree_builder.files import replacing

CONNECT_SECONDS, FETCH_SECONDS, POLL_SECONDS = 10, 20, 0.5
# A job that has lost this many workers is taken to be their killer.
MOST_LOSSES = 5


class Task(NamedTuple):
    key: Any
    job: Job
    payloads: list[Payload]
    losses: int = 0


class ClusterWorkers:
    def __init__(self, client: distributed.Client, limit: int | None) -> None:
        self._client, self._limit, self._run = client, limit, f"barreleye-{uuid.uuid4().hex}"
        self._version = installed_version()
        self._threads: dict[str, int] = {}  # of the workers that are accepted and present
        self._refused: set[str] = set()
        self._waiting_announced = False
        self.refresh_workers()
        if self._refused and not self._threads:
            raise click.ClickException("no worker has this version of Barreleye; install it there and restart them")

    @property
    def count(self) -> int:
        threads = sum(self._threads.values())
        return min(threads, self._limit or threads)

    def refresh_workers(self) -> None:
        present = self._client.nthreads()
        for address in present.keys() - self._threads.keys() - self._refused:
            try:
                version = self._client.run(installed_version, workers=[address])[address]
            except OSError:
                continue  # It is just leaving.
            except Exception as error:
                version = f"none that loads ({error!r})"
            if version == self._version:
                self._threads[address] = present[address]
            else:
                self._refused.add(address)
                say(f"Refused the worker {address}: its version of Barreleye is {version}, and ours is {self._version}")
        self._threads = {address: threads for address, threads in self._threads.items() if address in present}
        if not (self._threads or self._refused or self._waiting_announced):
            say("Waiting for a worker to join the scheduler")
        self._waiting_announced = not self._threads

    def run(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Any]]:
        fresh = (Task(key, job, [pack(side) for side in job.sides]) for key, job in jobs)
        again: deque[Task] = deque()
        running: dict[distributed.Future, tuple[Task, str]] = {}
        exhausted = False
        while True:
            self.refresh_workers()
            for future, (_, address) in list(running.items()):
                if address not in self._threads or future.status == "cancelled":
                    again.append(self._lost(future, *running.pop(future)))
            for address in self._free_threads(Counter(address for _, address in running.values())):
                if next_task := again.popleft() if again else next(fresh, None):
                    running[self._submit(next_task, address)] = next_task, address
                exhausted |= not next_task
            if exhausted and not running and not again:
                return
            for future in _finished(list(running)):
                task, address = running.pop(future)
                try:
                    delivery = future.result(FETCH_SECONDS)
                except (TimeoutError, FutureCancelledError, distributed.KilledWorker):
                    again.append(self._lost(future, task, address))
                    continue
                _save_records(task.payloads, delivery.records)
                yield task.key, delivery.result

    def close(self) -> None:
        with contextlib.suppress(Exception):  # The scheduler may be gone, and that error is the one to report.
            if self._threads:
                self._client.run(end_run, self._run, workers=list(self._threads), on_error="ignore")

    def _free_threads(self, busy: Counter[str]) -> list[str]:
        """An address for each job that may start, spread over the workers."""
        free = [(used, address) for address, count in self._threads.items() for used in range(busy[address], count)]
        return [address for _, address in sorted(free)][: self._limit and self._limit - busy.total()]

    def _submit(self, task: Task, address: str) -> distributed.Future:
        # As bytes, which neither Dask nor the scheduler looks into. They are sent, never stored.
        call = pickle.dumps((task.job.function, task.job.argument, task.payloads))
        return self._client.submit(run_job, self._run, call, key=f"barreleye-{uuid.uuid4().hex}", workers=[address])

    def _lost(self, future: distributed.Future, task: Task, address: str) -> Task:
        future.cancel()
        if task.losses + 1 == MOST_LOSSES:
            raise click.ClickException(f"{MOST_LOSSES} workers were lost on one job; are they short of memory?")
        say(f"Lost the worker {address}; its job will be run again")
        return task._replace(losses=task.losses + 1)


def _finished(futures: list[distributed.Future]) -> list[distributed.Future]:
    if not futures:
        time.sleep(POLL_SECONDS)
    with contextlib.suppress(TimeoutError, FuturesCancelledError):
        if futures:
            distributed.wait(futures, POLL_SECONDS, return_when="FIRST_COMPLETED")
    return [future for future in futures if future.done()]


def _save_records(payloads: list[Payload], records: list[dict[str, bytes]]) -> None:
    for payload, files in zip(payloads, records, strict=True):
        for path, content in files.items():
            folder, name = payload.record_dirs.get(Path(path).parent.name, Path()), Path(path).name
            try:
                folder.mkdir(parents=True, exist_ok=True)
                with replacing(folder / name) as file:
                    file.write(content)
            except OSError as error:
                say(f"Cannot write the decision record {folder / name}: {error}")


@contextlib.contextmanager
def cluster_workers(scheduler: str, limit: int | None) -> Iterator[ClusterWorkers]:
    """`limit` caps the jobs that run at once; otherwise every thread of every worker gets one."""
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise click.ClickException(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client, contextlib.closing(ClusterWorkers(client, limit)) as workers:
        try:
            yield workers
        except Exception:
            if client.status == "running":
                raise
            raise click.ClickException(f"lost the scheduler at {scheduler}; run the same command to resume") from None
