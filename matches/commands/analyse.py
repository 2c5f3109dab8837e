"""`barreleye analyse`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from matches.commands._options import plain_errors

if TYPE_CHECKING:
    from matches.games.analysis.questions import Question

ROLLOUTS = 8000


def _question(game: Path | None, color: str | None, turn: int | None, fen: str | None) -> "Question":
    from matches.games.analysis.questions import QuestionError, about_a_board, about_a_game
    from matches.games.replay.reading import GameFileError, read_game

    try:
        if game and color and turn and fen is None:
            return about_a_game(read_game(game), color == "white", turn)
        if game or turn or fen is None:
            raise click.UsageError("Give GAME with --color and --turn, or else --fen.")
        question = about_a_board(fen)
    except GameFileError as error:
        raise click.ClickException(str(error)) from None
    except QuestionError as error:
        raise click.ClickException(f"{game or '--fen'}: {error}") from None
    if color and question.side.color != (color == "white"):
        raise click.UsageError(f"In that FEN, {color} is not the side to move.")
    return question


@click.command()
@click.argument("game", required=False, type=click.Path(path_type=Path))
@click.option("--color", type=click.Choice(["white", "black"], case_sensitive=False), help="The side to advise.")
@click.option("--turn", type=click.IntRange(min=1), help="That side's turn, counted from 1.")
@click.option("--fen", help="A board that is known, instead of GAME.")
@click.option(
    "--rollouts",
    type=click.IntRange(1, 10**9),
    show_default=f"rollouts_per_turn, or else {ROLLOUTS:,}",
    help="The work budget of the turn.",
)
@click.option("--seed", type=click.IntRange(min=0), show_default="the settings', or else 0", help="Seeds the planner.")
@click.option("--json", "wants_json", is_flag=True, help="Print one JSON object.")
def command(
    game: Path | None,
    color: str | None,
    turn: int | None,
    fen: str | None,
    rollouts: int | None,
    seed: int | None,
    wants_json: bool,
) -> None:
    """Show what Barreleye would sense and play on one turn, knowing only what that side knew.

    GAME is a reconchess game history or a decision record, and may lie in a zip archive, as in games.zip/7.json.
    The settings come from BARRELEYE_CONFIG.
    """
    with plain_errors("Stopped."):
        from matches.games.analysis.advice import on_a_budget
        from matches.games.analysis.answers import answer, as_json, as_text
        from matches.support.user_settings import user_settings

        question = _question(game, color, turn, fen)
        settings = user_settings().against(question.opponent)
        advice = answer(question, on_a_budget(settings, rollouts or settings.rollouts_per_turn or ROLLOUTS, seed))
    click.echo(json.dumps(as_json(question, advice)) if wants_json else as_text(question, advice))
