"""Lists the members of a zip archive and of the archives in it. One that would unpack to too much is refused.

An archive may unpack to 64 MB, or to 100 times its size if that is more, and each member counts as at least 4 KB. It
may hold archives of up to 32 MB, four deep in all. The second member called `7.json` is named `7#2.json`.
"""

import functools
import io
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matches.games.replay.files import ARCHIVE_ERRORS, File, check_size, failing

DEEPEST_ARCHIVE, LONGEST_NAME = 4, 1024
# An archive may unpack to the larger of these. Games pack by a factor of about 15, or 50 if they are indented.
LEAST_ALLOWANCE_MB, LARGEST_RATIO = 64, 100
LEAST_CHARGE = 4096  # bytes: an empty member takes time too
SMALL_READ = 64

Archive = Path | File  # on disk, or a member of another


class _TooLargeError(Exception):
    """Refuses the outermost archive, however deep the excess lies."""


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def is_wanted(path: Path) -> bool:
    """Whether the name is that of a game or an archive. The `._` companions that macOS adds are neither."""
    return (is_zip(path) or path.suffix.lower() == ".json") and not path.name.startswith("._")


class _Unpacker:
    """Unpacks one archive on disk and the archives in it, within one allowance of bytes."""

    def __init__(self, path: Path) -> None:
        self._allowance = self._left = max(LEAST_ALLOWANCE_MB * 2**20, LARGEST_RATIO * path.stat().st_size)

    def _charge(self, size: int) -> None:
        self._left -= max(size, LEAST_CHARGE)
        if self._left < 0:
            raise _TooLargeError(f"unpacks to more than the limit of {self._allowance // 2**20} MB for its size")

    def _read(self, archive: Archive, member: zipfile.ZipInfo, most: int) -> bytes:
        stream: Any
        with _opened(self, archive).open(member) as stream:
            if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                return stream.read(min(most, member.file_size + 1))
            # For bzip2 and LZMA, zipfile unpacks whole whatever it has read, and 4 KB can hold gigabytes.
            stream.MIN_READ_SIZE = SMALL_READ
            return b"".join(iter(lambda: stream.read1(SMALL_READ), b""))

    def _file(self, archive: Archive, member: zipfile.ZipInfo, path: Path) -> File:
        try:
            check_size(member.file_size)
        except ValueError as error:
            self._charge(0)
            return failing(path, error)
        self._charge(member.file_size if is_wanted(path) else 0)
        return File(path, functools.partial(self._read, archive, member))

    def members(self, archive: Archive, depth: int = 1) -> Iterator[File]:
        home = archive if isinstance(archive, Path) else archive.path
        try:
            if depth > DEEPEST_ARCHIVE:
                raise ValueError(f"archives are nested deeper than the limit of {DEEPEST_ARCHIVE}")
            listed = _opened(self, archive).infolist()
            if any(len(member.filename) > LONGEST_NAME for member in listed):
                raise ValueError(f"holds a name longer than the limit of {LONGEST_NAME:,} letters")
        except (OSError, ValueError, *ARCHIVE_ERRORS) as error:
            yield failing(home, error)
            return
        times: Counter[Path] = Counter()
        for member in listed:
            # Older Windows tools part the folders with backslashes.
            name = member.filename.replace("\\", "/")
            if (path := home / name.lstrip("/")) == home or name.endswith("/"):
                continue
            times[path] += 1
            path = path if times[path] == 1 else path.with_name(f"{path.stem}#{times[path]}{path.suffix}")
            file = self._file(archive, member, path)
            yield from self.members(file, depth + 1) if is_zip(path) and is_wanted(path) else [file]


@functools.lru_cache(maxsize=8)
def _opened(reader: _Unpacker, archive: Archive) -> zipfile.ZipFile:
    """Opens an archive, and keeps a few open. `reader` is in the cache's key, so a later listing opens it afresh."""
    return zipfile.ZipFile(archive if isinstance(archive, Path) else io.BytesIO(archive.content()))


def members_of(path: Path) -> list[File]:
    """The files in an archive. Each has a path of its own: a second `game.json` is called `game#2.json`."""
    try:
        return list(_Unpacker(path).members(path))
    except _TooLargeError as error:
        return [failing(path, ValueError(str(error)))]
