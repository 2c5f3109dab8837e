"""The folder `rivals_dir`: a file for each opponent's name, which any number of processes may read and update.

A file is an `.npz` archive with `version`, `games` (a fingerprint of each) and the arrays of a Rival. Version 1 had
weights for two plans, which are added up.

It is named rival-NAME-DIGEST.npz. An update holds a lock, and replaces the file in one step. A damaged file costs a
warning, and is renamed at the next update. `tune`, `book`, `analyse` and `review` leave the folder alone.
"""

import contextlib
import hashlib
import logging
import re
import uuid
from pathlib import Path
from typing import NamedTuple

import chess
import filelock
import numpy as np
from reconchess import GameHistory
from threadpoolctl import threadpool_limits

from bot.names import folded
from bot.parts import make_evaluator
from bot.settings import Settings
from opponent_models.catalogue import fit_named, is_fitted
from opponent_models.fitting.rival import Rival, after_game, stranger
from opponent_models.fitting.watching import Played, watch
from opponent_models.model_file import Fit
from opponent_models.stored_weights import StoredWeights
from tree_builder.files import read_arrays, replacing

logger = logging.getLogger(__name__)

RIVAL_VERSION = 2
LONGEST_WAIT = 10  # seconds, for another process's update
NAME_LENGTH = 40


class RivalError(ValueError):
    """A rival's file cannot be used."""


class DamagedError(RivalError):
    """A rival's file that no version of Barreleye could read, so that learning may start again."""


class Memory(NamedTuple):
    rival: Rival
    games: np.ndarray  # uint64: a fingerprint of each game that it has learned from


def _played(history: GameHistory) -> Played:
    turns = [turn for turn in history.turns() if history.has_move(turn)]
    start = history.truth_board_before_move(turns[0]) if turns else chess.Board()
    senses = [history.sense(turn) if history.has_sense(turn) else None for turn in turns]
    return Played(start, [history.taken_move(turn) for turn in turns], senses)


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


class RivalFile:
    """The file of one opponent's name. It holds a shift from the settings' fit, so a simple model learns nothing."""

    def __init__(self, folder: Path, name: str, settings: Settings) -> None:
        readable = re.sub(r"[^a-z0-9]+", "_", folded(name))[:NAME_LENGTH]
        self.path, self._settings = folder / f"rival-{readable}-{_digest(folded(name))[:8].hex()}.npz", settings
        self._fit = fit_named(settings.opponent_model) if is_fitted(settings.opponent_model) else None

    def read(self) -> Memory:
        """An opponent without a file is a stranger. Raises RivalError."""
        if not self.path.exists():
            return Memory(stranger(), np.zeros(0, np.uint64))
        arrays = read_arrays(self.path, RIVAL_VERSION, "Barreleye", RivalError, damaged=DamagedError)
        damaged = DamagedError(f"{self.path} is damaged, or was not made by Barreleye")
        stored, games = StoredWeights(arrays, damaged, int(arrays["version"]) == 1), arrays.get("games", np.empty(0))
        if games.dtype != np.uint64 or games.ndim != 1:
            raise damaged
        return Memory(Rival(*(stored.read(name, blank.shape) for name, blank in stranger()._asdict().items())), games)

    def fit(self) -> Fit | None:
        """The model to play with; None for the settings' own. A file that cannot be used costs a warning."""
        try:
            return self.read().rival.shifted(self._fit) if self._fit else None
        except (RivalError, OSError) as error:
            logger.warning("%s; playing without it", error)
            return None

    def learn_from(self, history: GameHistory, color: chess.Color) -> None:
        """As `learn`, but a file that cannot be updated costs a warning."""
        try:
            self.learn(_played(history), color)
        except (RivalError, OSError) as error:
            logger.warning("Nothing was learned from this game: %s", error)

    def learn(self, game: Played, color: chess.Color) -> bool:
        """Updates the file from a game that the rival played as `color`. Raises RivalError or OSError.

        Returns False if the file has had that game, or if the rival made no move in it.
        """
        [fingerprint] = np.frombuffer(_digest(repr((game.start.epd(), game.moves, game.senses, color)))[:8], np.uint64)
        if not self._fit:
            return False
        with contextlib.suppress(DamagedError):  # which is dealt with under the lock
            if fingerprint in self.read().games:
                return False
        if not (turns := watch(game, [color], self._fit, make_evaluator(self._settings))[color]):
            return False
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(self.path.with_suffix(".lock"), timeout=LONGEST_WAIT):
            try:
                rival, games = self.read()
            except DamagedError as error:
                kept = self.path.replace(self.path.with_suffix(f".damaged-{uuid.uuid4().hex[:8]}"))
                logger.warning("%s; it is kept as %s, and learning starts again", error, kept.name)
                rival, games = self.read()
            if fingerprint in games:
                return False
            with threadpool_limits(1):  # Further threads would only spin, on the cores of other games.
                learned = after_game(rival, self._fit, turns)
            with replacing(self.path) as file:
                np.savez_compressed(
                    file, version=RIVAL_VERSION, games=np.append(games, fingerprint), **learned._asdict()
                )
        return True
