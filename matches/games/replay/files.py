"""A file on disk or in an archive, read within limits that bound the time and memory that it can cost."""

import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import pydantic_core

LARGEST_FILE_MB = 32
DEEPEST_NESTING = 200  # the JSON parser's own limit
# Parsed, a value takes up to 100 bytes. The longest game allowed has under half as many.
MOST_VALUES = 3_000_000
# The last is for a password, and for a kind of compression that Python lacks.
ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)


class File(NamedTuple):
    path: Path  # for a member of an archive: the archive's path, continued by the member's name
    read: Callable[[int], bytes]  # up to so many bytes, from the start

    def content(self) -> bytes:
        """The file's bytes, never read past the limit. Raises ValueError with the cause, as `document` does."""
        try:
            content = self.read(LARGEST_FILE_MB * 2**20 + 1)
        except OSError as error:
            raise ValueError(error.strerror or str(error)) from None
        except ARCHIVE_ERRORS as error:
            raise ValueError(f"cannot be unpacked: {error}") from None
        check_size(len(content))
        return content

    def document(self, most_values: int = MOST_VALUES) -> Any:
        try:
            text = self.content().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise ValueError("not UTF-8 text") from None
        if sum(map(text.count, ",:[{")) > most_values:
            raise ValueError(f"holds more than the limit of {most_values:,} JSON values")
        try:
            return pydantic_core.from_json(text)
        except ValueError as error:
            too_deep = "recursion limit" in str(error)
            raise ValueError(
                f"nested deeper than the limit of {DEEPEST_NESTING}" if too_deep else f"not JSON: {error}"
            ) from None


def check_size(size: int) -> None:
    if size > LARGEST_FILE_MB * 2**20:
        raise ValueError(f"larger than the limit of {LARGEST_FILE_MB} MB")


def on_disk(path: Path) -> File:
    def read(most: int) -> bytes:
        with path.open("rb") as file:
            return file.read(most)

    return File(path, read)


def failing(path: Path, error: Exception) -> File:
    """A stand-in for a file that could not be listed. Reading it raises the error."""

    def read(_: int) -> NoReturn:
        raise error

    return File(path, read)
