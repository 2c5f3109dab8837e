"""`barreleye review`."""

from pathlib import Path
from typing import Any

import click

from matches.commands._options import plain_errors
from matches.support.outputs import claimed, force_option


def _analysis(game: Path, max_boards: int | None, advise: bool, rollouts: int | None) -> dict[str, Any]:
    from matches.games.replay.reading import GameFileError, read_game
    from matches.games.review.analysis import ReviewError, analyse
    from matches.support.user_settings import user_settings

    try:
        return analyse(read_game(game), user_settings(), max_boards, advise, rollouts)
    except GameFileError as error:
        raise click.ClickException(str(error)) from None
    except ReviewError as error:
        raise click.ClickException(f"{game}: {error}") from None


@click.command()
@click.argument("game", type=click.Path(path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), required=True, help="The HTML file to write.")
@click.option(
    "--max-boards",
    type=click.IntRange(1, 20_000_000),
    show_default="20,000, less in a long game",
    help="The most boards that a belief keeps. More is slower.",
)
@click.option("--advise", is_flag=True, help="Also show what Barreleye would sense and play on every turn.")
@click.option(
    "--rollouts",
    type=click.IntRange(1, 10**9),
    show_default="1,000, less in a long game",
    help="The work budget of each turn's advice.",
)
@force_option
def command(game: Path, out: Path, max_boards: int | None, advise: bool, rollouts: int | None, force: bool) -> None:
    """Write one offline page that steps through a game and shows what each side could know.

    GAME is a reconchess game history or a decision record, and may lie in a zip archive, as in games.zip/7.json.
    The settings come from BARRELEYE_CONFIG.
    """
    from matches.games.review.page import PAGE, render_page

    if rollouts and not advise:
        raise click.UsageError("--rollouts is the budget of --advise, which is not given.")
    with plain_errors("Stopped. No page was written."):
        if out.is_file() and any(path.exists() and out.samefile(path) for path in (game, *game.parents)):
            raise click.BadParameter("the page would replace the game", param_hint="--out")
        with claimed(out, PAGE, force) as output:
            output.write(render_page(_analysis(game, max_boards, advise, rollouts)).encode())
    click.echo(f"Wrote {out}")
