"""`barreleye match`."""

import json
from pathlib import Path
from typing import Any

import click

from matches.commands._options import MAX_GAMES, SIDES_HELP, Number, contest_options, plain_errors

EPILOG = f"""{SIDES_HELP}

Games come in pairs with the colours swapped. 100 plies without a capture or a pawn move always draw. By default one
game runs on each core that this process may use; halve --workers for bots that think on the opponent's time. The exit
status is 0 when the games were played, whatever their results, and 130 after Ctrl-C.

\b
A bot that fails forfeits that game, which counts as a loss, and the match
goes on:
  crash           An exception, an exit or a fatal signal. The game's result
                  keeps the traceback or the exit code.
  illegal action  A sense or move that the arbiter refuses, or a value of
                  the wrong type. The result keeps the action.
  timeout         The clock ran out. The increment is added first, so a turn
                  may overdraw by that much.
  hang            The constructor or handle_game_start passed
                  --setup-seconds. The first load may take 900 s.

After a timeout or a hang the result keeps the bot's stack. The saved history says TIMEOUT for a timeout, and RESIGN for
any other forfeit.

The report also counts two things that change no result. Errors are `logging` records at ERROR or above, and failures in
handle_game_end. Dead engines are games in which the Stockfish of `trout` crashed, after which it only passes; the score
is also given without them.

--adjudicate ends a game after two plies running in which the mover gave the same side a chance of at least 90%. That
side wins with the reason `adjudicated`, which is no forfeit, though the saved history says RESIGN. The chance is the
Player's attribute `winning_chance`, from 0 to 1, read after each choose_move. A game with a bot that lacks it is played
out.

--sprt accepts H1 if A is ahead by HIGH Elo rather than LOW, and H0 for the reverse. Stopping early biases the estimate,
so quote Elo from a match of fixed length.

On resuming, --games, --workers, --scheduler, --setup-seconds and --sprt may change. Any other change is refused, with
the difference, and so is adding games with a changed bot. A finished folder is still reported once a bot has changed,
and --force plays it anew. To keep working while a long match runs, commit and play barreleye@COMMIT.

\b
Keys of --json, from A's side. A list of two is [A, B], unless it is an
interval:
  version, sides, games  The format (1), the names, and the games played.
  wins, draws, losses    Forfeits included.
  forfeits, errors, dead_engines, seconds_per_turn
                         For each side.
  score, score_interval  From 0 to 1, with its 95% interval.
  los                    The likelihood that A is the stronger.
  elo, elo_interval      An infinite value, as after a clean sweep, is null.
  pairs                  How many pairs scored 0, 0.5, 1, 1.5 and 2.
  by_color, by_reason, with_live_engines
                         Wins, draws and losses.
  sprt                   Null, or `bounds`, `llr` and `accepted`, which is
                         "H0", "H1" or null.
  other_versions         The sides whose stored games were played by another
                         version of the bot.
"""


@click.command(epilog=EPILOG)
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
