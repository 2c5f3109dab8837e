"""Training data: a folder of numbered shards, each made from its own seed, so that a run can resume.

Versions of Stockfish score on different scales, so all the shards of a folder come from one.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from matches.arena.workers.executor import Executor
from matches.arena.workers.jobs import Job, Workers
from matches.support.outputs import WAYS_OUT
from matches.support.progress import progress
from matches.support.stockfish import engine_name, find_stockfish
from matches.training.network.positions import Positions, joined, make_positions
from matches.training.network.shard_file import Shard, ShardError, load_shard, save_shard
from matches.training.network.stockfish_network import export_network, score_by_network
from matches.training.network.teacher import Teacher

SHARD_POSITIONS = 100_000
# A shard that names no engine is taken for this engine's if it gives these first positions nearly the same scores.
SAMPLE_POSITIONS, LEAST_AGREEMENT = 200, 0.9


class Recipe(NamedTuple):
    positions: int
    depth: int
    seed: int


def _shard_sizes(folder: Path, positions: int) -> dict[Path, int]:
    starts = range(0, positions, SHARD_POSITIONS)
    return {
        folder / f"shard-{number:05}.npz": min(SHARD_POSITIONS, positions - start)
        for number, start in enumerate(starts)
    }


def _scored(shard: Shard) -> Shard:
    """The shard with its positions scored by this machine's Stockfish."""
    executable, positions = find_stockfish(), shard.positions
    name = engine_name(executable)
    if not shard.depth:
        score_by_network(export_network(executable), positions)
        return shard._replace(engine=name)
    with Teacher(executable, shard.depth) as teacher:
        scores = teacher.label(positions.after_moves())[0]
    return shard._replace(positions=positions._replace(scores=scores), engine=name)


def _make_shard(task: tuple[Recipe, int, int]) -> Shard:
    recipe, number, size = task
    positions = make_positions(size, np.random.default_rng([recipe.seed, number]))
    return _scored(Shard(positions, recipe.depth, recipe.seed, None))


def _samples(sizes: dict[Path, int], recipe: Recipe, force: bool) -> dict[Path, Shard]:
    """The first positions of each shard that the run can keep."""
    samples = {}
    for path in filter(Path.exists, sizes):
        try:
            shard = load_shard(path)
            if (shard.depth, shard.seed) != (recipe.depth, recipe.seed):
                raise ShardError(f"{path} was made with --depth {shard.depth} --seed {shard.seed}")
        except ShardError as error:
            if not force:
                raise ShardError(f"{error}. {WAYS_OUT}") from None
        else:
            if len(shard.positions.scores) >= sizes[path]:
                samples[path] = shard._replace(positions=joined([shard.positions.first(SAMPLE_POSITIONS)]))
    return samples


def _engine_and_foreign_shards(workers: Workers, samples: dict[Path, Shard]) -> tuple[str | None, list[Path]]:
    """The workers' engine, and the shards that another scored. One sample speaks for all that name the same."""
    jobs = {sample.engine: sample for sample in samples.values()}
    engine, others = None, set()
    for named, again in workers.run((named, Job(_scored, sample)) for named, sample in jobs.items()):
        engine, agreement = again.engine, np.mean(again.positions.scores == jobs[named].positions.scores)
        if named != engine and (named or agreement < LEAST_AGREEMENT):
            others.add(named)
    return engine, [path for path, sample in samples.items() if sample.engine in others]


def make_missing_shards(folder: Path, recipe: Recipe, executor: Executor, force: bool = False) -> None:
    """With `force`, shards that cannot be used, or that another engine scored, are made again."""
    sizes = _shard_sizes(folder, recipe.positions)
    kept = _samples(sizes, recipe, force)
    if len(kept) == len(sizes) and len({sample.engine for sample in kept.values()}) == 1:
        return
    with executor.open() as workers:
        engine, foreign = _engine_and_foreign_shards(workers, kept)
        if foreign and not force:
            other = kept[foreign[0]].engine or "another engine"
            raise ShardError(f"{foreign[0]} was scored by {other}, and this is {engine}. {WAYS_OUT}")
        for path in foreign:
            path.unlink()
            del kept[path]
        tasks = {path: (recipe, number, size) for number, (path, size) in enumerate(sizes.items()) if path not in kept}
        done = sum(sizes[path] for path in kept)
        with progress(label="Scoring", total=recipe.positions, initial=done, unit=" positions", unit_scale=True) as bar:
            for path, shard in workers.run((path, Job(_make_shard, task)) for path, task in tasks.items()):
                if shard.engine != (engine := engine or shard.engine):
                    raise ShardError(f"one worker has {engine} and another {shard.engine}; give them all the same")
                save_shard(shard, path)
                bar.update(len(shard.positions.scores))


def read_shards(folder: Path, recipe: Recipe) -> Positions:
    """Reads the positions of a folder that `make_missing_shards` has completed."""
    sizes = _shard_sizes(folder, recipe.positions)
    return joined([load_shard(path).positions.first(size) for path, size in sizes.items()])
