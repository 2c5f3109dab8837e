"""Keeps the records and rivals of a rehearsal, whose games are staged, apart from those of real games."""

import dataclasses
from pathlib import Path

from bot.settings import SettingsError, load_settings
from matches.arena.hosts import SETTINGS_VARIABLE, Side
from matches.support.user_settings import as_toml
from tree_builder.files import replacing

FOLDERS = {"record_dir": "", "rivals_dir": "rivals"}


def recording_into(records: Path, side: Side, copy: Path) -> Side:
    """If the side writes records or rivals, gives it a `copy` of its settings that puts them in `records`."""
    if not side.settings_path:
        return side
    try:
        values = load_settings(side.settings_path).model_dump(mode="json", exclude_unset=True)
    except SettingsError:
        return side  # They are another bot's.
    tables = (values, *values.get("opponents", {}).values())
    if not (kept := [(table, key) for table in tables for key in FOLDERS if table.get(key)]):
        return side
    for table, key in kept:
        table[key] = str(records.absolute() / FOLDERS[key])
    with replacing(copy) as file:
        file.write(as_toml(values).encode())
    environment = dict(side.environment) | {SETTINGS_VARIABLE: str(copy)}
    return dataclasses.replace(side, environment=tuple(environment.items()))
