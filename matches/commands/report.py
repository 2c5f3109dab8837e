"""`barreleye report`."""

import contextlib
import json
from pathlib import Path

import click

from matches.commands._options import plain_errors
from matches.support.outputs import HTML_COMMENT, Kind, changing, claimed, force_option

INDEX = Kind("a report of losses", comment=HTML_COMMENT)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--player", metavar="NAME", help="Whose losses. By default a match's first side, or the records' bot.")
@click.option(
    "--records",
    multiple=True,
    metavar="PATH",
    type=click.Path(path_type=Path),
    help="Decision records of the same games, to say more. May be repeated.",
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="Also write an HTML page, NAME.html, and a review of each loss in the folder NAME-reviews.",
)
@click.option(
    "--rise",
    metavar="TURNS",
    type=click.IntRange(1),
    help="Also say how fast the true board's value rose, over so many turns from the start.",
)
@click.option("--max-boards", type=click.IntRange(1, 20_000_000), help="The cap on the belief, as for `review`.")
@click.option("--workers", type=click.IntRange(1, 1024), show_default="one a core", help="Games examined at once.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@force_option
def command(
    paths: tuple[Path, ...],
    player: str | None,
    records: tuple[Path, ...],
    out: Path | None,
    rise: int | None,
    max_boards: int | None,
    workers: int | None,
    as_json: bool,
    force: bool,
) -> None:
    """Give the score of one side, and for each of its losses the turn that decided it and the cause.

    PATHS are match folders, folders of decision records or other games, or zip archives of them. The settings are
    those that played, if the games store them, and otherwise come from BARRELEYE_CONFIG. A bad file is named and the
    rest go on; the exit status is then 1.
    """
    from matches.games.replay.reading import GameFiles
    from matches.games.report.entries import entries_of, read_entries
    from matches.games.report.findings import Method, findings, lost_among
    from matches.games.report.page import report_page
    from matches.games.report.review_pages import ReviewPages
    from matches.support.pages import as_page, as_text
    from matches.support.user_settings import user_settings

    with plain_errors("Stopped."), contextlib.ExitStack() as stack:
        settings, files = user_settings(), GameFiles(paths, records)
        if out:
            files.spare(out)
            output = stack.enter_context(claimed(out, INDEX, force))
            change = stack.enter_context(changing(output.path.parent))
        if not (entries := entries_of(read_entries(files), player)):
            raise click.ClickException("there is no readable game of that side to report")
        pages = ReviewPages(output, [each.path for each in lost_among(entries)], force, change) if out else None
        method = Method(settings, max_boards, workers, pages, rise)
        figures = findings(entries, files.left_out, method)
        page = report_page(figures)
        click.echo(json.dumps(figures) if as_json else as_text(*page))
        if pages:
            pages.write_index(as_page(*page))
    if out:
        click.echo(f"Wrote {out}", err=True)
    if files.unreadable:
        raise SystemExit(1)
