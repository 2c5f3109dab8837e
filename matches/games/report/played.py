"""The settings with which a side played a game, as its decision record or its match stored them."""

import contextlib
import os
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

import chess

from bot.names import folded
from bot.settings import CONFIG_VARIABLE, Settings
from matches.games.replay.players import settings_against
from matches.games.replay.reading import StoredGame
from matches.support.identity import FOLDER_SETTINGS, file_digest
from matches.support.progress import say
from matches.support.text import printable
from opponent_models.catalogue import BUILT_IN, is_model_file

# They shape neither a belief nor a value, and some name files that need not be here.
UNUSED = {"version", "opponents", "book", *FOLDER_SETTINGS, "log_level"}

Origin = Literal["record", "match", "config"]
ORIGINS = {"record": "its decision record", "match": "the match", "config": f"{CONFIG_VARIABLE} or the defaults"}


class Played(NamedTuple):
    settings: Settings
    origin: Origin


def _values_against(text: str, opponent: str | None) -> dict[str, Any] | None:
    """The values that a settings file gives against an opponent, or None if the text is no settings file of ours."""
    with contextlib.suppress(ValueError, RecursionError, AttributeError, TypeError):
        values = tomllib.loads(text)
        tables = (table for name, table in values.get("opponents", {}).items() if folded(name) == folded(opponent))
        table: dict[str, Any] = next(tables, {})
        return values | table | {"tuning": values.get("tuning", {}) | table.get("tuning", {})}
    return None


def _folders(game: StoredGame, color: chess.Color) -> Iterator[Path]:
    """Where the settings file may have been. A side without a name is called `BOT:SETTINGS`, as it was typed."""
    typed = Path((game.main.names[color] or "").partition(":")[2]).parent
    for start in (Path(), *game.source.path.absolute().parents):
        yield from (start / typed, start)
    yield Path(os.environ.get(CONFIG_VARIABLE, "")).parent


class PlayedSettings:
    """Finds the settings that played a game. The user's own stand in for any that cannot be had, with one notice."""

    def __init__(self, own: Settings) -> None:
        self._own = own
        self._said: set[str] = set()

    def _say(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            say(printable(message))

    def _found(self, key: str, value: Any, own: Any, game: StoredGame, color: chess.Color) -> Any:
        """The value, with a file's path as it is on this machine. Raises ValueError if the file cannot be had."""
        is_model = key == "opponent_model"
        if not isinstance(value, str) or not (key == "network" or is_model) or (is_model and value in BUILT_IN):
            return value
        if is_model and not is_model_file(value):
            if value != own:
                raise ValueError(f"code is run only if {CONFIG_VARIABLE} names it")
            return value
        side = game.main.side_in_run(color)
        digest = side.files.get(f"{key} {value}") if side else None
        paths = [folder / os.path.expanduser(value) for folder in _folders(game, color)]  # noqa: PTH111
        for path in [*paths, *([Path(own)] if own and digest else [])]:
            if (found := file_digest(path)) and digest in (None, found):
                return str(path.absolute())
        raise ValueError("that file is gone or has changed")

    def _settings(self, values: dict[str, Any], own: Settings, game: StoredGame, color: chess.Color) -> Settings:
        kept = {}
        for key in sorted(values.keys() & Settings.model_fields.keys() - UNUSED):
            kept[key] = getattr(own, key)
            try:
                value = self._found(key, values[key], kept[key], game, color)
                kept[key] = getattr(Settings.model_validate({key: value}), key)
            except ValueError as error:
                reason = str(error) if type(error) is ValueError else "this Barreleye cannot use it"
                instead = "the shipped one" if kept[key] is None else kept[key]
                self._say(f"{key} = {values[key]!r:.200} played, but {reason}. Using {instead} instead")
        return Settings().model_copy(update=kept)

    def _played(self, game: StoredGame, color: chess.Color) -> Played:
        told, side, record = game.told_name(not color), game.main.side_in_run(color), game.record_of(color)
        own = settings_against(self._own, [told, game.main.names[not color], *game.aliases(not color)])
        if record and record.settings:
            return Played(self._settings(record.settings, own, game, color), "record")
        is_stored = side is not None and "settings" in side.model_fields_set
        if side and is_stored and (values := _values_against(side.settings or "", told)) is not None:
            return Played(self._settings(values, own, game, color), "match")
        return Played(own, "config")

    def of(self, game: StoredGame, color: chess.Color) -> Played:
        settings, origin = played = self._played(game, color)
        self._say(f"Settings from {ORIGINS[origin]}, with the opponent model {settings.opponent_model}")
        return played
