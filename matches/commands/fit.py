"""`barreleye fit`."""

import json
from pathlib import Path
from typing import Any

import click

from matches.arena.options import Number, plain_errors


def _report(figures: dict[str, Any], out: Path) -> str:
    lines = [f"Fitted {figures['moves']} moves of {figures['games']} games; {figures['unreadable']} files unreadable"]
    if bits := figures["held_out_bits"]:
        lines.append(
            f"On {figures['held_out_moves']} moves of {len(figures['held_out'])} games held out, a move costs"
            f" {bits['fitted']:.3f} bits; {bits['shipped']:.3f} under the shipped fit"
            f" and {bits['uniform']:.3f} at random"
        )
    return "\n".join([*lines, f"Wrote {out}. Name it in the setting `opponent_model`."])


@click.command()
@click.argument("games", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), default="opponent.npz", help="The model's file."
)
@click.option(
    "--player", "players", multiple=True, metavar="NAME", help="Fit only this player's moves. May be repeated."
)
@click.option("--hold-out", type=Number(0, 0.9), default=0.2, help="The share of the games kept back to check the fit.")
@click.option("--from-scratch", is_flag=True, help="Start from random play instead of the shipped fit.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(
    games: tuple[Path, ...], out: Path, players: tuple[str, ...], hold_out: float, from_scratch: bool, as_json: bool
) -> None:
    """Fit an opponent model to the moves of recorded games.

    GAMES are game files, or folders of them. A bad file is named and the rest go on; the exit status is then 1.
    """
    from matches.replay.reading import GameFiles
    from matches.training.move_model import bits_per_move, fit_moves, joined, split_examples
    from matches.user_settings import user_settings
    from opponent_models.fitted import blank_model, load_model, save_model

    if out.suffix.lower() != ".npz" or not out.parent.is_dir():
        raise click.BadParameter("it must end in .npz, and its folder must exist.", param_hint="--out")
    with plain_errors("Stopped. Nothing was written."):
        files, shipped = GameFiles(games), load_model()
        training, held_out = split_examples(files, players, hold_out, user_settings())
        examples, models = joined(training), {"shipped": shipped, "uniform": blank_model()}
        models["fitted"] = fit_moves(examples, models["uniform" if from_scratch else "shipped"])
        save_model(models["fitted"], out)

    check = joined(held_out) if held_out else None
    figures = {
        "games": len(training),
        "moves": len(examples.counts),
        "unreadable": files.unreadable,
        "held_out": list(map(str, held_out)),
        "held_out_moves": len(check.counts) if check else 0,
        "held_out_bits": {name: bits_per_move(model, check) for name, model in models.items()} if check else None,
    }
    click.echo(json.dumps(figures) if as_json else _report(figures, out))
    if files.unreadable:
        raise SystemExit(1)
