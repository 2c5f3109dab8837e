"""Keeps the decision records of a rehearsal, whose games are staged, apart from those of real games."""

import dataclasses
from pathlib import Path

from bot.settings import SettingsError, load_settings
from matches.arena.hosts import SETTINGS_VARIABLE, Side
from matches.user_settings import as_toml
from tree_builder.files import replacing


def recording_into(records: Path, side: Side, copy: Path) -> Side:
    """If the side's settings keep records, it plays by a `copy` of them that keeps them in `records` instead."""
    if not side.settings_path:
        return side
    try:
        values = load_settings(side.settings_path).model_dump(mode="json", exclude_unset=True)
    except SettingsError:
        return side  # They are another bot's.
    recording = [table for table in (values, *values.get("opponents", {}).values()) if table.get("record_dir")]
    if not recording:
        return side
    for table in recording:
        table["record_dir"] = str(records.absolute())
    with replacing(copy) as file:
        file.write(as_toml(values).encode())
    environment = dict(side.environment) | {SETTINGS_VARIABLE: str(copy)}
    return dataclasses.replace(side, environment=tuple(environment.items()))
