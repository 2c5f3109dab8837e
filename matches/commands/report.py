"""`barreleye report`."""

import contextlib
import json
from pathlib import Path

import click

from matches.commands._options import plain_errors
from matches.support.outputs import HTML_COMMENT, Kind, changing, claimed, force_option

INDEX = Kind("a report of losses", comment=HTML_COMMENT)

EPILOG = """
Without --player, the side is a run's first side, or the bot that wrote a decision record. In other games it is the side
with the same name as those, or else the one player who is in all of them. If that would join two players who met,
--player is asked for.

The reviews take most of the time of --out. They replace an earlier report's pages in one step, and spare those that you
have edited.

A loss is examined with the loser's settings from its decision record, or else from match.json, or else from
BARRELEYE_CONFIG. Its review shows both sides under those settings. A model or network that they name is looked for from
the current folder, beside the settings file and in the folders above the game; a match knows it by its digest. If it is
gone, your own setting stands in, and standard error says so. The same goes for a module:Class that your own settings do
not name, since a game's file must not run code.

--rise 20 sums what the side's value gained from the start to the end of turn 20, or of a shorter game, and divides by
the turns played. It always uses BARRELEYE_CONFIG, so that two bots are measured alike. Its 95% interval is a normal
approximation, and is too narrow below about 20 games.

\b
Keys of --json:
  players                The names under which the side played.
  games, wins, draws, losses, unfinished
                         `games` is the sum of the others.
  score, score_interval  Of the finished games. In a match the interval is
                         by pairs, as `match` gives it.
  forfeits               The games that it lost, and those that it won, by
                         forfeit or on time.
  unreadable, copies, without_history, skipped
                         Counts of files; see `barreleye --help`.
  rise                   Null without --rise. Otherwise `turns`, `games`,
                         `per_turn` and `interval`; the last two are null
                         below two games.
  causes                 The losses by cause, commonest first.
  lost_games             An object for each, with the keys below.

\b
Keys of a lost game:
  game, color, opponent, turn, cause, detail
                  Its path and its row. Turns count from 1.
  review          The path of its page from the index, or null.
  settings        Where they came from: record, match or config.
  opponent_model  The model that was used.
  evidence        `move`, the best `reply`, `value_before`, `value_after`,
                  `danger` and `true_weight`. Null for the causes clock and
                  forfeit.
  record          From a decision record, the choice's `value`, `unseen`,
                  `unseen_worth` and `stop`, and the belief's `boards` and
                  `complete`. Otherwise null.
"""


@click.command(epilog=EPILOG)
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
