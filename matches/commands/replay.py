"""`barreleye replay`."""

import json
import statistics
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from matches.commands._options import plain_errors
from matches.support.progress import progress
from matches.support.text import printable

if TYPE_CHECKING:
    from matches.games.replay.following import Tracking

EPILOG = """
It follows both sides unless --player is given, and so judges a model or a size cap without playing. There is no time
cap, so lower max_boards for games with a random mover. A model that raises an error stops it, whatever `fallback` says.

\b
Keys of --json, beside the counts of files left out:
  games       Those that were followed.
  sides       Two for each game, or those of the named players.
  models      The sides, by the model that the settings give for their
              opponent.
  truth_lost  Sides whose belief lacked the true board after some sense.
  bits        The mean of -log2 of the true board's weight after sensing,
              over the turns on which it was held. Lower is better.
"""


def _report(games: int, unreadable: int, tracking: "Tracking", models: Counter[str]) -> str:
    lines = [
        f"{games} games followed from {tracking.sides} sides; {unreadable} unreadable",
        *(printable(f"Opponent model: {name}, for {sides} of them") for name, sides in sorted(models.items())),
        f"The true board was held on {tracking.turns_held} of {tracking.turns} turns",
        f"{tracking.sides_lost} sides lost it, {tracking.losses} times in all",
    ]
    if waits := tracking.turns_to_recover:
        lines.append(
            f"It was found again {len(waits)} times, after a median of {statistics.median(waits):g} turns"
            f" and at most {max(waits)}"
        )
    if tracking.bits is not None:
        lines.append(f"Where held, it cost {tracking.bits:.3f} bits after sensing")
    return "\n".join(lines)


@click.command(epilog=EPILOG)
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--player", "players", multiple=True, metavar="NAME", help="Follow only this player's side. May be repeated."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(paths: tuple[Path, ...], players: tuple[str, ...], as_json: bool) -> None:
    """Follow recorded games with the belief, and report how well it kept the true board.

    PATHS are game files, or folders or zip archives of them. The settings come from BARRELEYE_CONFIG. A bad file is
    named and the rest go on; the exit status is then 1.
    """
    from matches.games.replay.following import Tracking, truth_weights
    from matches.games.replay.players import each_seat, settings_against
    from matches.games.replay.reading import GameFiles
    from matches.support.user_settings import user_settings

    with plain_errors("Stopped."):
        settings, files, tracking = user_settings(), GameFiles(paths, players=players), Tracking()
        followed, models = set(), Counter[str]()
        for seat in each_seat(files):
            (path, game, color), against = seat, settings_against(settings, seat.opponent.names)
            followed.add(path)
            models[against.opponent_model] += 1
            weights = truth_weights(game, color, against)
            tracking.add_side(list(progress(weights, path.name, total=len(game.plies) // 2, leave=False, delay=5)))

    if not followed and not files.unreadable:
        raise click.ClickException("there is no game with a history to follow")
    figures = {
        "games": len(followed),
        **files.left_out,
        "sides": tracking.sides,
        "models": models,
        "truth_lost": tracking.sides_lost,
        "bits": tracking.bits,
    }
    click.echo(json.dumps(figures) if as_json else _report(len(followed), files.unreadable, tracking, models))
    if files.unreadable:
        raise SystemExit(1)
