"""Lays out the figures of `report` for a reader."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matches.games.replay.scores import score_text
from matches.games.report.causes import Cause
from matches.support.pages import Block, Heading, Link, Share, Table
from matches.support.text import counted

FIGURES = (
    "The two figures after a move are the value of the true board before and after it, from 0, a loss, to 1, a win.",
    "“Danger” is the chance that the move was about this bad, by what the loser could know.",
    "“True board” is the chance that the loser's belief gave to the real position, after its sense.",
    "The belief is our reconstruction from the loser's observations. Only a decision record tells what a bot thought.",
)
MEANINGS = {
    Cause.CLOCK: "its time ran out, whatever the position.",
    Cause.FORFEIT: "it resigned, crashed, hung or made an illegal action.",
    Cause.GAMBLE_SEEN: "it could know the danger, the move paid only if unseen, and the opponent found the piece.",
    Cause.DROPPED: "the belief lacked the real position, so it gave no warning.",
    Cause.UNSEEN_CHECK: "it stayed in a check that it had not been shown or could not count on.",
    Cause.INTO_CHECK: "its move exposed the king to a piece that it had not been shown or could not count on.",
    Cause.UNSEEN_MATE: "its move allowed a forced capture of the king, which the belief made unlikely.",
    Cause.UNSEEN_MOVE: "its move lost material to a threat that the belief made unlikely.",
    Cause.OUTPLAYED: "no other cause fits, and the real position had at least half of the belief.",
    Cause.OUTPLAYED_IN_DOUBT: "no other cause fits, and the real position had under half of the belief.",
}


def _caveats(figures: dict[str, Any]) -> Iterator[str]:
    lost, won = figures["forfeits"]
    if lost or won:
        yield f"{lost} lost and {won} won by forfeit or on time"
    if figures["without_history"]:
        yield f"{counted(figures['without_history'], 'record')} without a history, whose result is presumed or unknown"
    if figures["unreadable"]:
        yield counted(figures["unreadable"], "unreadable file")


def _rise_text(rise: dict[str, Any]) -> str:
    if rise["per_turn"] is None:
        return "The value's rise needs two games with a history."
    return (
        "Up to turn {turns} of {games} games, the value of the true board changed by {per_turn:+.4f} a turn"
        " (95% interval {interval[0]:+.4f} to {interval[1]:+.4f})."
    ).format_map(rise)


def _short_names(games: list[str]) -> list[str]:
    """The games' paths, without the folders that they all share."""
    levels = zip(*(Path(game).parent.parts for game in games), strict=False)
    shared = len(list(itertools.takewhile(lambda names: len(set(names)) == 1, levels)))
    return [str(Path(*Path(game).parts[shared:])) for game in games]


def _row(name: str, loss: dict[str, Any]) -> list[object]:
    step = f"{loss['turn']}-{loss['color']}-move"
    game = Link(name, Path(loss["review"]), step) if loss["review"] else name
    return [game, loss["color"].title(), loss["opponent"] or "-", loss["turn"], loss["cause"], loss["detail"]]


def report_page(figures: dict[str, Any]) -> tuple[str, list[Block]]:
    blocks: list[Block] = ["; ".join([score_text(figures), *_caveats(figures)])]
    if figures["rise"]:
        blocks.append(_rise_text(figures["rise"]))
    if lost := figures["lost_games"]:
        rows = list(map(_row, _short_names([loss["game"] for loss in lost]), lost))
        totals = [[cause, count, Share(count, len(lost))] for cause, count in figures["causes"].items()]
        blocks += [
            Heading("Losses"),
            Table(["Game", "As", "Against", "Turn", "Cause", "Detail"], rows, cards=True),
            *(FIGURES if any(loss["evidence"] for loss in lost) else ()),
            Heading("Causes"),
            Table(["Cause", "Losses", "Share"], totals),
            *(f"{cause.capitalize()}: {MEANINGS[cause]}" for cause in figures["causes"]),
        ]
    names = ", ".join(name or "(no name)" for name in figures["players"])
    return f"{names} lost {figures['losses']} of {counted(figures['games'], 'game')}", blocks
