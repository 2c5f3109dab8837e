"""The analysis of one turn, as JSON and as text."""

from collections.abc import Iterator
from typing import Any

import chess
import numpy as np

from bot.policy import Explanation
from bot.settings import Settings
from matches.games.analysis.advice import Advice, AdvisedChoice, AdvisedOption, advice_for
from matches.games.analysis.names import option_name, played_names, reply_name
from matches.games.analysis.policy_text import policy_lines
from matches.games.analysis.questions import Question
from matches.support.progress import progress
from tree_builder.rules.convert import unpack_board

STOPS = {
    "settled": "no rival could be better",
    "rollouts": "the budget was spent",
    "book": "it came from the book",
}
LOOKS_LISTED = 4
SUMMARY_KEYS = {"belief", "stop", "rollouts"}
MOVE_KEYS = {"unseen", "unseen_worth", "replies"}


def answer(question: Question, settings: Settings) -> Advice:
    turns = len(question.side.turns)
    found = advice_for(question.side, settings, [turns], outcomes=settings.tree_boards)
    [advice] = filter(None, progress(found, "Following", total=turns, leave=False, unit=" turns", delay=1))
    return advice


def _played(question: Question, advice: Advice) -> dict[str, str | None] | None:
    if not question.was_played:
        return None
    turn = question.side.turns[-1]
    return {
        "sense": None if turn.sense is None else chess.square_name(turn.sense),
        "move": str(turn.move.requested or "pass") if turn.move else None,
        "taken": str(turn.move.taken or "pass") if turn.move else None,
        "sense_as": advice.sense.played_as,
        "move_as": advice.move.played_as,
    }


def _is_tried(option: AdvisedOption) -> bool:
    """Whether the option has an estimate. The paper's learners have none before an action's first episode."""
    return bool(option.rollouts or option.lower > 0 or option.upper < 1)


def _as_data(option: AdvisedOption, exclude: set[str] | None = None) -> dict[str, Any]:
    return option.model_dump(exclude=exclude) | ({} if _is_tried(option) else {"value": None})


def _explanation(advice: Advice) -> Explanation | None:
    """The policy behind the sense. On a known board any sense will do, so it is the policy behind the move."""
    return (advice.move if advice.sense.belief.boards == 1 else advice.sense).explanation


def as_json(question: Question, advice: Advice) -> dict[str, Any]:
    sense, move, explanation = advice.sense, advice.move, _explanation(advice)
    return {
        "color": chess.COLOR_NAMES[question.side.color],
        "turn": len(question.side.turns),
        "played": _played(question, advice),
        "senses": [_as_data(option, MOVE_KEYS) for option in sense.options],
        "moves": [_as_data(option) for option in move.options],
        "looks": move.looks,
        "before_sense": sense.model_dump(include=SUMMARY_KEYS),
        "after_sense": move.model_dump(include=SUMMARY_KEYS),
        **(explanation.model_dump() if explanation else dict.fromkeys(Explanation.model_fields)),
    }


def _row(option: AdvisedOption, boards: list[chess.Board] | None) -> str:
    """One option's row. `boards` are the likely boards if the option is a move, and None if it is a sense."""
    name = option_name(boards, option.action) if boards else option.action
    value = f"{option.value:5.3f}  {option.lower:4.2f} to {option.upper:4.2f}" if _is_tried(option) else "not tried"
    row = f"  {name:<7} {value:<19}"
    if boards:
        unseen, expected = "-" if option.unseen is None else f"{option.unseen:.0%}", "none"
        for reply in (option.replies or [])[:1]:
            expected = f"{reply_name(boards, option.action, reply.action)} {reply.chance:.0%}"
        row += f"  {unseen:>6}  {expected:<14}"
    return row


def _table(
    choice: AdvisedChoice, played: str | None, name: str | None, boards: list[chess.Board] | None
) -> Iterator[str]:
    """The table of a choice's options. `played` is the action that was taken, and `name` is how it is written."""
    kind = "move" if boards else "sense"
    yield f"  {kind:<7} value  bounds" + ("        unseen  expected reply" if boards else "")
    mark = "<- played" if played == choice.played_as else f"<- comes to the same as {name or f'no {kind}'}"
    for option in choice.options:
        yield f"{_row(option, boards)}  {mark if option.action == choice.played_as else ''}".rstrip()
    if played and not choice.played_as:
        yield f"  {name} was played, and is not among these."
    yield f"  Stopped after {choice.rollouts:,.0f} rollouts: {STOPS[choice.stop]}."


def _boards(choice: AdvisedChoice) -> str:
    belief = choice.belief
    if belief.boards == 1 and belief.complete:
        return "the board is known"
    return (
        f"{belief.boards:,}{'' if belief.complete else '+'} boards, the likeliest at {belief.likeliest[0].weight:.0%}"
    )


def _lines(question: Question, advice: Advice) -> Iterator[str]:
    name, played = chess.COLOR_NAMES[question.side.color].capitalize(), _played(question, advice) or {}
    sense, move = advice.sense, advice.move
    boards = [unpack_board(board) for board in advice.likely.boards[np.argsort(-advice.likely.weights, kind="stable")]]
    best = option_name(boards, move.options[0].action)
    requested, taken = played_names(boards[0], advice.turn.move) if advice.turn.move else (None, None)
    if question.was_played:
        yield f"{name}'s turn {len(question.side.turns)}: {_boards(sense)}."
        yield f"Barreleye would sense {sense.options[0].action}. {name} sensed {played['sense'] or 'nothing'}."
        yield from _table(sense, played["sense"], played["sense"], None)
        yield ""
        yield f"After that: {_boards(move)}."
        result = "" if taken == requested else ", which failed" if taken == "pass" else f", which became {taken}"
        made = f"requested {requested}{result}" if requested else "made no move"
        yield f"Barreleye would play {best}. {name} {made}."
    else:
        yield f"{name} to move: {_boards(move)}, so any sense will do."
        yield f"Barreleye would play {best}."
    yield from _table(move, played.get("move"), requested, boards)
    if move.looks:
        likeliest = sorted(move.looks.items(), key=lambda look: -look[1])[:LOOKS_LISTED]
        yield f"  It expects them to sense {', '.join(f'{square} {chance:.0%}' for square, chance in likeliest)}."
    if explanation := _explanation(advice):
        yield ""
        yield from policy_lines(explanation)


def as_text(question: Question, advice: Advice) -> str:
    return "\n".join(_lines(question, advice))
