"""Stored files: written so that a crash leaves the old one or the new one, and read with their version checked."""

import contextlib
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once the block has ended without an error."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_arrays(path: Path, version: int, maker: str, refusal: type[Exception]) -> dict[str, np.ndarray]:
    """The arrays of an `.npz` file of up to that `version`. Any other raises `refusal`, with the path and cause."""
    try:
        with np.load(path) as file:
            arrays = dict(file)
        stored = int(arrays["version"])
    except OSError as error:
        raise refusal(f"{path}: {error.strerror}") from error
    except (ValueError, TypeError, KeyError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise refusal(f"{path} is damaged, or was not made by {maker}") from error
    if not 1 <= stored <= version:
        raise refusal(f"{path} has format version {stored}; this Barreleye reads up to version {version}")
    return arrays
