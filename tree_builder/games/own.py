"""A user's game or opponent, named as `MODULE:NAME` or `FILE.py:NAME`."""

import contextlib
import importlib
import runpy
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tree_builder.games.game import Game, accepts
from tree_builder.games.strategy import Strategy


def is_reference(name: str) -> bool:
    return ":" in name


@contextlib.contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    sys.path.insert(0, entry := str(folder.absolute()))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(entry)


def _resolve(reference: str) -> Any:
    """A module is looked for in the current folder first, and a file finds the modules beside it."""
    source, _, name = reference.rpartition(":")
    is_file = source.endswith(".py")
    try:
        with _importing_from(Path(source).parent if is_file else Path()):
            names = runpy.run_path(source) if is_file else vars(importlib.import_module(source))
    except (Exception, SystemExit) as error:
        raise ValueError(
            f"cannot load {source!r}: {''.join(traceback.format_exception_only(error)).strip()}"
        ) from error
    if name not in names:
        raise ValueError(f"{source} defines no {name!r}")
    return names[name]


def own_game(reference: str) -> Game:
    found = _resolve(reference)
    game = found() if accepts(found, 0) else found
    if not isinstance(game, Game):
        raise ValueError(f"{reference} is not a Game(rules, payoff_range), or a function of nothing that returns one")
    return game


def own_strategy(reference: str) -> Strategy:
    if not accepts(found := _resolve(reference), 2):
        raise ValueError(f"{reference} is not a function of a history and the actions there")
    return found
