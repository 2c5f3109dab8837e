"""`barreleye tournament`."""

import json
from pathlib import Path
from typing import Any

import click

from matches.arena.options import MAX_GAMES, SIDES_HELP, contest_options, plain_errors


@click.command(epilog=SIDES_HELP)
@click.argument("sides", nargs=-1, required=True)
@click.option("--games", type=click.IntRange(1, MAX_GAMES), default=20, help="Games for each pairing.")
@click.option("--gauntlet", is_flag=True, help="Play only the first side against each of the others.")
@contest_options
def command(
    sides: tuple[str, ...],
    games: int,
    gauntlet: bool,
    out: Path,
    force: bool,
    workers: int | None,
    scheduler: str | None,
    seed: int,
    as_json: bool,
    **rules: Any,
) -> None:
    """Play a round robin or a gauntlet, and rate the sides."""
    if len(sides) < 2:
        raise click.UsageError("A tournament needs at least two sides.")
    with plain_errors("Stopped. The same command resumes the tournament."):
        from matches.arena import report
        from matches.arena.results import Rules
        from matches.arena.schedule import pairings
        from matches.arena.sides import load_sides
        from matches.contest import Contest, run_contest
        from matches.workers.venue import Venue

        loaded = load_sides(sides, setup_seconds=rules["setup_seconds"])
        contest = Contest(loaded, pairings(len(sides), gauntlet), Rules(**rules), seed)
        standings = run_contest(contest, games, out, Venue(workers, scheduler), report.tournament_line, force=force)
    click.echo(json.dumps(report.tournament_json(standings)) if as_json else report.tournament_text(standings))
