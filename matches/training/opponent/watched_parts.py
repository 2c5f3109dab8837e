"""Watched games on disk, in parts of a few games each, so that a fit holds little in memory and can resume."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import chess
import numpy as np

from bot.parts import playing_valuation
from bot.settings import Settings
from matches.arena.workers.executor import Executor
from matches.arena.workers.jobs import Job
from matches.support.identity import PLAYING_PACKAGES, code_digest, digest
from matches.training.opponent.move_model import Examples
from opponent_models.fitting.watching import (
    PLIES_PER_GAME,
    Played,
    Sensing,
    Turn,
    Watched,
    moves_between,
    watch,
    watch_unsolved,
)
from opponent_models.model_file import shipped_fit
from opponent_models.style import Moves
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.tuning import SearchTuning
from tree_builder.files import read_arrays, replacing

PART_VERSION, GAMES_PER_PART = 1, 4
NO_SENSE = -1


class Game(NamedTuple):
    played: Played
    colors: list[chess.Color]  # to be watched
    lot: float

    @property
    def turns(self) -> int:
        """Of the watched players, to within one."""
        return len(self.colors) * min(len(self.played.moves), PLIES_PER_GAME) // 2


class Batch(NamedTuple):
    """The games of one part."""

    games: list[Game]
    is_held_out: bool
    is_solved: bool = True  # whether `watch` is used, or the much quicker `watch_unsolved`


class Part(NamedTuple):
    path: Path
    is_held_out: bool
    is_solved: bool


class Order(NamedTuple):
    batch: Batch
    network: np.ndarray
    value_scale: float
    tuning: SearchTuning


def _watched_arrays(order: Order) -> dict[str, Any]:
    """The arrays of a part. `lots` and `lengths` are by player, and the others by turn, move or sense."""
    evaluator = Evaluator(order.network, order.value_scale, tuning=order.tuning)
    watching = watch if order.batch.is_solved else watch_unsolved
    players = [
        (game.lot, turns)
        for game in order.batch.games
        for turns in watching(game.played, game.colors, shipped_fit(), evaluator).values()
    ]
    turns = [turn for _, own in players for turn in own]
    sensings = [turn.sensing for turn in turns if turn.sensing]
    return {
        "lots": [lot for lot, _ in players],
        "lengths": [len(own) for _, own in players],
        "facts": [(turn.ply, turn.taken, turn.to_check, turn.could_win, bool(turn.sensing)) for turn in turns],
        "taken": np.concatenate([np.arange(len(turn.features)) == turn.taken for turn in turns]),
        "counts": [len(turn.features) for turn in turns],
        "features": np.concatenate([turn.features for turn in turns]),
        **{name: np.concatenate([getattr(turn.moves, name) for turn in turns]) for name in Moves._fields[:-1]},
        "sense_features": np.array([each.features for each in sensings], np.float16),
        "losses": np.array([each.losses for each in sensings], np.float32),
        "made": [NO_SENSE if each.made is None else each.made for each in sensings],
    }


def _read(path: Path, *only: str) -> dict[str, np.ndarray]:
    return read_arrays(path, PART_VERSION, "`barreleye fit`", ValueError, only=only or None)


def read_part(path: Path) -> list[tuple[float, Watched]]:
    """Each player's turns, after its game's lot. Raises ValueError."""
    stored, turns = _read(path), []
    made = (None if place == NO_SENSE else place for place in stored["made"].tolist())
    sensings = map(Sensing, stored["sense_features"].astype(np.float32), stored["losses"], made)
    spans = itertools.pairwise([0, *np.cumsum(stored["counts"]).tolist()])
    for (start, end), (ply, taken, to_check, could_win, is_solved) in zip(spans, stored["facts"].tolist(), strict=True):
        moves, sensing = moves_between(stored, start, end), next(sensings) if is_solved else None
        turns.append(Turn(ply, stored["features"][start:end], moves, taken, sensing, bool(to_check), bool(could_win)))
    spans = itertools.pairwise([0, *np.cumsum(stored["lengths"]).tolist()])
    return [(lot, turns[start:end]) for lot, (start, end) in zip(stored["lots"].tolist(), spans, strict=True)]


def read_examples(path: Path, weights: np.ndarray) -> Examples:
    """Only what the prior policy is fitted on, which is much quicker to read. `weights` has one for each player."""
    stored = _read(path, "features", "counts", "taken", "lengths")
    by_move = weights.repeat(stored["lengths"]).repeat(stored["counts"])
    return Examples(stored["features"], stored["counts"], stored["taken"], by_move)


def _is_whole(path: Path) -> bool:
    try:
        return bool(read_part(path))
    except (ValueError, KeyError):
        return False


def watch_batches(batches: Iterable[Batch], folder: Path, settings: Settings, executor: Executor | None) -> list[Part]:
    """Writes a part for each batch. Without an executor, this process does the work.

    A file is named by all that decides its contents, so one that an earlier run left is used only if it is right.
    """
    network, parts = playing_valuation(settings).network, []
    maker = [network.tobytes(), repr((settings.value_scale, settings.tuning, code_digest(PLAYING_PACKAGES))).encode()]

    def jobs() -> Iterator[tuple[Path, Job]]:
        for batch in batches:
            path = folder / f"{digest([*maker, repr(batch).encode()])}.npz"
            parts.append(Part(path, batch.is_held_out, batch.is_solved))
            if not _is_whole(path):
                yield path, Job(_watched_arrays, Order(batch, network, settings.value_scale, settings.tuning))

    def save(results: Iterable[tuple[Path, dict[str, Any]]]) -> None:
        for path, arrays in results:
            folder.mkdir(exist_ok=True)
            with replacing(path) as file:
                np.savez_compressed(file, version=PART_VERSION, **arrays)

    if executor:
        with executor.open() as workers:
            save(workers.run(jobs()))
    else:
        save((path, job.function(job.argument)) for path, job in jobs())
    return parts
