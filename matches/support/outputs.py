"""The one way in which a command writes a file that the user named, so that no work is lost.

    MODEL = Kind("an opponent model", load_fit)

    with claimed(out, MODEL, force) as output:  # before the work, so that a refusal costs nothing
        model = fit()
        output.save(functools.partial(save_fit, model))  # or output.write(content)

While the claim lasts, a second writer is refused. A file that is already there is replaced if it is empty or is the
command's own earlier output. Any other, and one that the user has edited, is spared unless `force`, for which a
command takes `force_option`.

An output of several files changes as a whole or not at all, under an error, Ctrl-C or `kill -9` at any moment:

    with changing(folder) as change:  # while the files are claimed, or their folder is `locked`
        change.remove(folder / "old.html")  # if it is there; a subfolder that this empties goes too
        change.write(folder / "match.json", content)  # a plain path; its folder is made
        change.write(output, content)  # or a claimed Output, with its checksum and its care for edits

Nothing shows until the block ends, and other files are not touched. The files may lie anywhere; `folder` holds the
hidden work. After a kill some may be links, which read as they should (matches/support/switch.py). The next
`claimed` or `locked` in that folder makes plain files of them, so look at what is there only after that.

This module is quick to import.
"""

import contextlib
import hashlib
import itertools
import os
import re
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import click
import filelock

from matches.support import switch
from tree_builder.files import replacing

LARGEST_TEXT_BYTES = 256 * 2**20
HASH_COMMENT, HTML_COMMENT = "# {}", "<!-- {} -->"
WAYS_OUT = "Move it, give another --out, or replace it with --force"
_SEAL = re.compile(rb"Barreleye wrote this as ([^\n]+); checksum [0-9a-f]{16}")

force_option = click.option(
    "--force", is_flag=True, help="Replace what is at --out even if it is something else, or has been edited."
)


class OutputError(click.ClickException):
    """An output cannot be written without harm."""


class Kind(NamedTuple):
    """How a command knows its own output."""

    name: str
    """What the file is, with its article, as in "a network"."""
    read: Callable[[Path], object] | None = None
    """Raises ValueError, or returns False, for a file of another kind. Text is asked only when it has no checksum,
    as in the first release."""
    comment: str | None = None
    """For text that a person might edit: the form of a comment. A last line in that form holds a checksum."""

    def sealed(self, content: bytes) -> bytes:
        if not self.comment:
            return content
        content = content.removesuffix(b"\n") + b"\n"
        seal = f"Barreleye wrote this as {self.name}; checksum {hashlib.sha256(content).hexdigest()[:16]}"
        return content + f"{self.comment.format(seal)}\n".encode()

    def objection(self, path: Path) -> str | None:
        """The reason to spare the file that is at this path, or None if it may be replaced."""
        if not path.exists() or not (size := path.stat().st_size):
            return None
        if self.comment and size <= LARGEST_TEXT_BYTES:
            text = path.read_bytes()
            if self.name.encode() in _SEAL.findall(text):
                is_whole = self.sealed(text[: text.rfind(b"\n", 0, -1) + 1]) == text
                return None if is_whole else "has been edited"
        objection = f"is not {self.name} as Barreleye writes it"
        try:
            return None if self.read and self.read(path) is not False else objection
        except ValueError as error:
            return f"{objection} ({str(error).removeprefix(str(path)).lstrip(': ')})"


def read_at_most(path: Path, megabytes: int) -> bytes:
    """A file of an earlier run. Raises ValueError, worded to follow its path, for one that no run would write."""
    if path.exists() and not path.is_file():
        raise ValueError("is not a regular file")
    if path.stat().st_size > megabytes * 2**20:
        raise ValueError(f"is larger than the {megabytes} MB that it may be")
    return path.read_bytes()


@contextlib.contextmanager
def _holding(lock: Path, blocking: bool = False) -> Iterator[None]:
    with filelock.FileLock(lock, blocking=blocking):
        try:
            yield
        finally:
            # On Unix only the holder can delete it safely. Windows refuses that, and there filelock deletes it.
            with contextlib.suppress(OSError):
                lock.unlink()


def _settle_killed_changes(folder: Path) -> None:
    """Clears up after the changes in this folder whose process was killed. A live change still holds its lock."""
    for tag in {each.name.split(".")[1] for each in folder.glob(f".{'[0-9a-f]' * 32}{switch.SUFFIX}*")}:
        work = folder.resolve() / f".{tag}{switch.SUFFIX}"
        with contextlib.suppress(filelock.Timeout, PermissionError), _holding(Path(f"{work}.lock")):
            switch.Switch(work).settle()


@contextlib.contextmanager
def locked(lock: Path, refusal: str) -> Iterator[None]:
    """Holds `lock` against every other process, until the block or this process ends."""
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(_holding(lock))
        except filelock.Timeout:
            raise OutputError(refusal) from None
        _settle_killed_changes(lock.parent)
        yield


class Output:
    """A claimed file. It may be written many times, and each time appears whole."""

    def __init__(self, path: Path, kind: Kind, force: bool) -> None:
        self.path, self.kind, self._force = path, kind, force

    def objection(self) -> str | None:
        return None if self._force else self.kind.objection(self.path)

    def write(self, content: bytes) -> None:
        def write_to(path: Path) -> None:
            with replacing(path) as file:
                file.write(self.kind.sealed(content))

        self.save(write_to)

    def save(self, saver: Callable[[Path], None]) -> None:
        """Lets a format's own function write the file. If the file was changed during the work, both are kept."""
        path, complaint = self.destination()
        saver(path)
        if complaint:
            raise OutputError(complaint)

    def destination(self) -> tuple[Path, str | None]:
        """Where to write now, and what to tell the user if that is not the path that was claimed."""
        if not (objection := self.objection()):
            return self.path, None
        names = (self.path.with_stem(f"{self.path.stem}-{copy}") for copy in itertools.count(2))
        spare = next(name for name in names if not os.path.lexists(name))
        return spare, f"{self.path} {objection} and was left alone; the new one is {spare}"


class Change:
    """The writes and removals that `changing` is to make. They wait on disk, and the last one for a path counts."""

    def __init__(self, work: switch.Switch) -> None:
        self._work = work
        self.complaints: list[str] = []
        self.emptied: set[Path] = set()

    def write(self, target: Output | Path, content: bytes) -> None:
        if isinstance(target, Output):
            content, (target, complaint) = target.kind.sealed(content), target.destination()
            self.complaints += filter(None, [complaint])
        self._work.stage(_real_path(target), content)

    def remove(self, path: Path) -> None:
        if os.path.lexists(path):
            self._work.stage(path.parent.resolve() / path.name, None)
            self.emptied.add(path.parent.resolve())


@contextlib.contextmanager
def changing(folder: Path) -> Iterator[Change]:
    """Makes the block's writes and removals in one step as it ends, or none of them if it raises."""
    folder = folder.resolve()
    work = switch.Switch(hidden := folder / f".{uuid.uuid4().hex}{switch.SUFFIX}")
    with _holding(Path(f"{hidden}.lock"), blocking=True):
        try:
            yield (change := Change(work))
            work.commit()
            work.settle()
        finally:
            work.settle()  # after an error, or a Ctrl-C that came even while it was settling
    for emptied in sorted(change.emptied, reverse=True):
        for each in itertools.takewhile(lambda each: folder in each.parents, [emptied, *emptied.parents]):
            with contextlib.suppress(OSError):
                each.rmdir()
    if change.complaints:
        raise OutputError("\n".join(change.complaints))


def _real_path(path: Path) -> Path:
    """Where a path leads, once the links that a killed change left on the way are gone."""
    for work in Path(os.path.realpath(path)).parents:
        if work.suffix == switch.SUFFIX:
            _settle_killed_changes(work.parent)
    return Path(os.path.realpath(path))


@contextlib.contextmanager
def claimed(path: Path, kind: Kind, force: bool = False) -> Iterator[Output]:
    """Raises OutputError unless the file can be written without harm. A link is written through."""
    target = _real_path(path)
    if not target.parent.is_dir():
        raise OutputError(f"cannot write {path}: there is no folder {target.parent}")
    if os.path.lexists(target) and not target.is_file():
        raise OutputError(f"cannot write {path}: it is not a regular file")
    if not os.access(target.parent, os.W_OK):
        raise OutputError(f"cannot write {path}: its folder is read-only")
    lock = target.with_name(f".{hashlib.sha256(os.fsencode(target.name)).hexdigest()[:16]}.lock")
    with locked(lock, f"another command is writing {path}"):
        output = Output(target, kind, force)
        if objection := output.objection():
            raise OutputError(f"{path} {objection}. {WAYS_OUT}")
        yield output
