"""One run of `barreleye fit`: reads games one at a time, has them watched, fits, and scores."""

import contextlib
import itertools
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click
from threadpoolctl import threadpool_limits

from bot.settings import Settings
from matches.arena.workers.executor import Executor
from matches.games.replay.hold_out import lot_of
from matches.games.replay.one_side import Side, side_of
from matches.games.replay.players import Seat, each_seat, has_moved
from matches.games.replay.reading import GameFiles
from matches.sparring.tilt import Tilt
from matches.support.progress import progress
from matches.training.opponent.held_out import held_out_figures
from matches.training.opponent.stand_in_tilt import TURNS_FOR_TILT, TURNS_PER_GAME, fit_tilt
from matches.training.opponent.watched_parts import GAMES_PER_PART, Batch, Game, watch_batches
from matches.training.opponent.whole_model import fit_opponent, sample_size
from opponent_models.model_file import Fit, save_fit

# Fewer games are watched sooner than workers start.
FEWEST_FOR_WORKERS = 16
# As a share of the time that one core takes to watch the games.
FITTING_TIME = 0.4
BATCHES_PER_SOLVED = 5
BAR_FORMAT = "{desc} {percentage:3.0f}% |{bar:12}| {remaining} left"


class Request(NamedTuple):
    hold_out: float
    start: Fit
    settings: Settings
    executor: Executor


class Result(NamedTuple):
    fit: Fit
    tilt: Tilt | None  # of a stand-in, if players were named
    figures: dict[str, Any]  # for `fit --json`

    def save(self, path: Path) -> None:
        save_fit(self.fit, path, **(self.tilt._asdict() if self.tilt else {}))


def work_folder(out: Path) -> Path:
    return out.with_name(f".{out.name}.watched")


def forget_work(out: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(work_folder(out))


def _batches(seats: Iterable[Seat], share: float, files: dict[bool, list[str]]) -> Iterator[Batch]:
    """Every game's file is noted in `files`, by whether it is held out."""
    waiting: dict[bool, list[Game]] = {False: [], True: []}
    for path, pair in itertools.groupby(seats, lambda seat: seat.path):
        first, *others = pair
        game = Game(first.game.played, [seat.color for seat in (first, *others)], lot_of(first.game))
        files[is_held_out := game.lot < share].append(str(path))
        waiting[is_held_out].append(game)
        if len(waiting[is_held_out]) == GAMES_PER_PART:
            yield Batch(waiting[is_held_out], is_held_out)
            waiting[is_held_out] = []
    if not files[False]:
        hint = "; every game was held out, so give more games or --hold-out 0" if files[True] else ""
        raise click.ClickException(f"there are no moves to fit{hint}")
    yield from (Batch(games, is_held_out) for is_held_out, games in waiting.items() if games)


def _solving_a_sample(batches: Iterable[Batch], turns_wanted: int) -> Iterator[Batch]:
    """Solves the held-out batches, the first others until they have so many turns, and a few of the rest.

    Solving turns is nearly all the work of watching. Only the types and the deep features need it, and they have a
    small part of the weights.
    """
    later = itertools.count(1)
    for batch in batches:
        if batch.is_held_out:
            yield batch
        else:
            yield batch._replace(is_solved=turns_wanted > 0 or not next(later) % BATCHES_PER_SOLVED)
            turns_wanted -= sum(game.turns for game in batch.games)


def _noting_sides(seats: Iterable[Seat], share: float, sides: dict[bool, list[Side]]) -> Iterator[Seat]:
    """Passes the seats on, and notes enough of them for the tilt in `sides`, by whether they are held out."""
    for seat in seats:
        noted = sides[lot_of(seat.game) < share]
        if sum(min(len(side.turns), TURNS_PER_GAME) for side in noted) < TURNS_FOR_TILT:
            noted.append(side_of(seat.game.plies, seat.color))
        yield seat


def run_fit(games: GameFiles, request: Request, out: Path) -> Result:
    """The watched games stay beside `out`, for a run that is stopped."""
    games.games.sort(key=lambda game: game.main.course)  # by a digest, so that the first games are a random sample
    count, executor = len(games.games), request.executor
    files, sides = {False: list[str](), True: list[str]()}, {False: list[Side](), True: list[Side]()}
    is_small = not executor.scheduler and (count < FEWEST_FOR_WORKERS or executor.workers == 1)
    total = (1 + FITTING_TIME) * count + 1
    # The matrices are so narrow that further threads only spin.
    with progress(label="Fitting", total=total, bar_format=BAR_FORMAT, delay=1) as bar, threadpool_limits(1):
        seats = _noting_sides(filter(has_moved, each_seat(games, bar)), request.hold_out, sides)
        batches = _solving_a_sample(_batches(seats, request.hold_out, files), sample_size(request.start))
        parts = watch_batches(batches, work_folder(out), request.settings, None if is_small else executor)
        training = [part for part in parts if not part.is_held_out]
        fit = fit_opponent(training, request.start, lambda done: bar.update(FITTING_TIME * count * done))
        tilt = fit_tilt(fit, sides[True] or sides[False]) if games.players else None
        held_out = [part.path for part in parts if part.is_held_out]
        figures = held_out_figures(fit, [part.path for part in training], held_out)
        bar.update(total - bar.n)
    return Result(fit, tilt, {"games": len(files[False]), **games.left_out, "held_out": sorted(files[True]), **figures})
