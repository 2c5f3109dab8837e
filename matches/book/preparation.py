"""Turns the options of `barreleye book` into the two sides, and into a new book or the one to extend."""

import dataclasses
import hashlib
import tomllib
from pathlib import Path
from typing import Any

import click

from bot.book.file import Book, BookError, load_book
from bot.settings import Settings
from matches.arena.folder import differences
from matches.arena.hosts import Side
from matches.arena.sides import load_sides, parse_side
from matches.book.course import Course
from matches.book.rollout import MODEL_PREFIX, rollout_settings
from matches.user_settings import as_toml
from opponent_models.catalogue import check_model_name, is_model_file
from opponent_models.mixture import ModelError


def load_opponent_side(text: str, scratch: Path) -> Side:
    """A model travels as Barreleye with a settings file that names it, which is written into `scratch`."""
    if not text.startswith(MODEL_PREFIX):
        return load_sides([text])[0]
    name = text.removeprefix(MODEL_PREFIX)
    try:
        name = check_model_name(str(Path(name).expanduser().absolute()) if is_model_file(name) else name)
    except ModelError as error:
        raise click.BadParameter(str(error), param_hint="--opponent") from None
    (scratch / "model.toml").write_text(as_toml({"opponent_model": name}), encoding="utf-8")
    digest = hashlib.sha256(Path(name).read_bytes()).hexdigest()[:16] if is_model_file(name) else ""
    side = parse_side("barreleye", scratch / "model.toml")
    return dataclasses.replace(side, name=text, source_digest=digest, settings_text=None)


def _without_defaults(recipe: dict[str, Any]) -> dict[str, Any]:
    """A setting that was the user's own when a book was begun may be the default in this release."""
    defaults = Settings().model_dump(mode="json")
    try:
        stored = tomllib.loads(str(recipe.get("settings", "")))
    except tomllib.TOMLDecodeError:
        return recipe
    return recipe | {"settings": as_toml({key: value for key, value in stored.items() if value != defaults.get(key)})}


def book_to_extend(out: Path, course: Course, settings: Settings) -> Book:
    """The book in `out`, which must have been learned in the same way, or else an empty one."""
    theirs = course.theirs
    recipe = {
        "opponent": {"name": theirs.name, "source": theirs.source_digest, "settings": theirs.settings_text},
        **course.shape._asdict(),
        "score": course.scoring,
        "settings": as_toml(rollout_settings(settings).model_dump(mode="json", exclude_defaults=True)),
    }
    if not out.exists():
        out.parent.mkdir(parents=True, exist_ok=True)
        return Book(recipe=recipe)
    try:
        book = load_book(out)
    except BookError as error:
        raise click.ClickException(str(error)) from None
    if changes := list(differences(_without_defaults(book.recipe), recipe)):
        raise click.ClickException("\n  ".join([f"{out} holds a different book; give another --out", *changes]))
    return book
