"""The folder of a match: what is being played, and every finished game.

A game counts once its file in results/ exists. That file is written last and appears whole, so a run that is
killed at any moment can be resumed.
"""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import click

from matches.arena.game import PlayedGame
from matches.arena.results import GameResult
from matches.identity import differences
from matches.outputs import WAYS_OUT, locked, read_at_most
from tree_builder.files import replacing

FORMAT_VERSION = 1
LOCK = ".lock"
LARGEST_FILE_MB = 64  # a description, or a result

Folder = TypeVar("Folder", bound="MatchFolder")


class FolderError(click.ClickException):
    """The folder cannot be used for this match."""


class MatchFolder:
    kind = "match"
    """What it holds, and the name of the file that describes it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def write(self, name: str, content: bytes) -> None:
        (self.path / name).parent.mkdir(exist_ok=True)
        with replacing(self.path / name) as file:
            file.write(content)

    @property
    def is_used(self) -> bool:
        return any(not entry.name.startswith(".") for entry in self.path.iterdir())

    def objection(self, description: dict[str, Any]) -> str | None:
        """Why the folder cannot take this run as it is."""
        file = self.path / f"{self.kind}.json"
        if not file.exists():
            return f"{self.path} is not empty and holds no {self.kind}" if self.is_used else None
        try:
            text = read_at_most(file, LARGEST_FILE_MB)
        except ValueError as error:
            return f"{file} {error}"
        try:
            stored = json.loads(text)
            if stored["version"] > FORMAT_VERSION:
                return f"{file} has format version {stored['version']}; this Barreleye reads {FORMAT_VERSION}"
        except (ValueError, LookupError, TypeError, RecursionError):
            return f"{file} is damaged, or is not the description of a {self.kind}"
        if "adjudicate" in description:
            stored.setdefault("adjudicate", False)  # Earlier releases played every game out.
        changes = list(differences(stored, description))
        return "\n  ".join([f"{self.path} holds a different {self.kind}:", *changes]) if changes else None

    def _result_files(self) -> list[Path]:
        return list(self.path.glob(f"results/{'[0-9]' * 5}*.json"))

    def results(self) -> dict[int, GameResult]:
        """By game number."""
        results = {}
        for file in self._result_files():
            try:
                results[int(file.stem)] = GameResult.model_validate_json(read_at_most(file, LARGEST_FILE_MB))
            except ValueError:
                raise FolderError(f"{file} is damaged; delete it to play that game again") from None
        return results

    def discard(self) -> None:
        """Deletes the games and the description, and nothing else."""
        for file in self._result_files():
            logs = (f"logs/{file.stem}-{color}.log" for color in ("white", "black"))
            for name in (f"games/{file.name}", *logs, f"results/{file.name}"):
                (self.path / name).unlink(missing_ok=True)
        for name in ("games", "logs", "results"):
            with contextlib.suppress(OSError):
                (self.path / name).rmdir()
        (self.path / f"{self.kind}.json").unlink(missing_ok=True)

    def save(self, number: int, game: PlayedGame) -> None:
        self.write(f"games/{number:05}.json", game.history_json.encode())
        for color, log in (("white", game.white_log), ("black", game.black_log)):
            if log:
                self.write(f"logs/{number:05}-{color}.log", log)
        self.write(f"results/{number:05}.json", game.result.model_dump_json(indent=2).encode())


@contextlib.contextmanager
def claimed_folder(folder: Folder, description: dict[str, Any], force: bool = False) -> Iterator[Folder]:
    """Holds the folder against other runs. With `force`, a run that cannot be resumed makes way for this one."""
    description = {"version": FORMAT_VERSION, **description}
    folder.path.mkdir(parents=True, exist_ok=True)
    with locked(folder.path / LOCK, f"another {folder.kind} is running in {folder.path}"):
        if objection := folder.objection(description):
            if not force:
                raise FolderError(f"{objection}\n{WAYS_OUT}")
            folder.discard()
        # Written again on resuming, so that an older run's files are recorded from now on.
        folder.write(f"{folder.kind}.json", json.dumps(description, indent=2).encode())
        yield folder
