"""An executor decides where jobs run: in local processes, or on a Dask cluster."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from matches.arena.workers.jobs import Job, Key, Workers
from matches.arena.workers.local import local_workers
from matches.support.extras import needing


@dataclass(frozen=True)
class _Checked:
    """Workers that stop the run, instead of returning a result, if a side's files have changed since it began."""

    workers: Workers

    @property
    def count(self) -> int:
        return self.workers.count

    def run(self, jobs: Iterable[tuple[Key, Job]]) -> Iterator[tuple[Key, Any]]:
        for (key, sides), result in self.workers.run(((key, job.sides), job) for key, job in jobs):
            for side in sides:
                side.check_unchanged()
            yield key, result


class Executor(NamedTuple):
    """Opens the workers that the options `--workers` and `--scheduler` ask for."""

    workers: int | None = None
    scheduler: str | None = None

    def _workers(self) -> contextlib.AbstractContextManager[Workers]:
        if not self.scheduler:
            return local_workers(self.workers)
        with needing("cluster", "--scheduler"):
            from matches.arena.workers.cluster import cluster_workers
        return cluster_workers(self.scheduler, self.workers)

    @contextlib.contextmanager
    def open(self) -> Iterator[Workers]:
        """Leaving the context abandons the jobs that are running, and ends every process that was started for them."""
        with self._workers() as workers:
            yield _Checked(workers)
