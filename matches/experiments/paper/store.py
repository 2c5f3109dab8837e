"""The results of jobs, a JSON file each, so that a run can be resumed."""

import json
from pathlib import Path

from matches.experiments.paper.jobs import Job, Row
from matches.support.outputs import WAYS_OUT, read_at_most
from tree_builder.files import replacing

FORMAT_VERSION = 1
LARGEST_RESULT_MB = 64


def _asked(job: Job) -> Row:
    return {"job": job.function.__name__, **job.arguments}


def _path(job: Job, folder: Path) -> Path:
    return folder / ("_".join(map(str, _asked(job).values())) + ".json")


def stored_result(job: Job, folder: Path, code: str) -> Row | None:
    """The job's result from `folder`, or None if there is no usable one. `code` is this Barreleye's digest."""
    stored = _read(_path(job, folder))
    return stored if stored and not _objection(stored, code) and _asked(job).items() <= stored.items() else None


def result_of(job: Job, folder: Path, code: str, force: bool) -> Row:
    """The job's name as "job", its arguments and its result, from `folder` if it is there.

    Another Barreleye's result is refused, or with `force` made again.
    """
    if usable := stored_result(job, folder, code):
        return usable
    path = _path(job, folder)
    if not force and (stored := _read(path)) and (objection := _objection(stored, code)):
        raise ValueError(f"{path} {objection}. {WAYS_OUT}")
    made = {"version": FORMAT_VERSION, "code": code, **_asked(job), **job.function(**job.arguments)}
    text = json.dumps(made, allow_nan=False)
    with replacing(path) as file:
        file.write(text.encode())
    return json.loads(text)


def _objection(stored: Row, code: str) -> str | None:
    """Why a stored result cannot be used, or None. The first release stored no digest, so its results pass."""
    if stored["version"] > FORMAT_VERSION:
        return f"has format version {stored['version']}; this Barreleye reads {FORMAT_VERSION}"
    return None if stored.get("code", code) == code else "was made by a different version of Barreleye"


def _read(path: Path) -> Row | None:
    """A stored result, or None if its file is missing or damaged. Its job is then run again."""
    try:
        stored = json.loads(read_at_most(path, LARGEST_RESULT_MB))
    except (FileNotFoundError, ValueError, RecursionError):
        return None
    return stored if isinstance(stored, dict) and isinstance(stored.get("version"), int) else None
