"""The pieces of work from which a value is fitted: made by any workers, and kept in a folder so that a run resumes."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from matches.arena.workers.executor import Executor
from matches.arena.workers.jobs import Job
from matches.support.outputs import WAYS_OUT
from matches.support.progress import progress
from matches.training.network.shard_file import ShardError
from tree_builder.files import read_arrays, replacing

PART_VERSION = 1
Arrays = dict[str, np.ndarray]


class Work(NamedTuple):
    name: str  # of its files, and of what they count
    make: Callable[[Any], Arrays]  # whole numbers
    check: Callable[[Arrays], Arrays]  # raises ValueError, worded to follow a path
    maker: str  # a digest of whatever decides the results, beside a task


def _load(path: Path, work: Work) -> Arrays:
    stored = read_arrays(path, PART_VERSION, "`barreleye train --value`", ShardError)
    if str(stored.get("maker")) != work.maker:
        raise ShardError(f"{path} was made with another starting network, --labels, --seed or version of the bot")
    try:
        return work.check(stored)
    except ValueError as error:
        raise ShardError(f"{path} is damaged: it {error}") from None


def gather(folder: Path, work: Work, tasks: list[Any], executor: Executor, force: bool) -> list[Arrays]:
    """The result of each task. With `force`, a file that cannot be used is made again."""
    paths = [folder / f"{work.name}-{number:05}.npz" for number in range(len(tasks))]
    parts = {}
    for path in filter(Path.exists, paths):
        try:
            parts[path] = _load(path, work)
        except ShardError as error:
            if not force:
                raise ShardError(f"{error}. {WAYS_OUT}") from None
    if jobs := [(path, Job(work.make, task)) for path, task in zip(paths, tasks, strict=True) if path not in parts]:
        with (
            executor.open() as workers,
            progress(label=f"Making {work.name}", total=len(paths), initial=len(parts)) as bar,
        ):
            for path, parts[path] in workers.run(jobs):
                fields: dict[str, Any] = {"version": PART_VERSION, "maker": work.maker, **parts[path]}
                with replacing(path) as file:
                    np.savez_compressed(file, **fields)
                bar.update()
    return [parts[path] for path in paths]
