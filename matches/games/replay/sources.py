"""Finds the game files that a path stands for: itself, or those in a folder or a zip archive.

A folder stands for the `.json` files and `.zip` archives anywhere under it. In the folder of a match, tournament,
rehearsal or study, the run's own files are left out.
"""

# Path's own tests raise for a name that is too long, or a folder that may not be entered.
# ruff: noqa: PTH110, PTH112, PTH113, PTH114

import functools
from collections import deque
from collections.abc import Iterable, Iterator
from os.path import exists, isdir, isfile, islink, realpath
from pathlib import Path
from typing import NamedTuple

from matches.games.replay.archives import is_wanted, is_zip, members_of
from matches.games.replay.files import File, failing, on_disk
from matches.games.replay.runs import DESCRIPTIONS, Place, Run, run_described_by
from matches.support import switch

OTHER_ARCHIVES = (".7z", ".bz2", ".gz", ".rar", ".tar", ".tgz", ".xz", ".zst")


class GameFile(NamedTuple):
    file: File
    place: Place | None = None  # if it is one of a run's numbered games
    may_be_other: bool = False  # it lies elsewhere in a run's folder, where a file that is no game is no fault

    @property
    def path(self) -> Path:
        return self.file.path


def _is_unfinished_work(path: Path) -> bool:
    """Whether the path is what a killed command left: its hidden folder, or a dead link that belongs to it."""
    if islink(path) and not exists(path):
        return path.name.startswith(".") or any(part.endswith(switch.SUFFIX) for part in Path(realpath(path)).parts)
    return any(part.startswith(".") and part.endswith(switch.SUFFIX) for part in path.parts)


class Finder:
    def __init__(self) -> None:
        self.skipped: dict[Path, str] = {}  # what may hold games and was not looked into, with the reason
        self._listed: dict[Path, File] = {}
        self._run_in = functools.cache(self._read_run)

    def _wanted(self, files: Iterable[File]) -> Iterator[File]:
        for file in files:
            if _is_unfinished_work(file.path):
                continue
            self._listed[file.path] = file
            if is_wanted(file.path):
                yield file
            elif file.path.suffix.lower() in OTHER_ARCHIVES and not file.path.name.startswith("._"):
                self.skipped[file.path] = "only zip archives are read"

    def _entry(self, path: Path) -> list[File]:
        """The files that one entry of a folder stands for. The entry is not itself a folder."""
        if isfile(path):
            return members_of(path) if is_zip(path) and is_wanted(path) else [on_disk(path)]
        if islink(path) and not (is_wanted(path) or _is_unfinished_work(path)):
            self.skipped[path] = "the link leads to no file or folder"
        return [failing(path, ValueError("not a regular file"))]

    def _walk(self, top: Path) -> Iterator[File]:
        """Lists the files under `top`. Each folder is visited once, by its own name rather than a link's."""
        waiting, seen = deque([top]), set()
        while waiting:
            if (real := realpath(folder := waiting.popleft())) in seen:
                continue
            seen.add(real)
            try:
                paths = sorted(folder.iterdir())
            except OSError as error:
                paths = []
                yield failing(folder, error)
            for path in paths:
                if not isdir(path) or _is_unfinished_work(path):
                    yield from self._wanted(self._entry(path))
                elif not path.is_symlink():
                    waiting.appendleft(path)
                elif Path(real).is_relative_to(realpath(path)):
                    self.skipped[path] = "the link leads back to a folder that holds it"
                else:
                    waiting.append(path)

    def _file_at(self, path: Path) -> File | None:
        return self._listed.get(path) or (on_disk(path) if isfile(path) else None)

    def _read_run(self, folder: Path) -> Run | None:
        descriptions = filter(None, (self._file_at(folder / name) for name in DESCRIPTIONS))
        return next(filter(None, map(run_described_by, descriptions)), None)

    def _place(self, path: Path) -> Place | None:
        """The game's place in its run, which is found even if the game was named alone or through a link."""
        for each in (path, Path(realpath(path))):
            is_numbered = each.parent.name == "games" and each.stem.isdecimal()
            if is_numbered and (run := self._run_in(each.parent.parent)):
                return Place(run, int(each.stem), self._file_at(run.folder / "results" / each.name))
        return None

    def _games_among(self, files: list[File]) -> Iterator[GameFile]:
        """The game files among these, without a run's description and results."""
        described = {file for file in files if file.path.name in DESCRIPTIONS and run_described_by(file)}
        runs = {file.path.parent for file in described}
        for file in sorted(files, key=lambda file: file.path):
            folder = file.path.parent
            if file not in described and not (folder.name == "results" and folder.parent in runs):
                is_elsewhere = folder.name != "games" and not runs.isdisjoint(file.path.parents)
                yield GameFile(file, self._place(file.path), is_elsewhere)

    def _inside(self, archive: Path, path: Path) -> list[File]:
        members = members_of(archive)
        self._listed |= {file.path: file for file in members}
        # A member that leads to the path is an archive that could not be opened.
        found = [file for file in members if file.path.is_relative_to(path) or path.is_relative_to(file.path)]
        if not found and path != archive:
            return [failing(path, ValueError(f"there is no such file in {archive}"))]
        return list(self._wanted(found))

    def _games_at(self, path: Path) -> Iterable[GameFile]:
        if isdir(path):
            return self._games_among(list(self._walk(path)))
        if archive := next((each for each in (path, *path.parents) if is_zip(each) and isfile(each)), None):
            return self._games_among(self._inside(archive, path))
        file = on_disk(path)
        # A pipe can be read only once.
        return [GameFile(file if isfile(path) else File(path, functools.cache(file.read)), self._place(path))]

    def games(self, paths: Iterable[Path]) -> list[GameFile]:
        """A path may lead on into an archive, as in `games.zip/2024/7.json`."""
        return list({each.path: each for path in paths for each in self._games_at(path)}.values())
