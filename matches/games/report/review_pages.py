"""A report's index and the folder of review pages beside it, which change together."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from matches.games.review.page import PAGE
from matches.support.outputs import WAYS_OUT, Change, Output, OutputError

LONGEST_STEM = 80


class ReviewPages:
    """The review pages, each named after its game's file. It refuses at once if one could not be written safely."""

    def __init__(self, index: Output, games: Sequence[Path], force: bool, change: Change) -> None:
        self._index, self._force, self._change = index, force, change
        self._folder = index.path.with_name(f"{index.path.name.removesuffix('.html')}-reviews")
        self._names: dict[Path, str] = {}
        self._written: set[Path] = set()
        taken: set[str] = set()
        for game in dict.fromkeys(games):
            stem = re.sub(r"[^a-z0-9_-]+", "_", game.stem.lower())[:LONGEST_STEM]
            names = (f"{stem}{f'-{copy}' * (copy > 1)}.html" for copy in itertools.count(1))
            self._names[game] = next(name for name in names if name not in taken)
            taken.add(self._names[game])
        if self._folder.exists() and not self._folder.is_dir():
            raise OutputError(f"cannot write the reviews to {self._folder}: it is not a folder")
        for path in (self._folder / name for name in self._names.values()):
            if path.exists() and not path.is_file():
                raise OutputError(f"cannot write {path}: it is not a regular file")
            if not force and (objection := PAGE.objection(path)):
                raise OutputError(f"{path} {objection}. {WAYS_OUT}")

    def write(self, game: Path, page: str) -> str:
        """Stages one page, and returns its path relative to the index."""
        self._written.add(path := self._folder / self._names[game])
        self._change.write(Output(path, PAGE, self._force), page.encode())
        return f"{self._folder.name}/{path.name}"

    def write_index(self, content: bytes) -> None:
        """Stages the index, after the pages. An earlier report's pages are removed, unless the user has edited them."""
        for path in set(self._folder.glob("*.html")) - self._written:
            if path.is_file() and not PAGE.objection(path):
                self._change.remove(path)
        self._change.write(self._index, content)
