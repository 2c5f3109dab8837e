"""`barreleye bench`."""

import itertools
import json
from collections.abc import Iterator
from typing import Any

import click

from matches.support.extras import needing
from matches.support.progress import progress
from matches.support.stockfish import find_stockfish

EPILOG = """
\b
The figures, which are also the keys of --json:
  belief_speedup       One expansion of 2,000 boards, against python-chess
                       and reconchess's utilities. The sets must be equal.
  search_vs_stockfish  Our nodes a second over Stockfish's, on 16 boards.
  signature            The nodes searched in a seeded game. On one machine
                       it changes only when play does.
  slowest_action       The most processor seconds for a sense or a move at
                       0.05 s a turn, with up to ten queens a side.
  chess_score, chess_score_interval, chess_results
                       Ordinary chess against Stockfish at depth 7, on equal
                       time. It depends on the machine.
  learner_loss         Hundredths of a win below the one-turn tree's exact
                       optimum, after 0 to 3,000 searches of depth 4, on
                       self-play turns with at least 200 boards. A few turns
                       hold most of it, so it is noisy.
  loss_by_learner      The same for every learner, on the same turns.
  update_scaling       What a turn's belief update costs at 1,000,000 boards,
                       in time and memory, over its cost at 100,000.
  expansion_scaling    The same without the opponent model's fixed cost.
  simulated_tuning, cluster_tuning, adjudication
                       From --tuner, --cluster and --adjudication.
"""


def _measure(chess_games: int, learner_positions: int, scaling: bool) -> Iterator[tuple[str, Any]]:
    import chess.engine
    import numpy as np

    from matches.arena.statistics import estimate
    from matches.experiments.benchmarks import belief_speed, chess_match, crowded, regret, search_speed
    from matches.support.user_settings import user_settings
    from tree_builder.evaluation.weights import load_network

    settings = user_settings()
    network = load_network(settings.network)
    with chess.engine.SimpleEngine.popen_uci(find_stockfish()) as engine:
        yield "belief_speedup", belief_speed.belief_speedup()
        yield "search_vs_stockfish", search_speed.search_vs_stockfish(network, engine)
        yield "signature", search_speed.signature(settings)
        yield "slowest_action", crowded.slowest_action(settings)
        if chess_games:
            games = chess_match.chess_results(network, engine, chess_games)
            scores = list(progress(games, "Chess", total=chess_games, unit=" games", leave=False))
            score, low, high, _ = estimate([scores[first : first + 2] for first in range(0, chess_games, 2)])
            yield "chess_score", score
            yield "chess_score_interval", [round(low, 4), round(high, 4)]
            yield "chess_results", {"wins": scores.count(1), "draws": scores.count(0.5), "losses": scores.count(0)}
    if learner_positions:
        positions = regret.learner_losses(settings, learner_positions)
        shown = progress(positions, "Learner", total=learner_positions, unit=" positions", leave=False)
        losses = 100 * np.mean(list(shown), 0)
        by_learner = {
            name: dict(zip(regret.BUDGETS, own.round(4).tolist(), strict=True))
            for name, own in zip(regret.LEARNERS, losses, strict=True)
        }
        yield "learner_loss", by_learner[settings.learner]
        yield "loss_by_learner", by_learner
    if scaling:
        yield from belief_speed.belief_scaling().items()


def _measure_tuner(simulated: bool, workers: int | None, games: int | None) -> Iterator[tuple[str, Any]]:
    from matches.experiments.benchmarks.adjudication import adjudication

    if simulated:
        with needing("tune", "--tuner"):
            from matches.experiments.benchmarks.simulated_tuning import simulated_tuning
        yield "simulated_tuning", simulated_tuning()
    if workers:
        with needing("tune", "--cluster"):
            import matches.training.tuning.study  # noqa: F401
        with needing("cluster", "--cluster"):
            from matches.experiments.benchmarks.cluster_tuning import cluster_tuning
        yield "cluster_tuning", cluster_tuning(workers)
    if games:
        yield "adjudication", adjudication(games)


@click.command(epilog=EPILOG)
@click.option("--chess", "chess_games", type=click.IntRange(1), metavar="N", help="Also play N games of chess.")
@click.option(
    "--learner",
    "learner_positions",
    type=click.IntRange(1),
    metavar="N",
    help="Also measure the learner's loss on N positions, in hundredths of a win, by number of deep evaluations.",
)
@click.option("--scaling", is_flag=True, help="Also compare belief updates of 100,000 and 1,000,000 boards.")
@click.option("--tuner", is_flag=True, help="Also run the tuner on made-up games whose optimum is known.")
@click.option(
    "--cluster",
    type=click.IntRange(2, 256),
    metavar="N",
    help="Also measure how busy the tuner keeps N workers on loopback, with games that only sleep.",
)
@click.option(
    "--adjudication",
    type=click.IntRange(1),
    metavar="N",
    help="Also play N games to their end, and measure what stopping the decided ones would have done.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    chess_games: int | None,
    learner_positions: int | None,
    scaling: bool,
    tuner: bool,
    cluster: int | None,
    adjudication: int | None,
    as_json: bool,
) -> None:
    """Measure the belief against plain Python and the search against Stockfish, on one core.

    The settings come from BARRELEYE_CONFIG.
    """
    import chess.engine

    figures = {}
    try:
        of_the_bot = _measure(chess_games or 0, learner_positions or 0, scaling)
        for name, figure in itertools.chain(of_the_bot, _measure_tuner(tuner, cluster, adjudication)):
            figures[name] = round(figure, 4) if isinstance(figure, float) else figure
            click.echo(f"{name:<27}{figures[name]}", err=as_json)
    except (chess.engine.EngineError, TimeoutError) as error:
        raise click.ClickException(f"Stockfish failed: {error}") from None
    if as_json:
        click.echo(json.dumps(figures))
