"""`barreleye scout`."""

import contextlib
import json
from pathlib import Path

import click

from matches.commands._options import plain_errors
from matches.support.outputs import HTML_COMMENT, Kind, claimed, force_option

PAGE = Kind("a scouting page", comment=HTML_COMMENT)

EPILOG = """
Senses, misses and predicted moves are counted over the first 100 turns of a game, so that one endless game does not
outweigh the rest. A game between two players of one name counts from both sides.

A piece is loose if it is a knight, bishop, rook or queen that is attacked and undefended. A chance is in sight if that
turn's sense, or the capture just before it, showed the opposing piece. One that stays counts on every turn.

\b
The chances that a player can miss:
  king_capture     It can take the king, and does not.
  check            Otherwise its king is attacked and some move saves it,
                   but it stays attacked.
  loose_piece      With neither king attacked, an opposing piece is loose,
                   and it takes nothing worth as much as the best such
                   piece.
  own_loose_piece  Likewise its own most valuable loose piece stays there,
                   loose, and it takes nothing worth as much.

\b
The endings describe the last turn. `report` finds the turn that decided a
game:
  clock, resigned   Its time ran out; it resigned or forfeited.
  adjudicated       The match stopped the game as lost.
  mated             No move saved its king.
  check_unseen, check_seen
                    It stayed in a check that was not, or was, in sight.
  moved_into_check  It was not in check before its move.

Bits are the mean of -log2 of the chance that a model gave to what the player did. The nearer they are to those of a
random guess, the more `fit` may find. The shipped model was fitted on ladder games, so it does better on those very
games than on new ones. Moves are predicted on the true board, without the search that the bot adds for its likeliest
boards, so `fit` reports somewhat different bits. A sense needs the player's belief, so senses are a sample: the first
30 turns of at most 10 games, drawn by a hash of their moves.

\b
Keys of --json:
  games, wins, draws, losses, unfinished, by_color
                         An unfinished game has no result.
  score, score_interval  Of the finished games, with a 95% interval.
  openings               By colour, its `first_moves` and its `lines` of
                         three requested moves, with their results. A
                         request that was not taken as it stood reads "e4xd5
                         (failed)" or "Qh5-e8 (became Qh5xf7)".
  senses                 By colour, the `centres`, in all and for `stages`
                         of the game; and `habits`, each with the `turns` on
                         which it could show and the `times` that it did.
  misses                 For each chance, its `turns`, those `missed` and
                         those `missed_in_sight`.
  endings                For each, its `games`, their `median_turn`, and in
                         how many it was `a_piece_down`, by 3 pawns or more.
  clock_losses           Each `game`, with its `turn` and the player's
                         `material_lead` in pawns. A history holds no times.
  prediction             Under the shipped model, `moves` and `senses`, each
                         with `bits` and `uniform_bits`, or null if there
                         were none. `first_guess` is the share of the moves
                         that it thought likeliest.
  own_prediction         The same under the `model` that your settings give
                         for this player, or null if that is mixture. A
                         model of moves alone has no `senses`.
  learned                From your rivals_dir, or null: `games`, the
                         likeliest `type`, and for `moves` and `senses` the
                         `share` of what was learned that is used, and the
                         `bits_saved` in its latest games.
  unreadable, copies, without_history, skipped
                         Counts of files; see `barreleye --help`.

Without --player the keys are `games`, `players` and the counts of files.
"""


@click.command(epilog=EPILOG)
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
        files = GameFiles(paths, players=[] if player is None else [player])
        if out:
            files.spare(out)
            output = stack.enter_context(claimed(out, PAGE, force))
        figures = Scout(files).everyone() if player is None else Scout(files).profile(user_settings())
        page = roster_page(figures) if player is None else profile_page(figures)
        click.echo(json.dumps(figures) if as_json else as_text(*page))
        if out:
            output.write(as_page(*page))
            click.echo(f"Wrote {out}", err=True)
    if files.unreadable:
        raise SystemExit(1)
