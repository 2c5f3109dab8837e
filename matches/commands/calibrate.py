"""`barreleye calibrate`."""

import contextlib
import json
from pathlib import Path
from typing import Any

import click

from matches.commands._options import plain_errors
from matches.support.outputs import Kind, claimed, force_option
from matches.support.progress import progress
from matches.support.text import printable

EPILOG = """
What a reply gave away is the quiescence value of the best move on the true board, less that of the move taken. That is
compared with the prediction, in bins of the prediction and apart for replies to a check. A model of moves alone, such
as attacker, predicts the mean loss of its replies.

--json has the counts of files left out and, by name under `players`, `model`, `moves`, `bins`, `correlation` and
`correlation_by_habit`, which is that of the prior policy alone.
"""


def _report(players: dict[str, dict[str, Any]], unreadable: int) -> str:
    lines = []
    for name, figures in players.items():
        lines.append(printable(f"{name}, under the model {figures['model']}: {figures['moves']} replies"))
        if None not in (both := (figures["correlation"], figures["correlation_by_habit"])):
            lines[-1] += "; correlation {:.2f}, and {:.2f} for the prior policy alone".format(*both)
        lines.append("  After  Predicted in   Moves  Predicted   Real")
        row = "  {kind:<5}  {from:.2f} to {to:.2f} {moves:>7} {predicted:>10.3f} {real:>6.3f}"
        lines += [row.format_map(each) for each in figures["bins"]]
    return "\n".join([*lines, f"{unreadable} files unreadable"])


@click.command(epilog=EPILOG)
@click.argument("games", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--player", "players", multiple=True, required=True, metavar="NAME", help="Whose replies. May be repeated."
)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Also draw the bins, as a .png, .svg or .pdf image."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@force_option
def command(games: tuple[Path, ...], players: tuple[str, ...], out: Path | None, as_json: bool, force: bool) -> None:
    """Compare what a player's replies were predicted to give away with what they gave.

    GAMES are as for `fit`. The model is the one that the settings in BARRELEYE_CONFIG give for each player.
    """
    from matches.games.calibration import SIGNATURE, SIGNED_IN, calibration, draw_calibration, replies
    from matches.games.replay.players import each_seat, has_moved, settings_against
    from matches.games.replay.reading import GameFiles
    from matches.support.extras import needing
    from matches.support.user_settings import user_settings

    form = out.suffix.lower().removeprefix(".") if out else ""
    if out and form not in SIGNED_IN:
        raise click.BadParameter("it must end in .png, .svg or .pdf.", param_hint="--out")
    with plain_errors("Stopped. Nothing was written."), contextlib.ExitStack() as stack:
        if out:
            with needing("plots", "--out"):
                import matplotlib  # noqa: F401
            kind = Kind("a calibration figure", lambda path: SIGNATURE.encode() in path.read_bytes())
            output = stack.enter_context(claimed(out, kind, force))
        files, settings = GameFiles(games, players=players), user_settings()
        if out:
            files.spare(out)
        seats, figures = list(filter(has_moved, each_seat(files))), {}
        for name in players:
            own = progress([seat for seat in seats if seat.is_of(name)], name, unit=" games", delay=1)
            against = settings_against(settings, files.names_of(name))
            figures[name] = {"model": against.opponent_model, **calibration(replies(own, against))}
        if out:
            output.write(draw_calibration(figures, form))
    click.echo(json.dumps({"players": figures, **files.left_out}) if as_json else _report(figures, files.unreadable))
    if files.unreadable:
        raise SystemExit(1)
