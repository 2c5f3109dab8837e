"""A fingerprint is the little that is kept of a file to tell which files are one game, however each was saved."""

import hashlib
import re
import zlib
from collections.abc import Hashable, Iterable
from enum import IntEnum
from typing import NamedTuple

import chess

from bot.names import folded
from bot.records import GameRecord
from matches.games.replay.parsing import OneSidedGame, parse
from matches.games.replay.runs import StoredSide
from matches.games.replay.schema import History
from matches.games.replay.sources import GameFile

STEP_BYTES = 4
# The names that `match` and rc-bot-match give to histories, and the bot to its records.
HISTORY_NAME = re.compile(r"\d{5,}|.*-\d{4}(_\d\d){2}-\d\d(_\d\d){2}")
RECORD_NAME = re.compile(r"\d{8}-\d{6}-(white|black)-\w*-[0-9a-f]{8}")


class Kind(IntEnum):
    """The kinds of file. Those that identify their game most surely come first."""

    WITH_RESULT = 0  # a run's game
    WITHOUT_RESULT = 1
    WHITES_RECORD = 2
    BLACKS_RECORD = 3
    PLAIN = 4
    ONE_SIDED = 5


class Recording(NamedTuple):
    """What tells one decision record from another."""

    color: chess.Color
    opponent: str
    timings: bytes  # a step for each choice


class Fingerprint(NamedTuple):
    source: GameFile
    kind: Kind
    course: bytes  # a digest of the starting board, the senses, the moves and the ending; empty without a history
    # These two are indexed by colour.
    names: tuple[str | None, ...]
    turn_hashes: tuple[bytes | None, ...]  # a step for each turn that the side finished; None if those are not known
    recording: Recording | None
    mark: Hashable  # what else tells it from a game that went the same way

    @property
    def players(self) -> tuple[str, ...]:
        return tuple(map(folded, self.names))

    @property
    def place(self) -> tuple[bytes, int] | None:
        place = self.source.place
        return (place.run.digest, place.number) if place else None

    def side_in_run(self, color: chess.Color) -> StoredSide | None:
        return self.source.place.run.sides.get(self.names[color] or "") if self.source.place else None

    def told_name(self, color: chess.Color) -> str | None:
        """What that player's opponent was told that it is called, if this file or its run says."""
        if self.recording and self.recording.color != color:
            return self.recording.opponent
        return side.told_name if (side := self.side_in_run(color)) else None

    def every_name(self, color: chess.Color) -> set[str]:
        return {folded(self.names[color]), folded(self.told_name(color))} - {""}

    @property
    def has_given_name(self) -> bool:
        """Whether the file still has a name of the form that its writer gives. A copy in the same folder cannot."""
        return bool((RECORD_NAME if self.recording else HISTORY_NAME).fullmatch(self.source.path.stem))


def _steps(items: Iterable[object]) -> bytes:
    """Hashes each item to a few bytes, so that the result for a game's beginning is a prefix of the whole game's."""
    return b"".join(zlib.crc32(repr(item).encode()).to_bytes(STEP_BYTES) for item in items)


def _recording(record: GameRecord) -> Recording:
    choices = (choice for turn in record.turns for choice in (turn.sense, turn.move) if choice)
    timings = _steps((choice.seconds, choice.seconds_left) for choice in choices)
    return Recording(record.color == "white", record.opponent, timings)


def _course(history: History) -> bytes:
    fens = history.fens_before_move
    boards = [fen.partition(" ")[0] for fen in (*fens.white, *fens.black)]
    lists = history.senses, history.sense_results, history.requested_moves, history.taken_moves, history.capture_squares
    facts = fens.white[:1], boards, [(each.white, each.black) for each in lists]
    return hashlib.sha256(repr((facts, history.winner_color, history.win_reason)).encode()).digest()


def _of_one_side(source: GameFile, game: OneSidedGame) -> Fingerprint:
    recording, turns = _recording(game.record), game.side.turns if game.side else []
    hashes = _steps((turn.sense, turn.move.taken) for turn in turns if turn.move) if game.side else None
    turn_hashes = (None, hashes) if recording.color else (hashes, None)
    return Fingerprint(source, Kind.ONE_SIDED, b"", (None, None), turn_hashes, recording, (recording, hashes))


def fingerprint(source: GameFile) -> Fingerprint:
    """Reads a file for its fingerprint. Raises GameFileError if it holds no game."""
    if isinstance(parsed := parse(source), OneSidedGame):
        return _of_one_side(source, parsed)
    history, record = parsed
    recording = _recording(record) if record else None
    mark: Hashable = None
    if recording:
        kind, mark = Kind.WHITES_RECORD if recording.color else Kind.BLACKS_RECORD, recording
    elif source.place and (result := source.place.result()):
        kind, mark = Kind.WITH_RESULT, (result.white.seconds, result.black.seconds)
    else:
        kind = Kind.WITHOUT_RESULT if source.place else Kind.PLAIN
    turns = (zip(history.senses.of(color), history.taken_moves.of(color), strict=False) for color in (False, True))
    names = history.black_name, history.white_name
    return Fingerprint(source, kind, _course(history), names, tuple(map(_steps, turns)), recording, mark)
