"""Reads the games of a report once, and settles whose side of each is reported."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import chess
import click

from bot.names import folded
from bot.records import GameRecord
from matches.arena.results import Forfeit, GameResult
from matches.games.replay.names import check_players, commonest, is_called, listed
from matches.games.replay.reading import GameFileError, GameFiles, OneSidedGame, RecordedGame, StoredGame
from matches.games.replay.runs import MOST_VALUES, Place
from matches.games.replay.scores import Outcome, outcome_of

OWN_NAME = "Barreleye"  # a record without a history does not say what the bot was called


class Entry(NamedTuple):
    """One side of one game, without its plies."""

    stored: StoredGame
    color: chess.Color
    name: str | None
    opponent: str | None
    outcome: Outcome
    has_history: bool
    is_forfeit: bool  # the game was lost off the board, by either side
    forfeit: Forfeit | None  # the match's account of that

    @property
    def path(self) -> Path:
        return self.stored.source.path

    @property
    def place(self) -> Place | None:
        return self.stored.source.place

    @property
    def is_recorder(self) -> bool:
        """Whether this side's decision record is among the game's files."""
        return self.stored.recorded_by(self.color) is not None

    def game(self) -> RecordedGame | OneSidedGame:
        """Reads the game, with this side's decision record if there is one."""
        try:
            game = self.stored.read()
            if isinstance(game, RecordedGame) and (record := self.stored.record_of(self.color)):
                return game._replace(record=record)
            return game
        except GameFileError as error:
            raise click.ClickException(f"a file changed during the report: {error}") from None


def pairs_of(entries: Iterable[Entry]) -> Iterator[Hashable]:
    """Yields a key that each entry shares with the other game of its pair, or None for a game outside a match."""
    playings: Counter[Hashable] = Counter()
    for place in (entry.place for entry in entries):
        playings[game := place and (place.run.digest, place.number)] += 1
        yield place and (place.run.digest, (place.number - 1) // 2, playings[game])


def presumed_loss(record: GameRecord) -> str | None:
    """How a record without a history was lost. Version 1 does not say, but its last choice may show a timeout."""
    choices = [turn.move or turn.sense for turn in record.turns[-1:]]
    overdrawn = any(each.seconds_left is not None and each.seconds >= each.seconds_left for each in choices)
    return record.presumed_loss or ("timeout" if overdrawn and record.version == 1 else None)


def _forfeit(place: Place | None, files: GameFiles) -> Forfeit | None:
    if place and (file := place.result_file):
        try:
            return GameResult.model_validate(file.document(MOST_VALUES)).forfeit
        except ValueError:
            files.refuse(GameFileError(file.path, "is damaged; the game is counted from its history"))
    return None


def _sides(stored: StoredGame, game: RecordedGame | OneSidedGame, forfeit: Forfeit | None) -> Iterator[Entry]:
    for color in chess.COLORS:
        names: tuple[str | None, ...]
        if isinstance(game, RecordedGame):
            names, outcome = (game.white_name, game.black_name)[:: 1 if color else -1], outcome_of(game, color)
            is_forfeit = bool(forfeit) or game.win_reason in ("RESIGN", "TIMEOUT")
        else:
            is_recorder = game.record.color == chess.COLOR_NAMES[color]
            names, is_forfeit = (
                (None, game.record.opponent)[:: 1 if is_recorder else -1],
                bool(presumed_loss(game.record)),
            )
            outcome = ("losses" if is_recorder else "wins") if is_forfeit else "unfinished"
        yield Entry(stored, color, names[0], names[1], outcome, isinstance(game, RecordedGame), is_forfeit, forfeit)


def read_entries(files: GameFiles) -> list[Entry]:
    """Both sides of every game. The bot of a record without a history is called as in most of the other records."""
    entries = [
        entry
        for stored, game in files.of_any_kind()
        for entry in _sides(stored, game, _forfeit(stored.source.place, files))
    ]
    own = commonest(entry.name for entry in entries if entry.is_recorder) or OWN_NAME
    named = (
        entry if entry.has_history else entry._replace(name=own) if entry.is_recorder else entry._replace(opponent=own)
        for entry in entries
    )
    return sorted(named, key=lambda entry: entry.path)


def _first_sides(entries: Iterable[Entry]) -> dict[Path, str | None]:
    """The name of each run's first side, by the run's folder.

    Of two sides, the earlier has White in the games with odd numbers. That tells even if the description was saved
    again with its keys sorted.
    """
    placed = [(entry.place, entry) for entry in entries if entry.place]
    later = {(place.run.folder, entry.name) for place, entry in placed if entry.color != place.number % 2}
    earlier = {(place.run.folder, entry.name) for place, entry in placed} - later
    sides = {place.run.folder: place.run.sides for place, _ in placed}
    return {run: min(names, key=lambda name: (run, name) not in earlier, default=None) for run, names in sides.items()}


def _ask_for_player(entries: Iterable[Entry]) -> click.ClickException:
    names = listed(entry.name for entry in entries)
    return click.ClickException(f"say whose losses to report with --player; the names include {names}")


def _in_every_game(entries: Sequence[Entry]) -> set[str]:
    in_all = set.intersection(*({folded(entry.name), folded(entry.opponent)} for entry in entries)) - {""}
    if len(in_all) != 1:
        raise _ask_for_player(entries)
    return in_all


def _default_side(entries: Sequence[Entry]) -> list[Entry]:
    """The first side of a match, and elsewhere the side that wrote a decision record.

    In other games it is the side of the same name, or else the one player who is in all of them. Two players who met
    are never one side.
    """
    firsts, chosen, others = _first_sides(entries), [], []
    for entry in entries:
        if entry.place and (first := firsts[entry.place.run.folder]):
            chosen += [entry] * (entry.name == first)
        elif any(map(entry.stored.recorded_by, chess.COLORS)):
            chosen += [entry] * entry.is_recorder
        else:
            others.append(entry)
    names = {folded(entry.name) for entry in chosen} or (_in_every_game(others) if others else set())
    chosen += [entry for entry in others if folded(entry.name) in names]
    if any(folded(entry.opponent) in names - {folded(entry.name)} for entry in chosen):
        raise _ask_for_player(chosen)
    return sorted(chosen, key=lambda entry: entry.path)


def entries_of(entries: Sequence[Entry], player: str | None) -> list[Entry]:
    if player is None:
        return _default_side(entries)
    check_players([player], {name for entry in entries for name in (entry.name, *entry.stored.aliases(entry.color))})
    return [
        entry for entry in entries if is_called(player, entry.name, entry.stored.aliases(entry.color), entry.opponent)
    ]
