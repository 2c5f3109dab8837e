"""`barreleye review`."""

from pathlib import Path
from typing import Any

import click

from matches.commands._options import plain_errors
from matches.support.outputs import claimed, force_option

EPILOG = """
Each ply is two steps: the sense on the belief before it, then the move on the belief after it. The address ends in the
step, as in page.html#14-white-move or #end, so a link can lead to it. The page lists its keys. Point at, tap or Tab to
a square or an option, and the line under the boards describes it. On a board that Tab has reached, the arrows move from
square to square until Esc. Page Down and Page Up turn the part beneath the boards. A narrow window shows one board at a
time, and a low one keeps only the controls and that line on screen.

\b
The parts of the page:
  Could know            That side's own pieces, and the chance in percent of
                        an opposing piece on each square, with the likeliest
                        type drawn. A dashed ring marks a true piece that
                        was given under 50%. At the end the beliefs stay
                        those of the last turn.
  True board            The position, with its value from 0 to 1 and its
                        best move, by a search of at most 15,000 nodes. That
                        search sees everything, so a raid that worked
                        because it was hidden shows as a fall.
  Discs                 From a decision record: where the bot expected the
                        opponent to centre its next sense, in percent. They
                        stay for that sense.
  What the bot weighed  From a record: its senses and moves with value,
                        bounds and rollouts, the chosen one first; the
                        chance that a move goes unseen, and what that is
                        worth if there was time to work it out; why it
                        stopped; its likeliest boards; and the share of each
                        opponent type. An option with no rollout is "not
                        tried", unless its value is certain.
  What Barreleye would do
                        With --advise: what `analyse` shows, on every turn
                        of both sides. The played option has a dot, or a
                        ring if the request failed.
  The policy            From a record, and with --advise: the policy behind
                        the sense, and its challenger. Choosing an outcome
                        draws it on the board.
  Charts                The belief's size, the value, the true board's
                        weight and, from a record, the clock. Click, tap or
                        drag to go to a turn.
  Turning points        The move that lost the king, and up to two of each
                        other kind for each side; with a record, the bot's
                        come first. "Underweighted" is the likeliest board's
                        weight over the true board's after the sense, from 2
                        up. A "fall" is 0.05 or more that a move gave away
                        on the true board, or that the bot's own value lost
                        since its last move.

The beliefs are recomputed from each side's observations, with the settings in BARRELEYE_CONFIG and their table for that
side's opponent, not with those inside a record. They show what a side could know, whatever its bot did know. An
opponent model that raises an error stops the review.

A belief holds 20,000 boards, or 4,000,000 / plies if that is less, and always stays within memory_mb. The opponent
model weighs a hundredth of that cap, and at most modelled_boards. When the cap is hit the page says so, counts carry a
+, and the true board may be dropped where the bot would have kept it.

Advice takes 1,000 rollouts a turn, or 200,000 / plies if that is less. Its belief has the review's cap and its planner
goes on from turn to turn, so its figures differ a little from those of `analyse`.
"""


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


@click.command(epilog=EPILOG)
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
