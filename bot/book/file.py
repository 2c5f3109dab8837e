"""The book on disk: JSON with what was learned of each state, enough both to play by and to learn on from."""

import functools
from pathlib import Path
from typing import Any, Self

import pydantic_core
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bot.book.history import is_sense_state, parse_action
from tree_builder.files import replacing

BOOK_VERSION = 1
LARGEST_FILE_MB = 64
LARGEST_COUNT = 10**12


class BookError(ValueError):
    """A file that holds no usable book. The message names the file and the cause."""


class Entry(BaseModel):
    """One action of a state."""

    model_config = ConfigDict(allow_inf_nan=False)

    action: str
    value: float = Field(default=0.5, ge=0, le=1)  # of the best policy that goes on with it
    visits: int = Field(default=0, ge=0, le=LARGEST_COUNT)  # episodes that took it
    allowed: int = Field(default=0, ge=0, le=LARGEST_COUNT)  # episodes whose policy would have taken it
    returns: float = Field(default=0.0, ge=0)  # summed over the episodes that left the book after it


class Book(BaseModel):
    version: int = BOOK_VERSION
    recipe: dict[str, Any]  # what must stay the same when the book is extended
    rollouts: int = Field(default=0, ge=0, le=LARGEST_COUNT)  # the episodes so far
    # By history, as history.py writes it. Parents come first, and a state's entries are in the planner's order.
    states: dict[str, list[Entry]] = {}

    @model_validator(mode="after")
    def _forms_a_tree(self) -> Self:
        reached = {""}
        for state, entries in self.states.items():
            if state.rpartition(" ")[0] not in reached or not any(entry.visits for entry in entries):
                raise ValueError(f"no rollout leads through the state {state!r}")
            for entry in entries:
                parse_action(entry.action, is_sense_state(state))
            reached |= {f"{state} {entry.action}" for entry in entries if entry.visits}
        return self


def save_book(book: Book, path: Path) -> None:
    with replacing(path) as file:
        file.write(book.model_dump_json().encode())


@functools.lru_cache(maxsize=2)
def _parse(text: str) -> Book:
    """Parses a book. It is cached, since each game reads it twice and a match's host reads it before it forks."""
    document = pydantic_core.from_json(text)
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(version, int) and version > BOOK_VERSION:
        raise BookError(f"it has format version {version}; this Barreleye reads version {BOOK_VERSION}")
    if version != BOOK_VERSION:
        raise ValueError("no version")
    return Book.model_validate(document)


def load_book(path: Path) -> Book:
    """The result is shared, and must not be changed."""
    try:
        if path.exists() and not path.is_file():
            raise BookError("not a regular file")
        if path.stat().st_size > LARGEST_FILE_MB * 2**20:
            raise BookError(f"larger than the {LARGEST_FILE_MB} MB that a book may be")
        return _parse(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        cause = error.strerror
    except BookError as error:
        cause = str(error)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"damaged, or not made by `barreleye book` ({'.'.join(map(str, first['loc']))} {first['msg']})"
    except ValueError as error:
        cause = f"damaged, or not made by `barreleye book` ({error})"
    raise BookError(f"{path}: {cause}")
