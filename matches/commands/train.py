"""`barreleye train`."""

from pathlib import Path

import click

from matches.commands._options import executor_options, plain_errors
from matches.support.outputs import claimed, force_option

CHESS_OPTIONS, VALUE_OPTIONS = ("positions", "depth", "epochs"), ("start", "labels", "games")


def _refuse_misfits(value: bool) -> None:
    for name in CHESS_OPTIONS if value else VALUE_OPTIONS:
        if click.get_current_context().get_parameter_source(name) != click.core.ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name} {'does not go with' if value else 'needs'} --value")


@click.command()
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
