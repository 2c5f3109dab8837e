"""Examines one lost game, for its row in the report and its review page. It can run in any process."""

import contextlib
import io
from typing import Any, NamedTuple

import chess

from bot.records import ChoiceRecord, GameRecord
from matches.arena.results import Forfeit
from matches.games.replay.parsing import ADJUDICATED
from matches.games.replay.positions import material_lead
from matches.games.replay.reading import OneSidedGame, RecordedGame
from matches.games.replay.scores import last_turn
from matches.games.report.causes import Cause, cause_of, true_weight
from matches.games.report.entries import presumed_loss
from matches.games.report.evidence import Evidence, gather
from matches.games.report.played import Played
from matches.games.review.analysis import ReviewError, analyse
from matches.games.review.page import render_page


class Loss(NamedTuple):
    game: RecordedGame | OneSidedGame
    color: chess.Color
    forfeit: Forfeit | None
    played: Played
    max_boards: int | None
    with_page: bool


class LossReport(NamedTuple):
    row: dict[str, Any]
    page: str | None


def _recorded(choice: ChoiceRecord) -> dict[str, Any]:
    chosen = choice.options[0].model_dump(include={"value", "unseen", "unseen_worth"}) if choice.options else {}
    belief = choice.belief.model_dump(include={"boards", "complete"})
    return {"value": None, "unseen": None, "unseen_worth": None} | chosen | belief | {"stop": choice.stop}


def _record_text(choice: ChoiceRecord) -> str:
    if not choice.options:
        return "Its planning failed on this turn."
    chosen = choice.options[0]
    unseen = "" if chosen.unseen is None else f", {chosen.unseen:.0%} to go unseen"
    return f"Its record: value {chosen.value:.2f}{unseen}, {choice.belief.boards:,} boards held."


def _on_the_board(evidence: Evidence) -> dict[str, Any]:
    allows = f" allows {evidence.reply}" if evidence.reply else ""
    detail = f"{evidence.move}{allows}: {evidence.value_before:.2f} to {evidence.value_after:.2f}."
    detail += f" Danger {evidence.danger:.0%}, true board {100 * true_weight(evidence):.3g}%."
    figures = {
        "move": evidence.move,
        "reply": evidence.reply,
        "value_before": round(evidence.value_before, 3),
        "value_after": round(evidence.value_after, 3),
        "danger": evidence.danger,
        "true_weight": float(f"{true_weight(evidence):.3g}"),
    }
    return {
        "turn": evidence.turn,
        "cause": cause_of(evidence),
        "detail": f"{detail} {_record_text(evidence.choice)}" if evidence.choice else detail,
        "evidence": figures,
        "record": _recorded(evidence.choice) if evidence.choice else None,
    }


def _off_the_board(turn: int, on_time: bool, detail: str, record: GameRecord | None) -> dict[str, Any]:
    choices = [each.move or each.sense for each in record.turns[-1:]] if record else []
    for choice in choices:
        if choice.seconds_left is not None:
            detail += f" Its last recorded choice took {choice.seconds:.1f} s of {choice.seconds_left:.1f} s left."
    cause, recorded = Cause.CLOCK if on_time else Cause.FORFEIT, next(map(_recorded, choices), None)
    return {"turn": turn, "cause": cause, "detail": detail, "evidence": None, "record": recorded}


def _without_history(record: GameRecord) -> dict[str, Any]:
    on_time = presumed_loss(record) == "timeout"
    detail = f"The bot was not told the end, and presumed {'that its time ran out' if on_time else 'it abandoned'}."
    return _off_the_board(max(len(record.turns), 1), on_time, detail, record)


def _row(loss: Loss) -> dict[str, Any]:
    game, color = loss.game, loss.color
    if isinstance(game, OneSidedGame):
        return _without_history(game.record)
    end = game.plies[-1].board_after() if game.plies else chess.Board()
    has_moved = any(ply.move for ply in game.plies[not color :: 2])
    if (end.king(color) is None or game.win_reason == ADJUDICATED) and has_moved:
        return _on_the_board(gather(game, color, loss.played.settings, loss.max_boards))
    if end.king(color) is None:
        row = _off_the_board(1, False, "Its king was taken before its first move.", None)
        return row | {"cause": Cause.UNSEEN_CHECK}
    on_time = loss.forfeit.kind == "timeout" if loss.forfeit else game.win_reason == "TIMEOUT"
    detail = "Its time ran out" if on_time else "It resigned"
    if loss.forfeit and not on_time:
        detail = f"{loss.forfeit.kind.capitalize()} ({loss.forfeit.cause})"
    if has_moved and game.plies[-1].move and end.turn == color:
        detail += " before its next sense"
    record = game.record if game.record and game.record.color == chess.COLOR_NAMES[color] else None
    return _off_the_board(
        last_turn(game, color), on_time, f"{detail}, at {material_lead(end, color):+} in material.", record
    )


def _page(loss: Loss) -> str | None:
    """The review page, or None for a game without a turn. Its progress is hidden, to spare the report's own bar."""
    with contextlib.suppress(ReviewError), contextlib.redirect_stderr(io.StringIO()):
        return render_page(analyse(loss.game, loss.played.settings, loss.max_boards))
    return None


def report_on(loss: Loss) -> LossReport:
    used = {"settings": loss.played.origin, "opponent_model": loss.played.settings.opponent_model}
    return LossReport(_row(loss) | used, _page(loss) if loss.with_page else None)
