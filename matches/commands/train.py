"""`barreleye train`."""

from pathlib import Path

import click

from matches.commands._options import executor_options, plain_errors
from matches.support.outputs import claimed, force_option

CHESS_OPTIONS, VALUE_OPTIONS = ("positions", "depth", "epochs"), ("start", "labels", "games")

EPILOG = """
Without --value it needs Stockfish, on PATH or in STOCKFISH_EXECUTABLE. With --depth 0 it has Stockfish export its
network and runs that itself, which is far faster but works only with Stockfish 15.1. Any other depth is a search over
UCI, and has been tried with 15.1 and 17.1. --scheduler spreads the making of positions, labels and games. The fit runs
on one core, and a large one needs several gigabytes.

Versions of Stockfish score on different scales, so a folder is extended only by the engine that scored it. A shard of
positions that names no engine has its first 200 scored again, and nine in ten must agree. --force makes such shards
anew, and also damaged ones and those of another --depth or --seed. It replaces a network.npz that is no network.

--value keeps the chess of the starting network, and fits two things on top. The residual is what the mover can win
unseen, less what the other side could. It is fitted to --labels, which take about 8 ms each. The calibration turns the
bot's value into a chance of winning. It is fitted to --games of self-play, with the default settings at 200 rollouts a
turn. Either number can be 0, which keeps that part of the start. Labels and games of another start, seed or version of
the bot are refused, unless --force makes them anew.

With --labels 0 the start itself plays, so the games also test its calibration. The command prints its Brier score, and
the mean result in each tenth of its value. A --seed that it was not trained with gives fresh games.

A run ends by comparing each part that it fitted with the part that this would replace. It gives the gain in squared
error on held-out data with a 95% interval, and advises trying the network only if some part is better and none is
worse.

\b
What each part is compared with:
  chess        The shipped network's, on the last 1% of the positions.
               Another --depth or Stockfish than the shipped one's counts
               against it. Under about 7,000 positions are too few to judge.
  residual     The start's, on a tenth of the labels, each predicted by a
               line through what the residual adds.
  calibration  The start's, on every game, by a calibration fitted without
               it. Under 20 games are too few to judge.

No run deletes a network. network.npz changes last, in one step, and the old one is kept as network-earlier-1.npz or
under the next free number. Without --value, the old residual and calibration are kept only if the chess comes out the
same, since they suit no other. With --value, a rerun has the same start, so it resumes.
"""


def _refuse_misfits(value: bool) -> None:
    for name in CHESS_OPTIONS if value else VALUE_OPTIONS:
        if click.get_current_context().get_parameter_source(name) != click.core.ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name} {'does not go with' if value else 'needs'} --value")


@click.command(epilog=EPILOG)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="training",
    help="Folder for the scored positions and for network.npz.",
)
@click.option("--positions", type=click.IntRange(1000, 200_000_000), default=7_500_000, help="Positions to learn from.")
@click.option("--depth", type=click.IntRange(0, 20), default=1, help="Of Stockfish's search; 0 is its network alone.")
@click.option("--epochs", type=click.IntRange(1), default=8, help="Passes over the positions.")
@click.option("--seed", type=click.IntRange(0, 2**64 - 1), default=0, help="Seed of the games and of the fit.")
@click.option("--value", is_flag=True, help="Instead, fit a network's residual and calibration by self-play.")
@click.option(
    "--start",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="With --value: the network to start from. By default the one in --out, or else the shipped one.",
)
@click.option("--labels", type=click.IntRange(0, 2_000_000), default=40_000, help="With --value: positions to label.")
@click.option("--games", type=click.IntRange(0, 100_000), default=400, help="With --value: games to calibrate on.")
@force_option
@executor_options
def command(
    out: Path,
    positions: int,
    depth: int,
    epochs: int,
    seed: int,
    value: bool,
    start: Path | None,
    labels: int,
    games: int,
    force: bool,
    workers: int | None,
    scheduler: str | None,
) -> None:
    """Fit the evaluation network to Stockfish's scores, or its value to this game.

    Work already in the folder is kept, so the same command resumes, and more --positions or --games extend it.
    """
    import numpy as np

    from matches.arena.workers.executor import Executor
    from matches.training.network import shards
    from matches.training.network.fitting import fit_network
    from matches.training.network.gains import advice
    from matches.training.network.network_file import (
        NETWORK,
        NETWORK_FILE,
        default_start,
        network_at,
        save_network,
        with_its_value,
    )
    from matches.training.network.shard_file import ShardError
    from matches.training.network.teacher import TeacherError
    from matches.training.network.value import Recipe, train_value
    from tree_builder.evaluation.weights import Valuation, WeightsError, load_valuation

    _refuse_misfits(value)
    path, executor = out / NETWORK_FILE, Executor(workers, scheduler)
    if value and not (labels or games):
        raise click.UsageError("there is nothing to fit with --labels 0 and --games 0")
    if start and start.resolve() == path.resolve():
        raise click.UsageError(f"{start} would be replaced by the result; give each round its own --out")
    try:
        with plain_errors("Stopped. The same command resumes."):
            given = load_valuation(start) if start else None
            out.mkdir(parents=True, exist_ok=True)
            with claimed(path, NETWORK, force) as output:
                earlier = network_at(path)
                if value:
                    if earlier and not given:
                        click.echo(f"Building on {path}", err=True)
                    recipe = Recipe(given or default_start(earlier, labels, games), labels, games, seed)
                    valuation, findings, gains = train_value(out, recipe, executor, force)
                else:
                    shards.make_missing_shards(out, scored := shards.Recipe(positions, depth, seed), executor, force)
                    chess, error, gain = fit_network(
                        shards.read_shards(out, scored), epochs, np.random.default_rng(seed)
                    )
                    valuation = with_its_value(Valuation(chess), earlier)
                    findings, gains = [f"Its error on held-out positions is {error:.4f}."], [gain]
                kept = save_network(valuation, output)
    except (ShardError, TeacherError, WeightsError) as failure:
        raise click.ClickException(str(failure)) from failure
    click.echo(f"Wrote {path}." + f" The network that was there is kept as {kept}." * bool(kept))
    more_data = "--labels or --games" if value else "--positions"
    click.echo("\n".join([*findings, *map(str, gains), advice(gains, more_data)]))
