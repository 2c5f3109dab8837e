"""Fills a folder of rivals from recorded games, as if the bot had played against each player in turn."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import click

from bot.rivals import RivalError, RivalFile
from bot.settings import Settings
from matches.games.replay.players import Seat, settings_against


def seed_rivals(seats: Iterable[Seat], folder: Path, settings: Settings) -> dict[str, int]:
    """Returns the new games of each name. It holds one game at a time, and passes over those that a file has had."""
    learned: Counter[str] = Counter()
    for seat in seats:
        if name := next(filter(None, seat.names), None):
            try:
                file = RivalFile(folder, name, settings_against(settings, seat.names))
                learned[name] += file.learn(seat.game.played, seat.color)
            except RivalError as error:
                raise click.ClickException(str(error)) from None
    return dict(learned)
