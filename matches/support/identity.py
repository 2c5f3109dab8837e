"""What a run was made of, so that no figure pools the games of two different bots.

A run stores a description of itself, in which code and files appear as digests. It resumes only if `differences`
finds none, and stops if one of its `Input`s changes under it. Since digests tell files apart, the folders in a
path do not count, and a run can be moved together with its files.

A side is identified by three things:
- Its own modules, which for Barreleye are all the files in `bot`, `opponent_models` and `tree_builder`. A change in
  them is noticed on resuming.
- Its settings file, and the files that `network`, `book` and `opponent_model` name there, in any table. A change in
  them stops a run, and the games in play do not count.
- Likewise Stockfish, if its code names STOCKFISH_EXECUTABLE, and the shipped weights, if it imports Barreleye.

Other data files that a bot opens are not checked.
"""

import contextlib
import functools
import hashlib
import importlib.util
import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click

PROJECT_ROOT = Path(__file__).resolve().parents[2]
PLAYING_PACKAGES = ("tree_builder", "opponent_models", "bot")
# Barreleye's settings that name a file which shapes its play.
FILE_SETTINGS = ("network", "book", "opponent_model")
# Those that name a folder to which it writes.
FOLDER_SETTINGS = ("record_dir", "rivals_dir")
# The parts of a description that hold the digests of inputs, and what a side's opponents call it. Those of the first
# release lack both.
FILES, TOLD_NAME = "files", "told name"
# The folders of a path in a side's name or an input's label, and in the text of a settings file.
_FOLDERS_IN_A_NAME = re.compile(rf"(^(?:{'|'.join(FILE_SETTINGS)}) |^|:)[^:]*[/\\]")
_FOLDERS_IN_SETTINGS = re.compile(
    rf"""(\b(?:{"|".join(FILE_SETTINGS + FOLDER_SETTINGS)})["']?\s*=\s*(["']))(?:(?!\2).)*[/\\]"""
)
_FOLDERS_BY_KEY = dict.fromkeys(("name", TOLD_NAME), _FOLDERS_IN_A_NAME) | dict.fromkeys(
    ("settings", "start"), _FOLDERS_IN_SETTINGS
)


def digest(contents: Iterable[bytes]) -> str:
    found = hashlib.sha256()
    for content in contents:
        found.update(content)
    return found.hexdigest()[:16]


@functools.lru_cache(maxsize=256)
def _digest_as_of(path: Path, *stamp: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def file_digest(path: Path | None) -> str | None:
    """The digest of a file, or None if it is missing. A file is read again only once it has been touched."""
    if not path or not os.path.isfile(path):  # noqa: PTH113, since Path.is_file raises for a name that is too long
        return None
    status = path.stat()
    return _digest_as_of(path, status.st_ino, status.st_size, status.st_ctime_ns)


def module_file(module: str) -> Path | None:
    with contextlib.suppress(ImportError, ValueError):
        if (spec := importlib.util.find_spec(module)) and spec.origin:
            return Path(spec.origin)
    return None


def package_files(root: Path, packages: Iterable[str]) -> list[Path]:
    files = (file for package in packages for file in (root / package).rglob("*"))
    return sorted(file for file in files if file.is_file() and "__pycache__" not in file.parts)


def sources_of(files: Iterable[Path]) -> Iterator[bytes]:
    """What these files of a bot hold, less Barreleye's version number, which alone does not make another bot."""
    return (file.read_bytes() for file in files if file.parts[-2:] != ("tree_builder", "version.py"))


def code_digest(packages: Iterable[str]) -> str:
    """A digest of the sources and weights in these packages of this Barreleye."""
    return digest(sources_of(file for file in package_files(PROJECT_ROOT, packages) if file.suffix in (".py", ".npz")))


class Input(NamedTuple):
    """A file that a bot may read again in every game, as it was when the run began."""

    label: str
    """The input's name in a description. It holds no path that the user did not type."""
    path: Path
    digest: str | None

    def check(self) -> None:
        if file_digest(self.path) != self.digest:
            raise click.ClickException(f"{self.path} changed during the run. Put it back, and the same command resumes")


def input_at(label: str, path: Path) -> Input:
    return Input(label, path.absolute(), file_digest(path))


def _file_named(key: str, name: str, folder: Path) -> Path | None:
    if key == "opponent_model" and not name.lower().endswith(".npz"):
        return module_file(name.partition(":")[0]) if ":" in name else None
    return folder / os.path.expanduser(name)  # noqa: PTH111, since Path.expanduser raises for an unknown user


def named_inputs(settings_text: str, folder: Path) -> tuple[Input, ...]:
    """The files that a settings file in `folder` names. It may be for any revision, so it is not validated."""
    try:
        values = tomllib.loads(settings_text)
    except (ValueError, RecursionError):
        return ()
    opponents = values.get("opponents")
    tables = [values, *(opponents.values() if isinstance(opponents, dict) else ())]
    names = [(key, table.get(key)) for table in tables if isinstance(table, dict) for key in FILE_SETTINGS]
    paths = {f"{key} {name}": _file_named(key, name, folder) for key, name in names if isinstance(name, str)}
    return tuple(input_at(label, path) for label, path in paths.items() if path)


def described(inputs: Iterable[Input]) -> dict[str, Any]:
    return {FILES: {each.label: each.digest for each in inputs}}


def _without_folders(value: Any, key: str = "name") -> Any:
    return _FOLDERS_BY_KEY[key].sub(r"\1", value) if isinstance(value, str) and key in _FOLDERS_BY_KEY else value


def differences(stored: Any, wanted: Any, path: str = "") -> Iterator[str]:
    """Yields a line for each difference between two descriptions. What the stored one lacks is not compared."""
    if isinstance(stored, dict) and isinstance(wanted, dict):
        wanted = {key: value for key, value in wanted.items() if key not in (FILES, TOLD_NAME) or key in stored}
        if list(map(_without_folders, stored)) == list(map(_without_folders, wanted)):
            for there, (key, here) in zip(stored.values(), wanted.items(), strict=True):
                yield from differences(
                    _without_folders(there, key), _without_folders(here, key), f"{path} {key}".strip()
                )
            return
    if json.dumps(stored) != json.dumps(wanted):
        there, here = (list(value) if isinstance(value, dict) else value for value in (stored, wanted))
        yield f"{path}: {there!r} there, {here!r} here"
