"""Makes a game of one file: a reconchess history, a decision record of Barreleye's, or both."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import chess
import pydantic_core
from pydantic import ValidationError

from bot.records import RECORD_KEY, RECORD_VERSION, GameRecord
from matches.games.replay.one_side import Side, recorded_side
from matches.games.replay.plies import Ply, check_length, checked_plies, count_plies
from matches.games.replay.schema import History
from matches.games.replay.sources import GameFile
from matches.support.text import printable
from opponent_models.fitting.watching import Played

ADJUDICATED = "ADJUDICATED"
LONGEST_CAUSE = 300
LARGEST_TURN_KB = 128  # of a decision record; a usual one has 4


class GameFileError(ValueError):
    """A file that holds no readable game."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(printable(f"{path}: {cause[:LONGEST_CAUSE]}"))


class NoGameError(GameFileError):
    """A file of sound JSON that does not look like a game at all."""


class RecordedGame(NamedTuple):
    white_name: str | None
    black_name: str | None
    winner: chess.Color | None
    win_reason: str | None  # the name of a reconchess WinReason, or ADJUDICATED
    plies: list[Ply]
    record: GameRecord | None  # Barreleye's decisions, if the file is a decision record
    # These two are indexed by colour, so Black's come first.
    aliases: tuple[tuple[str, ...], ...] = ((), ())  # the player's names in other files of the game
    told_names: tuple[str | None, ...] = (None, None)  # what its opponent was told that it is called, if that is known

    @property
    def played(self) -> Played:
        plies = [(ply.move.taken, ply.sense) for ply in self.plies if ply.move]
        start = self.plies[0].board if self.plies else chess.Board()
        return Played(start, [move for move, _ in plies], [sense for _, sense in plies])


class OneSidedGame(NamedTuple):
    """The decision record of a game whose end the bot was not told, and which so has no history."""

    record: GameRecord
    side: Side | None  # None in version 1


@contextlib.contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        raise GameFileError(path, f"not a game history: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except GameFileError:
        raise
    except ValueError as error:
        raise GameFileError(path, str(error)) from None


def _record(stored: Any) -> GameRecord:
    if not isinstance(stored, dict):
        raise ValueError("its decision record is not a JSON object")
    if stored.get("version") not in range(1, RECORD_VERSION + 1):
        raise ValueError(
            f"its decision record has version {stored.get('version')}; this Barreleye reads up to {RECORD_VERSION}"
        )
    # Before the validation, which would describe every fault of a vast turn.
    if isinstance(turns := stored.get("turns"), list):
        check_length(2 * len(turns) - (stored.get("color") == "white"))
        if any(len(pydantic_core.to_json(turn)) > LARGEST_TURN_KB * 2**10 for turn in turns):
            raise ValueError(f"a turn of its decision record is larger than the limit of {LARGEST_TURN_KB} KB")
    return GameRecord.model_validate(stored)


def parse(source: GameFile) -> tuple[History, GameRecord | None] | OneSidedGame:
    """Checks the form of a history and not yet its moves, which take much longer."""
    with _blaming(source.path):
        document = source.file.document()
        if isinstance(document, dict):
            document = document.get("game_history", document)
        if not isinstance(document, dict):
            raise NoGameError(source.path, "not a game history: expected a JSON object")
        record = None if document.get(RECORD_KEY) is None else _record(document[RECORD_KEY])
        if record and document.keys() == {RECORD_KEY}:
            return OneSidedGame(record, recorded_side(record))
        if not record and "senses" not in document:
            raise NoGameError(source.path, "not a game history: senses: Field required")
        history = History.model_validate(document)
        count_plies(history)
        return history, record


def read_file(source: GameFile) -> RecordedGame | OneSidedGame:
    if isinstance(parsed := parse(source), OneSidedGame):
        return parsed
    history, record = parsed
    with _blaming(source.path):
        plies = checked_plies(history)
    # The history of an adjudicated game says that the loser resigned.
    result = source.place.result() if source.place and history.win_reason == "RESIGN" else None
    reason = ADJUDICATED if result and result.reason == "adjudicated" else history.win_reason
    return RecordedGame(history.white_name, history.black_name, history.winner_color, reason, plies, record)
