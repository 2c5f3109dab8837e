"""Reads the games of a report once, and settles whose side of each is reported."""

import contextlib
import hashlib
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import chess
import click
import pydantic_core

from bot.records import GameRecord
from matches.arena.results import Forfeit, GameResult
from matches.replay.players import check_players, folded, listed
from matches.replay.reading import GameFileError, GameFiles, OneSidedGame, RecordedGame, read_file
from matches.replay.scores import Outcome, outcome_of
from matches.replay.sources import GameFile

OWN_NAME = "Barreleye"  # a record without a history does not say what the bot was called


class Entry(NamedTuple):
    """One side of one game, without its plies."""

    file: GameFile
    color: chess.Color
    name: str | None
    opponent: str | None
    outcome: Outcome
    is_recorder: bool  # the file is this side's decision record
    has_history: bool
    is_forfeit: bool  # the game was lost off the board, by either side
    forfeit: Forfeit | None  # the match's account of that
    course: bytes  # the same for two files of one game

    @property
    def pair(self) -> Hashable:
        """Games 1 and 2 of a match share their seeds, as do 3 and 4. None outside a match."""
        description, number = self.file.description, self.file.path.stem
        return (description.path, (int(number) - 1) // 2) if description and number.isdecimal() else None

    def game(self) -> RecordedGame | OneSidedGame:
        """It is read again when its turn comes, so that few are in memory."""
        try:
            return read_file(self.file)
        except GameFileError as error:
            raise click.ClickException(f"a file changed during the report: {error}") from None


def presumed_loss(record: GameRecord) -> str | None:
    """Of a record without a history. Version 1 says nothing, but its last choice may have outlasted the clock."""
    choices = [turn.move or turn.sense for turn in record.turns[-1:]]
    overdrawn = any(each.seconds_left is not None and each.seconds >= each.seconds_left for each in choices)
    return record.presumed_loss or ("timeout" if overdrawn and record.version == 1 else None)


def course_of(game: RecordedGame) -> bytes:
    turns = [(ply.sense, ply.move and str(ply.move.requested)) for ply in game.plies]
    return hashlib.sha256(repr(turns).encode()).digest()


def _forfeit(file: GameFile, files: GameFiles) -> Forfeit | None:
    if file.description and file.result:
        try:
            return GameResult.model_validate_json(file.result.text()).forfeit
        except ValueError:
            files.refuse(GameFileError(f"{file.result.path}: is damaged; the game is counted from its history"))
    return None


def _sides(file: GameFile, game: RecordedGame | OneSidedGame, forfeit: Forfeit | None) -> Iterator[Entry]:
    for color in chess.COLORS:
        is_recorder = bool(game.record and game.record.color == chess.COLOR_NAMES[color])
        names: tuple[str | None, ...]
        if isinstance(game, RecordedGame):
            names = (game.white_name, game.black_name)[:: 1 if color else -1]
            outcome, course = outcome_of(game, color), course_of(game)
            is_forfeit = bool(forfeit) or game.win_reason in ("RESIGN", "TIMEOUT")
        else:
            names = (None, game.record.opponent)[:: 1 if is_recorder else -1]
            is_forfeit, course = bool(presumed_loss(game.record)), b""
            outcome = ("losses" if is_recorder else "wins") if is_forfeit else "unfinished"
        has_history = isinstance(game, RecordedGame)
        yield Entry(file, color, names[0], names[1], outcome, is_recorder, has_history, is_forfeit, forfeit, course)


def read_entries(files: GameFiles) -> list[Entry]:
    """Both sides of every game. The bot of a record without a history is called as in most of the other records."""
    entries = [entry for file, game in files.of_any_kind() for entry in _sides(file, game, _forfeit(file, files))]
    known = [entry.name for entry in entries if entry.is_recorder and entry.name]
    own = max(sorted(set(known)), key=known.count, default=OWN_NAME)
    return [
        entry if entry.has_history else entry._replace(name=own) if entry.is_recorder else entry._replace(opponent=own)
        for entry in entries
    ]


def _first_side(description: GameFile) -> str | None:
    """None if it does not say. Every format so far lists the sides in order."""
    with contextlib.suppress(ValueError, KeyError, TypeError, AttributeError):
        document = pydantic_core.from_json(description.text())
        return next(iter(document.get("rehearsal", document)["sides"].keys()), None)
    return None


def _in_every_game(entries: Sequence[Entry]) -> set[str]:
    in_all = set.intersection(*({folded(entry.name), folded(entry.opponent)} for entry in entries)) - {""}
    if len(in_all) != 1:
        names = listed(entry.name for entry in entries)
        raise click.ClickException(f"say whose losses to report with --player; the names include {names}")
    return in_all


def entries_of(entries: Sequence[Entry], player: str | None) -> list[Entry]:
    """The player's. Without one: the first side of a match, and the side that wrote a decision record.

    In other games it is the side of the same name, or else the one player who is in all of them.
    """
    if player is not None:
        check_players([player], {entry.name for entry in entries})
        return [entry for entry in entries if folded(entry.name) == folded(player)]
    descriptions = {each.path: each for entry in entries if (each := entry.file.description)}
    firsts: dict[Path | None, str | None] = {path: _first_side(each) for path, each in descriptions.items()}
    records = {entry.file.path for entry in entries if entry.is_recorder}
    chosen, others = [], []
    for entry in entries:
        if first := firsts.get(entry.file.description.path if entry.file.description else None):
            chosen += [entry] * (entry.name == first)
        elif entry.file.path in records:
            chosen += [entry] * entry.is_recorder
        else:
            others.append(entry)
    if others:
        names = {folded(entry.name) for entry in chosen} or _in_every_game(others)
        chosen += [entry for entry in others if folded(entry.name) in names]
    return sorted(chosen, key=lambda entry: entry.file.path)
