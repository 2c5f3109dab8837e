"""Stored files: written so that a crash leaves the old one or the new one, and read with their version checked."""

import contextlib
import errno
import functools
import io
import math
import uuid
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

LARGEST_ARCHIVE_MB = 64  # on disk, and unpacked
WRITE_ATTEMPTS = 20


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """Makes an OSError name `path`. A failed write names no file of itself, or only a temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


@functools.cache
def _clear_partial_files(folder: Path) -> None:
    """Once per process. A killed writer left them; one that is still alive notices, and writes again."""
    with contextlib.suppress(OSError):
        for partial in folder.glob(f".{'[0-9a-f]' * 32}.partial"):
            partial.unlink(missing_ok=True)


def _replace(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once the block has ended without an error."""
    yield (file := io.BytesIO())
    _clear_partial_files(path.parent)
    with naming(path):
        for attempts_left in reversed(range(WRITE_ATTEMPTS)):
            try:
                return _replace(path, file.getvalue())
            except OSError as error:
                if error.errno not in (errno.ENOENT, errno.ESTALE) or not attempts_left:
                    raise


def _declared_bytes(archive: zipfile.ZipFile, name: str) -> int:
    """What an array's header asks to have allocated."""
    with archive.open(name) as member:
        read_header = npy.read_array_header_1_0 if npy.read_magic(member) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = read_header(member)
    return abs(math.prod(shape)) * max(dtype.itemsize, 1)


def _unpacked(path: Path, only: Collection[str] | None) -> dict[str, np.ndarray] | None:
    """None if the archive is too large, which is known before any array is read."""
    limit = LARGEST_ARCHIVE_MB * 2**20
    if path.stat().st_size > limit:
        return None
    if not path.is_file():
        raise OSError(0, "not a regular file")
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            return None
        if sum(_declared_bytes(archive, name) for name in archive.namelist()) > limit:
            return None
        members = {member.removesuffix(".npy"): member for member in archive.namelist()}
        wanted = members.keys() if only is None else members.keys() & {"version", *only}
        return {name: npy.read_array(archive.open(members[name])) for name in wanted}


def read_arrays(
    path: Path,
    version: int,
    maker: str,
    refusal: type[Exception],
    *,
    damaged: type[Exception] | None = None,
    only: Collection[str] | None = None,
) -> dict[str, np.ndarray]:
    """The arrays of an `.npz` file of up to that `version`: all of them, or `only` those with the given names.

    Any other file raises `refusal`, with the path and cause. One that no version could read raises `damaged` instead,
    if that is given.
    """
    try:
        arrays = _unpacked(path, only)
        stored = 0 if arrays is None else int(array_of(arrays, "version", (), np.int64))
    except Exception as error:  # Each decompressor, and numpy's parser of headers, has errors of its own.
        if isinstance(error, OSError) and error.strerror:
            raise refusal(f"{path}: {error.strerror}") from error
        raise (damaged or refusal)(f"{path} is damaged, or was not made by {maker}") from error
    if arrays is None:
        raise refusal(f"{path} holds more than the {LARGEST_ARCHIVE_MB} MB that an archive of arrays may")
    if not 1 <= stored <= version:
        raise refusal(f"{path} has format version {stored}; this Barreleye reads up to version {version}")
    return arrays


def array_of(
    arrays: dict[str, np.ndarray], name: str, shape: tuple[int, ...], dtype: np.typing.DTypeLike
) -> np.ndarray:
    """A stored array as that integer type. Raises ValueError, worded to follow a path, if it would not be the same."""
    if name not in arrays or arrays[name].shape != shape:
        raise ValueError(f"lacks {name} of shape {shape}")
    stored = arrays[name]
    if stored.dtype.kind not in "biu":
        raise ValueError(f"holds {name} as {stored.dtype}, where whole numbers are needed")
    if ((converted := stored.astype(dtype)) != stored).any():
        raise ValueError(f"holds {name} beyond the range of {converted.dtype}")
    return converted
