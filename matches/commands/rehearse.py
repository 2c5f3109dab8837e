"""`barreleye rehearse`."""

import json
import tempfile
from pathlib import Path
from typing import Any

import click

from matches.commands._options import MAX_GAMES, SIDES_HELP, Number, game_options, plain_errors
from matches.support.outputs import force_option

FAULT_KINDS = ("delay", "5xx", "drop", "resign", "stall")


@click.command(epilog=SIDES_HELP)
@click.argument("bot")
@click.option("--games", type=click.IntRange(1, MAX_GAMES), default=12, help="Games in all.")
@click.option("--at-once", type=click.IntRange(1, 64), default=4, help="Games played at the same time.")
@click.option(
    "--opponent",
    "opponents",
    multiple=True,
    metavar="SIDE",
    default=("oracle", "raider", "skulker"),
    help="Repeat it for several, which take turns.",
)
@click.option(
    "--fault",
    "kinds",
    multiple=True,
    type=click.Choice([*FAULT_KINDS, "all"], case_sensitive=False),
    help="Something to go wrong. Repeat it for several.",
)
@click.option("--fault-rate", type=Number(0, 0.4), default=0.005, help="Chance of 5xx, and of drop, for each request.")
@click.option("--delay", type=Number(0, 10), default=0.005, help="Mean seconds that --fault delay adds to a request.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    show_default="a new temporary one",
    help="Empty folder for the games and logs.",
)
@force_option
@game_options(seconds=20, increment=0.5)
def command(
    bot: str,
    games: int,
    at_once: int,
    opponents: tuple[str, ...],
    kinds: tuple[str, ...],
    fault_rate: float,
    delay: float,
    out: Path | None,
    force: bool,
    seed: int,
    as_json: bool,
    **rules: Any,
) -> None:
    """Play BOT under the real rc-connect, on a loopback ladder.

    BOT is a side. The exit status is 1 if it forfeits a game.
    """
    with plain_errors("Stopped."):
        from matches.arena.contest import Contest
        from matches.arena.rehearsal import report
        from matches.arena.rehearsal.faults import Faults
        from matches.arena.rehearsal.game import BOT
        from matches.arena.rehearsal.runner import rehearse
        from matches.arena.results import Rules
        from matches.arena.schedule import pairings
        from matches.arena.sides import load_sides

        sides = load_sides([bot, *opponents], setup_seconds=rules["setup_seconds"])
        contest = Contest(sides, pairings(len(sides), gauntlet=True), Rules(**rules), seed)
        faults = Faults(frozenset(FAULT_KINDS if "all" in kinds else kinds), fault_rate, delay)
        found = rehearse(contest, games, at_once, faults, out or Path(tempfile.mkdtemp(prefix="rehearsal-")), force)
    click.echo(json.dumps(report.rehearsal_json(found)) if as_json else report.rehearsal_text(found))
    if found.standings.overall[BOT].forfeits:
        raise click.exceptions.Exit(1)
