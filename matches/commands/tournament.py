"""`barreleye tournament`."""

import json
from pathlib import Path
from typing import Any

import click

from matches.commands._options import MAX_GAMES, SIDES_HELP, Number, contest_options, plain_errors

LARGEST_ELO = 10_000

EPILOG = f"""{SIDES_HELP}

Games are played, forfeited and resumed as `barreleye match --help` describes.

Ratings have a mean of zero. With --anchor they are on that side's scale, and each interval is of the distance to it.
The rating and the outer bound of a side that won or lost every game mean little.

\b
Keys of --json:
  version, games, other_versions
         As for a match.
  sides  Best first. Each has `name`, `elo`, `elo_interval`, `wins`,
         `draws`, `losses`, `forfeits`, `errors`, `dead_engines`,
         `seconds_per_turn`, and `against` by opponent.
"""


def _anchor(context: click.Context, option: click.Parameter, text: str | None) -> tuple[str, float] | None:
    if text is None:
        return None
    name, equals, elo = text.rpartition("=")
    if not equals:
        raise click.BadParameter("it must be a side's name and a rating, as in random=0.")
    return name, Number(-LARGEST_ELO, LARGEST_ELO).convert(elo, option, context)


def _side_called(name: str, names: list[str]) -> int:
    from bot.names import folded

    if not (found := [side for side, each in enumerate(names) if folded(each) == folded(name)]):
        raise click.BadParameter(
            f"no side is called {name!r}; they are {', '.join(map(repr, names))}.", param_hint="--anchor"
        )
    return found[0]


@click.command(epilog=EPILOG)
@click.argument("sides", nargs=-1, required=True)
@click.option("--games", type=click.IntRange(1, MAX_GAMES), default=20, help="Games for each pairing.")
@click.option("--gauntlet", is_flag=True, help="Play only the first side against each of the others.")
@click.option("--anchor", metavar="NAME=ELO", callback=_anchor, help="Fix one side's rating, so that two runs compare.")
@contest_options
def command(
    sides: tuple[str, ...],
    games: int,
    gauntlet: bool,
    anchor: tuple[str, float] | None,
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
        from matches.arena.contest import Contest, run_contest
        from matches.arena.ratings import Anchor
        from matches.arena.results import Rules
        from matches.arena.schedule import pairings
        from matches.arena.sides import load_sides
        from matches.arena.workers.executor import Executor

        loaded = load_sides(sides, setup_seconds=rules["setup_seconds"])
        fixed = Anchor(_side_called(anchor[0], [side.name for side in loaded]), anchor[1]) if anchor else None
        contest = Contest(loaded, pairings(len(sides), gauntlet), Rules(**rules), seed)
        standings = run_contest(contest, games, out, Executor(workers, scheduler), report.tournament_line, force=force)
    click.echo(
        json.dumps(report.tournament_json(standings, fixed)) if as_json else report.tournament_text(standings, fixed)
    )
