"""Turns the options of `barreleye book` into the two sides, and into a new book or the one to extend."""

import dataclasses
import tomllib
from pathlib import Path
from typing import Any

import click

from bot.book.file import Book, BookError, load_book
from bot.settings import Settings
from matches.arena.hosts import Side
from matches.arena.sides import load_sides, parse_side
from matches.support.identity import FILE_SETTINGS, FILES, described, differences, file_digest, named_inputs
from matches.support.outputs import WAYS_OUT, Kind
from matches.support.user_settings import as_toml
from matches.training.book.episode import MODEL_PREFIX, episode_settings
from matches.training.book.learning import Setup
from opponent_models.catalogue import check_model_name, is_model_file
from opponent_models.single import ModelError
from tree_builder.files import replacing

BOOK = Kind("a book", load_book)


def load_opponent_side(text: str, scratch: Path) -> Side:
    """Loads the opponent. A model is sent as Barreleye with a settings file, written to `scratch`, that names it."""
    if not text.startswith(MODEL_PREFIX):
        return load_sides([text])[0]
    name = text.removeprefix(MODEL_PREFIX)
    try:
        name = check_model_name(str(Path(name).expanduser().absolute()) if is_model_file(name) else name)
    except ModelError as error:
        raise click.BadParameter(str(error), param_hint="--opponent") from None
    with replacing(scratch / "model.toml") as file:
        file.write(as_toml({"opponent_model": name}).encode())
    side = parse_side("barreleye", scratch / "model.toml")
    inputs = tuple(each._replace(label=text) for each in side.inputs)
    source_digest = file_digest(Path(name)) if is_model_file(name) else None
    side = dataclasses.replace(side, name=text, told_name=text)
    return dataclasses.replace(side, source_digest=source_digest or "", settings_text=None, inputs=inputs)


def apart_from(out: Path, side: Side) -> Side:
    """The side without `out` among its inputs, since the user's settings may name the book that is being extended."""
    return dataclasses.replace(side, inputs=tuple(each for each in side.inputs if each.path.resolve() != out))


def _without_defaults(recipe: dict[str, Any]) -> dict[str, Any]:
    """Drops the stored settings that have become defaults since the book was begun."""
    defaults = Settings().model_dump(mode="json")
    try:
        stored = tomllib.loads(str(recipe.get("settings", "")))
    except tomllib.TOMLDecodeError:
        return recipe
    return recipe | {"settings": as_toml({key: value for key, value in stored.items() if value != defaults.get(key)})}


def _with_digests(recipe: dict[str, Any]) -> dict[str, Any]:
    """Adds digests to a recipe of the first release, which stored only paths, if its files are still there."""
    inputs = named_inputs(str(recipe.get("settings", "")), Path())
    return recipe | described(inputs) if FILES not in recipe and all(each.digest for each in inputs) else recipe


def _without_our_settings(recipe: dict[str, Any]) -> dict[str, Any]:
    """Drops our settings from the opponent's description. It inherits them, but reconchess's bots never read them."""
    if not isinstance(opponent := recipe.get("opponent"), dict):
        return recipe
    opponent = opponent | {"settings": None}
    if isinstance(files := opponent.get(FILES), dict):
        opponent[FILES] = {label: files[label] for label in files if not label.startswith(FILE_SETTINGS)}
    return recipe | {"opponent": opponent}


def book_to_extend(out: Path, setup: Setup, settings: Settings, force: bool) -> Book:
    """The book in `out`, if it was learned in the same way. Any other is refused, unless `force` starts anew."""
    # Our side follows no book in an episode, and no other opponent's table.
    values = episode_settings(settings).model_dump(mode="json", exclude_defaults=True)
    used = {each.path.resolve() for each in named_inputs(as_toml(values), Path())}
    recipe = {
        "opponent": {"name": setup.theirs.name, **setup.theirs.description()},
        **setup.shape._asdict(),
        "score": setup.scoring,
        "settings": as_toml(values),
        **described(each for each in setup.ours.inputs if each.path.resolve() in used),
    }
    try:
        book = load_book(out)
    except BookError:  # Claiming `out` has shown that nothing there need be kept.
        return Book(recipe=recipe)
    stored = _with_digests(_without_defaults(book.recipe))
    if setup.theirs.source.startswith("reconchess."):
        stored, recipe = _without_our_settings(stored), _without_our_settings(recipe)
    if not (changes := list(differences(stored, recipe))):
        return book.model_copy(update={"recipe": recipe})
    if force:
        return Book(recipe=recipe)
    raise click.ClickException("\n  ".join([f"{out} holds a different book:", *changes]) + f"\n{WAYS_OUT}")
