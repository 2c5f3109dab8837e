"""`barreleye scout`."""

import contextlib
import json
from pathlib import Path

import click

from matches.commands._options import plain_errors
from matches.support.outputs import HTML_COMMENT, Kind, claimed, force_option

PAGE = Kind("a scouting page", comment=HTML_COMMENT)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--player", metavar="NAME", help="Whom to scout. Without it, the players are listed.")
@click.option("--out", type=click.Path(path_type=Path), help="Also write it as an HTML page.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@force_option
def command(paths: tuple[Path, ...], player: str | None, out: Path | None, as_json: bool, force: bool) -> None:
    """List the players in recorded games, or sum up how one of them opens, senses, errs and loses.

    PATHS are game files, or folders or zip archives of them. A bad file is named and the rest go on; the exit status
    is then 1.
    """
    from matches.games.replay.reading import GameFiles
    from matches.games.scout.page import profile_page, roster_page
    from matches.games.scout.profile import Scout
    from matches.support.pages import as_page, as_text
    from matches.support.user_settings import user_settings

    with plain_errors("Stopped. No page was written."), contextlib.ExitStack() as stack:
        files = GameFiles(paths)
        if out:
            files.spare(out)
            output = stack.enter_context(claimed(out, PAGE, force))
        figures = Scout(files).everyone() if player is None else Scout(files).profile(player, user_settings())
        page = roster_page(figures) if player is None else profile_page(figures)
        click.echo(json.dumps(figures) if as_json else as_text(*page))
        if out:
            output.write(as_page(*page))
            click.echo(f"Wrote {out}", err=True)
    if files.unreadable:
        raise SystemExit(1)
