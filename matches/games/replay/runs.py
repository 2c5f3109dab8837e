"""What the folder of a match, tournament, rehearsal or study says of its games."""

import contextlib
import hashlib
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, Field

from matches.games.replay.files import File

DESCRIPTIONS = ("match.json", "study.json")
MOST_VALUES = 100_000  # in a description or a result


class StoredSide(BaseModel):
    settings: str | None = Field(default=None, max_length=2**20)  # the text of its settings file
    files: dict[str, str | None] = {}  # digests, by "SETTING NAME"
    told_name: str | None = Field(default=None, alias="told name")


class _Description(BaseModel):
    sides: dict[str, StoredSide] = {}
    seed: int | None = None
    seconds: float | None = None
    increment: float | None = None
    turn_limit: int | None = None


class Run(NamedTuple):
    folder: Path
    sides: dict[str, StoredSide]
    digest: bytes  # the same for a copy, also one taken before the run was moved or resumed


def run_described_by(file: File) -> Run | None:
    """The run that a file describes, or None. Its name alone does not tell, since a user may give that to a game."""
    with contextlib.suppress(ValueError):
        document = file.document(MOST_VALUES)
        if isinstance(document, dict) and "version" in document and "senses" not in document:
            found = _Description()
            with contextlib.suppress(ValueError):
                found = _Description.model_validate(document.get("rehearsal", document))
            facts = repr((sorted(found.sides), found.model_dump(exclude={"sides"})))
            return Run(file.path.parent, found.sides, hashlib.sha256(facts.encode()).digest())
    return None


class _Clock(BaseModel):
    seconds: float


class Result(BaseModel):
    """As much of a file in results/ as tells one playing of a game from another, and how it ended."""

    reason: str
    white: _Clock
    black: _Clock


class Place(NamedTuple):
    """The place of a game in its run."""

    run: Run
    number: int  # from 1. The two games of a pair, such as 1 and 2, share their seeds
    result_file: File | None

    def result(self) -> Result | None:
        with contextlib.suppress(ValueError):
            return Result.model_validate(self.result_file.document(MOST_VALUES)) if self.result_file else None
        return None
