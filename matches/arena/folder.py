"""The folder of a match: what is being played, and every finished game.

A game's files appear in one step, and so does a new run in place of an old one. So a run that is killed at any moment
can be resumed.

Its files are:

    match.json            The format's version, the release, the sides with their settings and the digests of their code
                          and files, the clock and the seed.
    games/00001.json      A reconchess GameHistory, which `rc-replay` opens.
    results/00001.json    The winner, reason and forfeit, and each side's turns, seconds, processor seconds and errors.
    logs/00001-white.log  What that side printed, if anything: the first and last 32 KB.

A description or a result may be up to 64 MB. A folder whose match.json lacks `files` takes the named files as they are
when it is next resumed.
"""

import contextlib
import json
import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from matches.arena.game import PlayedGame
from matches.arena.results import GameResult
from matches.support.identity import differences
from matches.support.outputs import WAYS_OUT, changing, locked, read_at_most
from matches.support.text import PrintableError, counted, printable
from tree_builder.files import replacing
from tree_builder.version import VERSION

LOCK = ".lock"
LARGEST_FILE_MB = 64  # a description, or a result
# What a rehearsal adds to the files of a match.
CLIENT_LOG, REHEARSAL_RECORDS = "rc-connect.log", "rehearsal-records"

Folder = TypeVar("Folder", bound="MatchFolder")


class FolderError(PrintableError):
    """The folder cannot be used for this match."""


class MatchFolder:
    kind = "match"
    """The kind of run that the folder holds, which also names the file that describes it."""
    version = 1
    reader = "report"
    """The command that reads it."""

    def __init__(self, path: Path) -> None:
        self.path, self.description_file = path, path / f"{self.kind}.json"
        self.claimant: bytes | None = None
        """The description of the run that has claimed it."""

    def write(self, name: str, content: bytes) -> None:
        (self.path / name).parent.mkdir(exist_ok=True)
        with replacing(self.path / name) as file:
            file.write(content)

    def held(self) -> contextlib.AbstractContextManager[None]:
        """Keeps other runs out. No run can use a read-only folder, which can still be read."""
        if not os.access(self.path, os.W_OK):
            return contextlib.nullcontext()
        return locked(self.path / LOCK, f"another {self.kind} is running in {printable(self.path)}")

    @property
    def is_used(self) -> bool:
        return any(not entry.name.startswith(".") for entry in self.path.iterdir())

    def stored_description(self) -> dict[str, Any] | None:
        """None if there is no description. If it is unreadable, raises ValueError with words to follow its path."""
        if not self.description_file.exists():
            return None
        text = read_at_most(self.description_file, LARGEST_FILE_MB)
        try:
            stored = json.loads(text)
            is_newer = stored["version"] > self.version
        except (ValueError, LookupError, TypeError, RecursionError):
            raise ValueError(f"is damaged, or is not the description of a {self.kind}") from None
        if is_newer:
            raise ValueError(f"has format version {stored['version']}; this Barreleye reads {self.version}")
        return stored

    def objection(self, description: dict[str, Any]) -> str | None:
        """The reason why this run can neither start nor resume in the folder, or None if it can."""
        try:
            stored = self.stored_description()
        except ValueError as error:
            return f"{self.description_file} {error}"
        if stored is None:
            return f"{self.path} is not empty and holds no {self.kind}" if self.is_used else None
        stored.pop("release", None)  # It is kept for the reader. The sides' digests tell whether play has changed.
        if "adjudicate" in description:
            stored.setdefault("adjudicate", False)  # Earlier releases played every game out.
        if not (changes := list(differences(stored, {"version": self.version, **description}))):
            return None
        lines = [f"{self.path} holds a different {self.kind}:", *changes]
        if games := len(self._result_files()):
            lines.append(f"`barreleye {self.reader} {shlex.quote(str(self.path))}` reads its {counted(games, 'game')}")
        return "\n".join(map(printable, lines))

    def _result_files(self) -> list[Path]:
        return list(self.path.glob(f"results/{'[0-9]' * 5}*.json"))

    def _rehearsal_files(self) -> list[Path]:
        with contextlib.suppress(ValueError):
            if "rehearsal" in (self.stored_description() or {}):
                return [self.path / CLIENT_LOG, *self.path.glob(f"{REHEARSAL_RECORDS}/*.json")]
        return []

    def _logs(self, stem: str) -> list[Path]:
        return [self.path / f"logs/{stem}-{color}.log" for color in ("white", "black")]

    def results(self) -> dict[int, GameResult]:
        """The results of the finished games, by game number."""
        results = {}
        for file in self._result_files():
            try:
                results[int(file.stem)] = GameResult.model_validate_json(read_at_most(file, LARGEST_FILE_MB))
            except ValueError:
                raise FolderError(f"{file} is damaged; delete it to play that game again") from None
        return results

    def run_files(self) -> Iterator[Path]:
        """Every file that the run in this folder may have written."""
        yield self.description_file
        for file in self._result_files():
            yield from (self.path / "games" / file.name, *self._logs(file.stem), file)
        yield from self._rehearsal_files()

    def discard(self) -> None:
        """Deletes the run's files and nothing else. The claimant's description replaces the old in the same step."""
        with changing(self.path) as change:
            for path in self.run_files():
                change.remove(path)
            if self.claimant:
                change.write(self.description_file, self.claimant)

    def save(self, number: int, game: PlayedGame) -> None:
        with changing(self.path) as change:
            change.write(self.path / f"games/{number:05}.json", game.history_json.encode())
            for path, log in zip(self._logs(f"{number:05}"), (game.white_log, game.black_log), strict=True):
                change.remove(path)
                if log:
                    change.write(path, log)
            change.write(self.path / f"results/{number:05}.json", game.result.model_dump_json(indent=2).encode())


@contextlib.contextmanager
def claimed_folder(folder: Folder, description: dict[str, Any], force: bool = False) -> Iterator[Folder]:
    """Holds the folder against other runs. With `force`, a run that cannot be resumed makes way for this one."""
    folder.path.mkdir(parents=True, exist_ok=True)
    with folder.held():
        folder.claimant = json.dumps({"version": folder.version, "release": VERSION, **description}, indent=2).encode()
        if objection := folder.objection(description):
            if not force:
                raise FolderError(f"{objection}\n{WAYS_OUT}")
            folder.discard()
        # Written again on resuming, so that an older run's files are recorded from now on.
        folder.write(folder.description_file.name, folder.claimant)
        yield folder
