"""The one reader of recorded games: it gives each game under some paths once, and says what it left out.

A game is a reconchess GameHistory in UTF-8, of at most 32 MB unpacked, 20,000 plies, 3 million JSON values and 200
levels of nesting. These forms are read too:
- a decision record, or the HTTP API's `{"game_history": ...}`;
- games of 2019, which have no names or result, and whose FENs omit en passant squares;
- a game that ends between a sense and its move, or that crashed and has no result or no turns.

A request that an old server refused and today's rules allow is replayed as recorded, so its side loses the true board
for a while.
"""

from collections.abc import Iterator, Sequence
from os.path import isfile
from pathlib import Path
from typing import Any, NamedTuple

import chess
import click
from tqdm import tqdm

from bot.names import folded
from bot.records import GameRecord
from matches.games.replay.copies import games_among
from matches.games.replay.fingerprints import Fingerprint, fingerprint
from matches.games.replay.names import check_players
from matches.games.replay.parsing import GameFileError, NoGameError, OneSidedGame, RecordedGame, parse, read_file
from matches.games.replay.sources import Finder, GameFile
from matches.support.progress import progress, say
from matches.support.text import counted, printable

NO_HISTORY = "the bot was not told the game's end, so it has no history; `review` opens it"


def read_game(path: Path) -> RecordedGame | OneSidedGame:
    """The game in a file, or the only one in a folder or archive."""
    files = [each for each in Finder().games([path]) if not each.may_be_other]
    if len(files) != 1:
        example = f"; name one, such as {files[0].path}" if files else ""
        raise GameFileError(path, f"holds {len(files)} games{example}")
    return read_file(files[0])


class StoredGame(NamedTuple):
    """One game, and its files. It is read only when its turn comes, so that few are in memory."""

    main: Fingerprint  # the file by which it is read and called
    files: Sequence[Fingerprint]
    records: Sequence[Fingerprint]  # those of the files whose decisions are used

    @property
    def source(self) -> GameFile:
        return self.main.source

    @property
    def names(self) -> set[str | None]:
        return {name for file in self.files for name in file.names}

    def may_be_of(self, players: Sequence[str]) -> bool:
        """A record without a history has no names, so it may be anyone's."""
        return not self.main.course or not set(map(folded, players)).isdisjoint(map(folded, self.names))

    def recorded_by(self, color: chess.Color) -> Fingerprint | None:
        return next((each for each in self.records if each.recording and each.recording.color == color), None)

    def record_of(self, color: chess.Color) -> GameRecord | None:
        if not (file := self.recorded_by(color)):
            return None
        parsed = parse(file.source)
        return parsed.record if isinstance(parsed, OneSidedGame) else parsed[1]

    def told_name(self, color: chess.Color) -> str | None:
        return next(filter(None, (each.told_name(color) for each in (self.main, *self.records))), None)

    def aliases(self, color: chess.Color) -> tuple[str, ...]:
        return tuple(name for each in self.files if (name := each.names[color]) and name != self.main.names[color])

    def read(self) -> RecordedGame | OneSidedGame:
        if isinstance(game := read_file(self.source), OneSidedGame):
            return game
        by_color = (chess.BLACK, chess.WHITE)
        return game._replace(
            aliases=tuple(map(self.aliases, by_color)), told_names=tuple(map(self.told_name, by_color))
        )


def _stored_games(prints: Sequence[Fingerprint], named: set[Path], beside: set[Path]) -> Iterator[StoredGame]:
    """The games that have a `named` file. The decision record of a match's game is used only if it is `beside`."""
    asked_for = {each.recording for each in prints if each.source.path in beside}
    for files in games_among(prints):
        if main := next((each for each in files if each.source.path in named), None):
            records = [each for each in files if each is main or not main.place or each.recording in asked_for]
            yield StoredGame(main, files, [each for each in records if each.recording])


class GameFiles:
    """Iterates over the games under `paths`, showing progress. Files under `records` only add to those games.

    Whatever is left out is named on stderr, and counted in `left_out`. With `players`, the games of others are passed
    over in silence, since checking a game's moves takes most of the time. An unknown player is refused at once.
    """

    def __init__(self, paths: Sequence[Path], records: Sequence[Path] = (), players: Sequence[str] = ()) -> None:
        finder, self.players = Finder(), players
        self.unreadable = self._without_history = 0
        self._files, beside = finder.games(paths), finder.games(records)
        self._skipped = len(finder.skipped)
        for path, reason in finder.skipped.items():
            say(printable(f"{path}: skipped, since {reason}"))
        for given, found in ((paths, self._files), (records, beside)):
            if given and not found:
                raise click.ClickException(printable(f"no .json files of games in {', '.join(map(str, given))}"))
        named = {each.path for each in self._files}
        self._files += [each for each in beside if each.path not in named]
        prints = list(self._fingerprints())
        self.games = list(_stored_games(prints, named, {each.path for each in beside}))
        kept = {game.source.path for game in self.games}
        copies = [each.source.path for each in prints if each.source.path in named and each.source.path not in kept]
        self._copies = len(copies)
        if copies:
            number = "1 copy was" if len(copies) == 1 else f"{len(copies)} copies were"
            say(printable(f"{number} dropped, such as {copies[0]}, leaving {counted(len(kept), 'game')}"))
        if players:
            check_players(players, {name for game in self.games for name in game.names})
            self.games = [game for game in self.games if game.may_be_of(players)]

    def _fingerprints(self) -> Iterator[Fingerprint]:
        for source in progress(self._files, "Comparing", unit=" files", leave=False, delay=1):
            try:
                yield fingerprint(source)
            except GameFileError as error:
                if not (source.may_be_other and isinstance(error, NoGameError)):
                    self.refuse(error)

    @property
    def left_out(self) -> dict[str, int]:
        """Counts of files, for a command's JSON. They are complete once the games have been read."""
        return {
            "unreadable": self.unreadable,
            "copies": self._copies,
            "without_history": self._without_history,
            "skipped": self._skipped,
        }

    def refuse(self, error: GameFileError) -> None:
        self.unreadable += 1
        say(str(error))

    def spare(self, out: Path) -> None:
        """Refuses an output that is one of the files, or their archive."""
        if out.is_file():
            sources = {source for file in self._files for source in (file.path, *file.path.parents)}
            if any(isfile(source) and out.samefile(source) for source in sources):  # noqa: PTH113
                raise click.BadParameter("it would replace a game", param_hint="--out")

    def names_of(self, player: str) -> list[str]:
        """The player's name, and then the names by which its opponents knew it."""
        seats = ((game, color) for game in self.games for color in chess.COLORS)
        told = (game.told_name(color) for game, color in seats if folded(game.main.names[color]) == folded(player))
        return [player, *sorted(set(filter(None, told)))]

    def of_any_kind(self, bar: "tqdm[Any] | None" = None) -> Iterator[tuple[StoredGame, RecordedGame | OneSidedGame]]:
        """Reads every game, including records without a history. Each is counted on `bar`, or on a bar of its own."""
        for game in progress(self.games, unit=" games", delay=1) if bar is None else self.games:
            if bar is not None:
                bar.update()
            try:
                yield game, game.read()
            except GameFileError as error:
                self.refuse(error)

    def __iter__(self) -> Iterator[tuple[Path, RecordedGame]]:
        return self.counted_on(None)

    def counted_on(self, bar: "tqdm[Any] | None") -> Iterator[tuple[Path, RecordedGame]]:
        for stored, game in self.of_any_kind(bar):
            if isinstance(game, RecordedGame):
                yield stored.source.path, game
            else:
                self._without_history += 1
                say(printable(f"{stored.source.path}: left out, since {NO_HISTORY}"))
