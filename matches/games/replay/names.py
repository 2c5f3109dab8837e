"""Players' names in recorded games: which spellings are one player's, and which name `--player` means."""

import itertools
from collections import Counter
from collections.abc import Iterable

import click

from bot.names import folded

NAMES_LISTED = 30


def listed(names: Iterable[str | None]) -> str:
    """Lists some of the names, for an error message."""
    return ", ".join(map(repr, sorted(set(filter(None, names)))[:NAMES_LISTED])) or "none"


def commonest(names: Iterable[str | None]) -> str | None:
    """The commonest name, whatever their order. A tie goes to a name without spaces around it."""
    counts = Counter(filter(None, names))
    return min(counts, key=lambda name: (-counts[name], name != name.strip(), name), default=None)


def spellings(names: Iterable[str | None]) -> dict[str, str | None]:
    """Maps each player's folded name to its commonest spelling, in sorted order."""
    ordered = sorted(names, key=folded)
    return {key: commonest(group) for key, group in itertools.groupby(ordered, folded)}


def is_called(player: str, name: str | None, aliases: Iterable[str], opponent: str | None) -> bool:
    """Whether a seat is that player's. An alias, from another file of the game, counts unless the opponent has it."""
    wanted = folded(player)
    return folded(name) == wanted or (folded(opponent) != wanted and wanted in map(folded, aliases))


def check_players(players: Iterable[str], names: set[str | None]) -> None:
    """Refuses a player who has none of these names."""
    if missing := [player for player in players if folded(player) not in map(folded, names)]:
        raise click.ClickException(f"no game has a player called {missing[0]!r}; their names include {listed(names)}")
