"""Watched games on disk, a few to a file, so that a fit holds little in memory and can resume."""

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
from opponent_models.fitting.watching import Played, Sensing, Turn, Watched, watch
from opponent_models.model_file import shipped_fit
from opponent_models.planning.sense_traits import SENSE_TRAITS, SENSES
from opponent_models.style import LEVELS, Moves
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.tuning import SearchTuning
from tree_builder.files import read_arrays, replacing

PART_VERSION, GAMES_PER_PART = 1, 4
NO_SENSE, NOT_SOLVED = -1, -2
_UNSOLVED = Sensing(np.zeros((SENSES, SENSE_TRAITS), np.float32), np.zeros((LEVELS, SENSES)), NOT_SOLVED)


class Game(NamedTuple):
    played: Played
    colors: list[chess.Color]  # to be watched
    lot: float


class Order(NamedTuple):
    games: list[Game]
    network: np.ndarray
    value_scale: float
    tuning: SearchTuning


def _watched_arrays(order: Order) -> dict[str, Any]:
    """By player, `lots` and `lengths`. The others are by turn, or by move."""
    evaluator = Evaluator(order.network, order.value_scale, tuning=order.tuning)
    players = [
        (game.lot, turns)
        for game in order.games
        for turns in watch(game.played, game.colors, shipped_fit(), evaluator).values()
    ]
    turns = [turn for _, own in players for turn in own]
    sensings = [turn.sensing or _UNSOLVED for turn in turns]
    return {
        "lots": [lot for lot, _ in players],
        "lengths": [len(own) for _, own in players],
        "facts": [(turn.ply, turn.taken, turn.to_check, turn.could_win) for turn in turns],
        "counts": [len(turn.traits) for turn in turns],
        "traits": np.concatenate([turn.traits for turn in turns]),
        **{name: np.concatenate([getattr(turn.moves, name) for turn in turns]) for name in Moves._fields[:-1]},
        "sense_traits": np.array([each.traits for each in sensings], np.float16),
        "losses": np.array([each.losses for each in sensings], np.float32),
        "made": [NO_SENSE if each.made is None else each.made for each in sensings],
    }


def read_part(path: Path) -> list[tuple[float, Watched]]:
    """Each player, after its game's lot. Raises ValueError."""
    stored, turns = read_arrays(path, PART_VERSION, "`barreleye fit`", ValueError), []
    ends, sense_traits = np.cumsum(stored["counts"]).tolist(), stored["sense_traits"].astype(np.float32)
    for number, (start, end) in enumerate(itertools.pairwise([0, *ends])):
        (ply, taken, to_check, could_win), made = stored["facts"][number].tolist(), int(stored["made"][number])
        moves = Moves._make([*(stored[name][start:end] for name in Moves._fields[:-1]), np.array([0, end - start])])
        sensing = Sensing(sense_traits[number], stored["losses"][number], None if made == NO_SENSE else made)
        solved = None if made == NOT_SOLVED else sensing
        turns.append(Turn(ply, stored["traits"][start:end], moves, taken, solved, bool(to_check), bool(could_win)))
    spans = itertools.pairwise([0, *np.cumsum(stored["lengths"]).tolist()])
    return [(lot, turns[start:end]) for lot, (start, end) in zip(stored["lots"].tolist(), spans, strict=True)]


def _is_whole(path: Path) -> bool:
    try:
        return bool(read_part(path))
    except (ValueError, KeyError):
        return False


def watch_batches(
    batches: Iterable[tuple[bool, list[Game]]], folder: Path, settings: Settings, executor: Executor | None
) -> dict[bool, list[Path]]:
    """The files of the batches, by the flag of each. Without an executor, this process does the work.

    A file is named by all that decides its contents, so one that an earlier run left is used only if it is right.
    """
    network, paths = playing_valuation(settings).network, {False: list[Path](), True: list[Path]()}
    maker = [network.tobytes(), repr((settings.value_scale, settings.tuning, code_digest(PLAYING_PACKAGES))).encode()]

    def jobs() -> Iterator[tuple[Path, Job]]:
        for flag, games in batches:
            paths[flag].append(path := folder / f"{digest([*maker, repr(games).encode()])}.npz")
            if not _is_whole(path):
                yield path, Job(_watched_arrays, Order(games, network, settings.value_scale, settings.tuning))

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
    return paths
