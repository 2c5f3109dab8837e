"""The one migration of settings files: it drops the keys whose mechanism has gone."""

from collections.abc import Iterator
from typing import Any

# Settings, and names in the table [tuning]. A name that is here is never used again.
RETIRED = ("initiative", "largest_gamble", "ponder", "threads")


def _tables(values: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each table that may hold settings, with the prefix of its keys. Anything malformed is left to be refused."""
    opponents = values.get("opponents")
    named = opponents.items() if isinstance(opponents, dict) else ()
    for prefix, table in [("", values), *((f"opponents.{name}.", table) for name, table in named)]:
        if isinstance(table, dict):
            yield prefix, table
            if isinstance(tuning := table.get("tuning"), dict):
                yield f"{prefix}tuning.", tuning


def drop_retired(values: dict[str, Any]) -> list[str]:
    """Removes them from the contents of a settings file, in place, and returns where they were."""
    found = [(prefix, table, key) for prefix, table in _tables(values) for key in RETIRED if key in table]
    for _, table, key in found:
        del table[key]
    return [prefix + key for prefix, _, key in found]
