"""`barreleye match`."""

import json
from pathlib import Path
from typing import Any

import click

from matches.commands._options import MAX_GAMES, SIDES_HELP, Number, contest_options, plain_errors


@click.command(epilog=SIDES_HELP)
@click.argument("a")
@click.argument("b")
@click.option("--games", type=click.IntRange(1, MAX_GAMES), default=100, help="Games to play; with --sprt, the most.")
@click.option(
    "--sprt",
    type=Number(-1000, 1000),
    nargs=2,
    metavar="LOW HIGH",
    help="Stop once A is shown to be LOW or HIGH Elo ahead, with 5% error each way.",
)
@contest_options
def command(
    a: str,
    b: str,
    games: int,
    sprt: tuple[float, float] | None,
    out: Path,
    force: bool,
    workers: int | None,
    scheduler: str | None,
    seed: int,
    as_json: bool,
    **rules: Any,
) -> None:
    """Play A against B and report from A's side."""
    if sprt and sprt[0] >= sprt[1]:
        raise click.BadParameter("LOW must be below HIGH.", param_hint="--sprt")
    with plain_errors("Stopped. The same command resumes the match."):
        from matches.arena import report
        from matches.arena.contest import Contest, run_contest
        from matches.arena.results import Rules
        from matches.arena.sides import load_sides
        from matches.arena.workers.executor import Executor

        standings = run_contest(
            Contest(load_sides([a, b], setup_seconds=rules["setup_seconds"]), [(0, 1)], Rules(**rules), seed),
            games,
            out,
            Executor(workers, scheduler),
            live_line=lambda standings: report.match_line(standings, sprt),
            is_decided=lambda standings: bool(sprt and report.sprt_state(standings, sprt)["accepted"]),
            force=force,
        )
    click.echo(json.dumps(report.match_json(standings, sprt)) if as_json else report.match_text(standings, sprt))
