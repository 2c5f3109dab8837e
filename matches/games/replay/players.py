"""The seats of named players in recorded games, and the settings against them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import chess
import click
from tqdm import tqdm

from bot.names import folded
from bot.settings import Settings
from matches.games.replay.names import is_called
from matches.games.replay.reading import GameFiles, RecordedGame


def settings_against(settings: Settings, names: Iterable[str | None]) -> Settings:
    """The settings against a player with all these names: those of the first name that has a table."""
    tables = set(map(folded, settings.opponents))
    return settings.against(next((name for name in names if name and folded(name) in tables), None))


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


def each_seat(files: GameFiles, bar: "tqdm[Any] | None" = None) -> Iterator[Seat]:
    """Yields the seats of the files' players, or all seats. A player who has none is refused at the end."""
    unseated = list(files.players)
    for path, game in files.counted_on(bar):
        for seat in (Seat(path, game, color) for color in chess.COLORS):
            unseated = [player for player in unseated if not seat.is_of(player)]
            if not files.players or any(map(seat.is_of, files.players)):
                yield seat
    if unseated:
        raise click.ClickException(f"no game of {unseated[0]!r} could be read")


def has_moved(seat: Seat) -> bool:
    return any(ply.move and ply.board.turn == seat.color for ply in seat.game.plies)
