"""`barreleye analyse`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from matches.commands._options import plain_errors

if TYPE_CHECKING:
    from matches.games.analysis.questions import Question

ROLLOUTS = 8000

EPILOG = """
The settings apply with their book and their table for that side's opponent. The moves follow the sense that was really
made, not the one advised. Earlier turns are followed but not planned, so the charge for repeating a move is missing.
The same observations, seed and budget give the same answer on one machine. A --fen is taken as the start of a game, and
the side to move is advised.

Of senses that tell the same boards apart, and of requests that take the same moves, one is listed and stands for the
others. A sense that tells less than another gets no value. The text marks a move as a capture if it is one on the
likeliest board. It ends with the policy as it was when the sense was chosen, or on a known board with that of the move.

\b
The columns:
  value           The chance of beating an equal, from 0 to 1. It includes
                  the planner's own preferences, such as the worth of a
                  sense's information and, only if a seed is given, the
                  noise of `whim`. An action that ucb-t or lucb-t never
                  played shows "not tried", and null in JSON.
  bounds          The planner's bounds on it. They are tuned, not proven,
                  and narrow as rollouts are spent.
  unseen          The chance that the opponent's next sense misses the move.
  expected reply  The opponent model's likeliest reply on the 32 likeliest
                  boards, and its chance.

\b
Keys of --json, in which moves are in UCI:
  color, turn     What was asked.
  senses, moves   The six best options and the one played, best first, each
                  with `action`, `value`, `lower`, `upper` and `rollouts`. A
                  move also has `unseen`; `unseen_worth`, the part of its
                  value that rests on the expected loss of the reply; and up
                  to three `replies`, each with `action` and `chance`.
  played          `sense`, the requested `move` and the `taken` one, each
                  null if there was none. `sense_as` and `move_as` name the
                  listed option that stands for it, or are null. The whole
                  is null with --fen.
  looks           After the best move, the chance of each sense of the
                  opponent's, or null.
  before_sense, after_sense
                  `belief`, `stop` and `rollouts`, as in a decision record.
  policy          `sense` and `outcomes`, the likeliest first. Null for a
                  turn from the book.
  challenger      The policy that may be better by most, with that
                  `advantage`. With the same sense it has only the outcomes
                  whose move differs. Null if there is none, and under ucb-t
                  and lucb-t.
  log10_policies  The number of policies in the tree, as a power of ten.
  informed_share  The share of them whose value a rollout informed, on
                  average. Null before any rollout.

An outcome has its `chance`; `seen`, the opposing pieces in the window; `fen`, the likeliest board; `move`; `value`; and
`next`, the policies for our next turn. Each of those also has its `chance` and the news that leads to it: the `taken`
move, its `capture` and the square where we `lost` a piece. Their values are by quiescence, and a line on which a king
is taken is not listed.

reconchess's own `rc-playback GAME bot.py white` leads the whole bot through one side of a game from the usual start,
and warns wherever the recorded sense or move differs from its choice.
"""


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


@click.command(epilog=EPILOG)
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
