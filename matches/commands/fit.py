"""`barreleye fit`."""

import json
from pathlib import Path
from typing import Any

import click

from matches.commands._options import Number, executor_options, plain_errors
from matches.support.outputs import Kind, claimed, force_option
from matches.support.text import printable

EPILOG = """
It reads up to 200 plies of each game. The watched games wait in a hidden folder beside --out, so the same command
resumes after a stop, as long as the bot's code is unchanged. --workers and --scheduler spread the watching, which is
most of the work. A game's moves decide its side of the --hold-out split, not its file name.

With --player, the file also gets a stand-in, which is fitted on about 400 turns of the held-out games, or of the others
if none is held out. A file without one still plays, by the fitted policy alone. Games that name none of the players are
not checked for bad moves.

--rivals takes each player's games in the order of their files, and passes over those that the folder has had. It prints
the new games by name, which --json gives as `learned`.

\b
The verdicts, by the 95% interval of the bits saved:
  better    It lies above zero, and the moves alone are predicted no
            worse. Only then is the fit advised.
  mixed     It lies above zero, but only for the senses' sake.
  worse     It lies below zero.
  unproven  It holds zero, or there is none.

\b
Keys of --json, beside the counts of files left out:
  games, moves         What was fitted.
  held_out, held_out_moves
                       The files held out, and their moves.
  held_out_bits        fitted, fitted_light (as on a board on which nothing
                       was solved), shipped and uniform.
  held_out_sense_bits  fitted, shipped and table: counts of squares by
                       colour and turn, smoothed to suit those games best.
  held_out_reply_loss  real, fitted and shipped: the mean loss of a reply,
                       and what each fit expects.
  comparison           verdict; bits_saved, by which the fit beats the
                       shipped one on a turn's sense and move together; and
                       their interval, by Student's t over the games with
                       different moves. Below two games both are null.
"""


def _report(figures: dict[str, Any], out: Path, players: tuple[str, ...]) -> str:
    from matches.training.opponent.comparison import advice_text, verdict_text

    lines = [f"Fitted {figures['moves']} moves of {figures['games']} games; {figures['unreadable']} files unreadable"]
    if bits := figures["held_out_bits"]:
        lines.append(
            f"On {figures['held_out_moves']} moves of {len(figures['held_out'])} games held out, a move costs"
            f" {bits['fitted']:.3f} bits; {bits['shipped']:.3f} under the shipped fit"
            f" and {bits['uniform']:.3f} at random"
        )
    if bits := figures["held_out_sense_bits"]:
        lines.append(
            f"A sense costs {bits['fitted']:.3f} bits; {bits['shipped']:.3f} under the shipped fit"
            f" and {bits['table']:.3f} by a table of squares"
        )
    if loss := figures["held_out_reply_loss"]:
        lines.append(
            f"A reply gives away {loss['real']:.3f} of a win; the fit expects {loss['fitted']:.3f}"
            f" and the shipped one {loss['shipped']:.3f}"
        )
    comparison = figures["comparison"]
    return "\n".join([*lines, f"Wrote {out}", verdict_text(comparison), advice_text(comparison, out, players)])


def _seed(games: tuple[Path, ...], players: tuple[str, ...], folder: Path, as_json: bool) -> None:
    from matches.games.replay.players import each_seat
    from matches.games.replay.reading import GameFiles
    from matches.support.user_settings import user_settings
    from matches.training.opponent.seeding import seed_rivals

    context = click.get_current_context()
    for name in ("out", "hold_out", "from_scratch", "workers", "scheduler"):
        if context.get_parameter_source(name) != click.core.ParameterSource.DEFAULT:
            raise click.UsageError(f"--rivals writes no model, so it takes no --{name.replace('_', '-')}.")
    with plain_errors("Stopped. The same command goes on with the games that are left."):
        files = GameFiles(games, players=players)
        learned = seed_rivals(each_seat(files), folder, user_settings())
    lines = [printable(f"{name}: {count} new games") for name, count in learned.items()]
    click.echo(
        json.dumps({"learned": learned, **files.left_out}) if as_json else "\n".join([*lines, f"Seeded {folder}"])
    )
    if files.unreadable:
        raise SystemExit(1)


@click.command(epilog=EPILOG)
@click.argument("games", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), default="opponent.npz", help="The model's file."
)
@click.option(
    "--player", "players", multiple=True, metavar="NAME", help="Fit only this player's moves. May be repeated."
)
@click.option("--hold-out", type=Number(0, 0.9), default=0.2, help="The share of the games kept back to check the fit.")
@click.option("--from-scratch", is_flag=True, help="Start from random play instead of the shipped fit.")
@click.option(
    "--rivals",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Seed this rivals_dir, and write no model.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@force_option
@executor_options
def command(
    games: tuple[Path, ...],
    out: Path,
    players: tuple[str, ...],
    hold_out: float,
    from_scratch: bool,
    rivals: Path | None,
    as_json: bool,
    force: bool,
    workers: int | None,
    scheduler: str | None,
) -> None:
    """Fit an opponent model to the senses and moves of recorded games.

    GAMES are game files, folders or zip archives. A bad file is named and the rest go on; the exit status is then 1.
    The fit starts from the shipped one and is judged against it, whichever model the settings name.
    With --player, it also fits how strongly the file plays as a stand-in.
    """
    if rivals:
        return _seed(games, players, rivals, as_json)
    from matches.arena.workers.executor import Executor
    from matches.games.replay.players import settings_against
    from matches.games.replay.reading import GameFiles
    from matches.support.user_settings import user_settings
    from matches.training.opponent.fit_run import Request, forget_work, run_fit
    from opponent_models.model_file import blank_fit, load_fit, shipped_fit

    if out.suffix.lower() != ".npz" or not out.parent.is_dir():
        raise click.BadParameter("it must end in .npz, and its folder must exist.", param_hint="--out")
    with (
        plain_errors("Stopped. No model was written; the same command resumes."),
        claimed(out, Kind("an opponent model", load_fit), force) as output,
    ):
        settings, files = user_settings(), GameFiles(games, players=players)
        settings = settings_against(settings, files.names_of(players[0]) if len(players) == 1 else [])
        request = Request(
            hold_out, blank_fit() if from_scratch else shipped_fit(), settings, Executor(workers, scheduler)
        )
        result = run_fit(files, request, out)
        output.save(result.save)
        forget_work(out)

    click.echo(json.dumps(result.figures) if as_json else _report(result.figures, out, players))
    if files.unreadable:
        raise SystemExit(1)
