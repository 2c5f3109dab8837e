"""Replaces, adds and deletes several files in one step. Commands use it through `matches.support.outputs.changing`.

A file system renames only one name at a time. So each file first becomes a link that leads, through the one link
`current`, to its old content. Turning `current` then changes them all, and each link gives way to what it leads to:

    report.html -> .TAG.switch/current/0        .TAG.switch/current -> old, and then new
                                                .TAG.switch/old/0, new/0    (absent where the file is absent)
                                                .TAG.switch/paths           (whose number is whose)

Whenever the process is killed, the paths therefore read as all old or all new. Where there are no links, as on FAT and
by default on Windows, every old file goes before any new one comes: a kill can then leave a part, but no mixture.
"""

import contextlib
import errno
import os
import shutil
from pathlib import Path

from tree_builder.files import naming, replacing

SUFFIX = ".switch"


def _move(source: Path, path: Path) -> None:
    try:
        source.replace(path)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        with replacing(path) as file:
            file.write(source.read_bytes())


class Switch:
    """One change, with its hidden folder. That folder and every path are given with their parents' links resolved."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._current, self._list = folder, folder / "current", folder / "paths"
        self._numbers: dict[Path, str] = {}

    def stage(self, path: Path, content: bytes | None) -> None:
        """What the path is to hold, or None if it is to go. The last word on a path counts."""
        new = self._folder / "new" / self._numbers.setdefault(path, str(len(self._numbers)))
        with naming(path):
            new.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                new.unlink(missing_ok=True)
            else:
                new.write_bytes(content)

    def commit(self) -> None:
        """Makes the staged change. Call `settle` afterwards, whether or not this fails."""
        if not self._numbers:
            return
        parents = {path.parent for path in self._numbers}
        for parent in parents:
            parent.mkdir(parents=True, exist_ok=True)
            if not os.access(parent, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(parent))
        (self._folder / "old").mkdir()
        if not self._prepare_links(parents):
            return self._commit_without_links()
        for path, number in self._numbers.items():
            with naming(path):
                if path.exists():
                    try:
                        os.link(path.resolve(), self._folder / "old" / number)
                    except OSError:
                        shutil.copy2(path, self._folder / "old" / number)
                self._link(path, self._current / number)
        self._link(self._current, self._folder / "new")

    def settle(self) -> None:
        """Turns each link into the file that it leads to, and clears up. It may follow a killed process's `commit`."""
        names = self._list.read_bytes().split(b"\0") if self._list.exists() else []
        for number, name in enumerate(names):
            path, content = Path(os.path.normpath(self._folder / os.fsdecode(name))), self._current / str(number)
            with naming(path):
                if os.path.lexists(self._spare(path)):
                    self._spare(path).unlink()
                if path.is_symlink() and path.readlink() == Path(os.path.relpath(content, path.parent)):
                    if content.exists():
                        _move(content, path)
                    else:
                        path.unlink()
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self._folder)

    def _spare(self, path: Path) -> Path:
        return path.with_name(f"{self._folder.stem}.link")

    def _link(self, path: Path, target: Path) -> None:
        """Makes `path` a link to `target`. The link is relative, so that the whole folder can be moved."""
        self._spare(path).symlink_to(os.path.relpath(target, path.parent), target.is_dir())
        self._spare(path).replace(path)

    def _prepare_links(self, parents: set[Path]) -> bool:
        """False unless a link can be turned here, and made in each of those folders."""
        try:
            with replacing(self._list) as file:
                file.write(b"\0".join(os.fsencode(os.path.relpath(path, self._folder)) for path in self._numbers))
            for _ in range(2):
                self._link(self._current, self._folder / "old")
            for probe in (self._spare(parent / "any") for parent in parents):
                probe.symlink_to("any")
                probe.unlink()
        except (OSError, ValueError):  # Windows has no relative path from one drive to another.
            return False
        return True

    def _commit_without_links(self) -> None:
        for path in reversed(self._numbers):
            path.unlink(missing_ok=True)
        for path, number in self._numbers.items():
            if (new := self._folder / "new" / number).exists():
                with naming(path):
                    _move(new, path)
