"""What runs on a Dask worker: it says which Barreleye it has, runs jobs, and clears up after a run."""

import dataclasses
import importlib.metadata
import pickle
import shutil
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import distributed

from matches.arena.hosts import close_hosts
from matches.arena.workers.payloads import RECORDS_FOLDER, Files, unpack
from matches.support.identity import PLAYING_PACKAGES, code_digest

RUN_VARIABLE = "BARRELEYE_RUN"


def _digest() -> str:
    return f"{code_digest([*PLAYING_PACKAGES, 'matches'])} on reconchess {importlib.metadata.version('reconchess')}"


_DIGEST_WHEN_LOADED = _digest()


def installed_version() -> str:
    """Tells apart any two copies of Barreleye that could play or referee differently."""
    return _DIGEST_WHEN_LOADED if _digest() == _DIGEST_WHEN_LOADED else "one that changed after the process started"


class Delivery(NamedTuple):
    result: Any
    records: list[Files]  # for each payload, the decision records that its side wrote, each under its folder


def run_job(run: str, call: bytes) -> Delivery:
    """`call` holds a job's function, its argument and a payload for each side."""
    function, argument, payloads = pickle.loads(call)
    run_folder = Path(distributed.get_worker().local_directory, run)
    run_folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=run_folder, ignore_cleanup_errors=True) as scratch:
        folders = [Path(scratch, str(number)) for number in range(len(payloads))]
        sides = [unpack(payload, run_folder, folder) for payload, folder in zip(payloads, folders, strict=True)]
        marked = [dataclasses.replace(side, environment=(*side.environment, (RUN_VARIABLE, run))) for side in sides]
        result = function(argument, *marked)
        records = (folder.glob(f"*/{RECORDS_FOLDER}-*/*.json") for folder in folders)
        named = [{f"{file.parent.name}/{file.name}": file.read_bytes() for file in files} for files in records]
        return Delivery(result, named)


def end_run(run: str, dask_worker: distributed.Worker) -> None:
    """Ends this run's bots and deletes its files. Other runs may share the worker, and are left alone."""
    close_hosts(lambda side: (RUN_VARIABLE, run) in side.environment)
    shutil.rmtree(Path(dask_worker.local_directory, run), ignore_errors=True)
