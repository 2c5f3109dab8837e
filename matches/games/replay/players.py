"""Picks players out of recorded games by name, as every `--player` does."""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import chess
import click

from bot.names import folded
from bot.settings import Settings
from matches.games.replay.reading import GameFiles, RecordedGame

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


def settings_against(settings: Settings, names: Iterable[str | None]) -> Settings:
    """The settings against a player with all these names: those of the first name that has a table."""
    tables = set(map(folded, settings.opponents))
    return settings.against(next((name for name in names if name and folded(name) in tables), None))


def check_players(players: Iterable[str], names: set[str | None]) -> None:
    """Refuses a player who has none of these names."""
    if missing := [player for player in players if folded(player) not in map(folded, names)]:
        raise click.ClickException(f"no game has a player called {missing[0]!r}; their names include {listed(names)}")


def games_of(paths: Sequence[Path], players: Sequence[str]) -> GameFiles:
    """The games of those players, or all games. An unknown player is refused at once.

    Most of the time of reading a game goes to checking its moves, which is so spared for the games of others.
    """
    files = GameFiles(paths)
    if players:
        by_game = [{name for file in game.files for name in file.names} for game in files.games]
        check_players(players, set().union(*by_game))
        wanted = set(map(folded, players))
        files.games = [
            game
            for game, names in zip(files.games, by_game, strict=True)
            if wanted.intersection(map(folded, names)) or not game.main.course
        ]
    return files


class Seat(NamedTuple):
    """One player of one game."""

    path: Path
    game: RecordedGame
    color: chess.Color

    @property
    def name(self) -> str | None:
        return self.game.white_name if self.color else self.game.black_name

    @property
    def names(self) -> list[str | None]:
        """All of the player's names, starting with the one that its opponent was told."""
        return [self.game.told_names[self.color], self.name, *self.game.aliases[self.color]]

    @property
    def opponent(self) -> "Seat":
        return self._replace(color=not self.color)

    def is_of(self, player: str) -> bool:
        return is_called(player, self.name, self.game.aliases[self.color], self.opponent.name)


def each_seat(games: Iterable[tuple[Path, RecordedGame]], players: Sequence[str]) -> Iterator[Seat]:
    """Yields the seats of the named players, or all seats. A name that no game has is refused at the end."""
    names: set[str | None] = set()
    for path, game in games:
        for seat in (Seat(path, game, color) for color in chess.COLORS):
            names.update([seat.name, *game.aliases[seat.color]])
            if not players or any(map(seat.is_of, players)):
                yield seat
    check_players(players, names)


def has_moved(seat: Seat) -> bool:
    return any(ply.move and ply.board.turn == seat.color for ply in seat.game.plies)


def seats_of(files: GameFiles, players: Sequence[str]) -> list[Seat]:
    return list(filter(has_moved, each_seat(files, players)))
