"""`barreleye rehearse`."""

import json
import tempfile
from pathlib import Path
from typing import Any

import click

from matches.commands._options import MAX_GAMES, SIDES_HELP, Number, game_options, plain_errors
from matches.support.outputs import force_option

FAULT_KINDS = ("delay", "5xx", "drop", "resign", "stall")

EPILOG = f"""{SIDES_HELP}

Each opponent in turn plays two games, one with each colour. --out is laid out as a match's folder, with up to 64 MB of
the client's and the bot's output in rc-connect.log. Whatever a side would write to its record_dir or rivals_dir goes to
rehearsal-records there.

A rehearsal does not resume, and timing makes each run differ whatever the seed. rc-connect looks for invitations only
every 5 s, so for many games shorten the clock and set --turn-limit. The exit status is also 1 if the rehearsal cannot
run.

\b
The faults:
  delay   Each of a turn's nine requests waits up to twice --delay. On one
          turn in ten the client must ask again whose turn it is, which
          costs up to 0.5 s.
  5xx     A request gets 500, 502 or 503. The client retries after 0.5 s.
  drop    A request within a game has its connection closed, which costs 0.5
          s too.
  resign  The opponent resigns within eight turns, in games 1, 12, 23 and so
          on.
  stall   The opponent stops within eight turns until its clock runs out, in
          games 2, 13, 24 and so on. That is its forfeit, so the report
          calls those games not clean.

The stock client survives them all, so a forfeit is the bot's own. At the defaults, --fault all costs the bot about 0.14
s a turn. Keep the increment well above that, or the network alone will end a long game.

\b
Keys of --json:
  version, bot, games, folder
                          The format (1), and what was run.
  wins, draws, losses, against, by_reason
                          From the bot's side.
  forfeits, forfeited_games
                          How many games the bot forfeited, and each one's
                          `game` and `kind`. An exception makes the client
                          resign, and counts as a crash.
  opponent_forfeits       Games won because the opponent failed, or was made
                          to.
  least_seconds_left      The lowest that the bot's clock stood, before the
                          increment.
  seconds_per_turn        On the ladder's clock, so with the network.
  peak_memory_mb          The most resident memory of any one process under
                          rc-connect, read four times a second. On Linux it
                          is the kernel's high-water mark.
  peak_total_memory_mb    The largest sum over those processes. Shared pages
                          count once for each.
  failures_after_the_end  Games in which the bot crashed or hung once the
                          result stood.
  tracebacks              Those in rc-connect.log, even if the bot caught
                          and logged them.
  faults                  How many of each kind were injected.
"""


@click.command(epilog=EPILOG)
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
