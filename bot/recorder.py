"""The file of a decision record.

A finished record is a reconchess game history with one more key, `barreleye`, so `rc-replay` opens it too. Until
then the file holds that key alone. It is whole JSON throughout, and only its end is ever written again:

    {"barreleye":{"version":3,…,"turns":[TURN,TURN,    LATEST TURN]}}
    └─ settled: written once ─────────────────────┘    └─ the tail ─┘
"""

import contextlib
import json
import logging
import os
import re
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import chess
from reconchess import GameHistory, GameHistoryEncoder

from bot.records import RECORD_KEY, GameRecord, TurnRecord
from bot.settings import Settings
from tree_builder.files import replacing
from tree_builder.version import VERSION

logger = logging.getLogger(__name__)


def _overwrite_from(path: Path, offset: int, content: bytes) -> None:
    """Takes the room first, as spaces, so that a full disk leaves the JSON as it was."""
    with path.open("r+b") as file:
        room = file.seek(0, os.SEEK_END) - offset
        file.write(b" " * (len(content) - room))
        file.flush()
        file.seek(offset)
        file.write(content.ljust(room))


class Recorder:
    """Keeps one game's record in a file of its own. A file that cannot be written costs a warning."""

    def __init__(self, folder: Path, settings: Settings, color: chess.Color, board: chess.Board, opponent: str) -> None:
        color_name: Literal["white", "black"] = "white" if color else "black"
        self.record = GameRecord(
            release=VERSION,
            color=color_name,
            opponent=opponent.encode(errors="replace").decode(),
            settings=settings.model_dump(mode="json"),
            start=board.fen(en_passant="fen"),
        )
        safe_name = re.sub(r"[^A-Za-z0-9_]+", "_", opponent)[:40]
        self.path = folder / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{color_name}-{safe_name}-{uuid.uuid4().hex[:8]}.json"
        head = self.record.model_dump_json(exclude={"turns"}).removesuffix("}")
        self._settled = bytearray(f'{{"{RECORD_KEY}":{head},"turns":['.encode())
        self._stored = 0  # how much of that is in the file
        self._warned = False

    def add(self, turn: TurnRecord) -> None:
        """The turn before it can change no more."""
        if self.record.turns:
            self._settled += self._latest_turn() + b","
        self.record.turns.append(turn)
        self.update()

    def update(self) -> None:
        """Saves the latest turn as it now is."""
        tail = self._latest_turn() + b"]}}"
        with self._forgiving():
            if self._stored and self.path.exists():
                _overwrite_from(self.path, self._stored, bytes(self._settled[self._stored :]) + tail)
            else:
                self._replace(bytes(self._settled) + tail)
            self._stored = len(self._settled)

    def finish(self, history: GameHistory | None) -> None:
        document = {} if history is None else GameHistoryEncoder().default(history)
        document[RECORD_KEY] = json.loads(self.record.model_dump_json())
        with self._forgiving():
            self._replace(json.dumps(document, cls=GameHistoryEncoder).encode())

    def _latest_turn(self) -> bytes:
        return self.record.turns[-1].model_dump_json().encode() if self.record.turns else b""

    def _replace(self, content: bytes) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path) as file:
            file.write(content)

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not self._warned:
                logger.warning("Cannot write the decision record %s: %s", self.path, error)
            self._warned = True
