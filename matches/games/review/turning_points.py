"""The plies that are worth a jump: where a side misjudged the board, lost value or lost the king."""

import math
from collections.abc import Sequence
from typing import Literal, TypedDict

from bot.records import GameRecord, OptionRecord
from matches.games.replay.plies import Ply
from matches.games.replay.positions import checkers
from matches.games.review.knowledge import Snapshot

MOST_PER_SIDE = 2
LEAST_RATIO, LEAST_FALL = 2.0, 0.05


class TurningPoint(TypedDict):
    """`size` orders points of one kind.

    - underweighted: the likeliest board's weight over the true one's, after the sense; infinite if that was dropped.
    - fall: the value that the move gave away on the true board.
    - shock: how far the bot's own value had fallen since its previous move.
    - stayed_in_check, moved_into_check: 1. It is the move after which the king was taken, however little it gave away.
    """

    kind: Literal["underweighted", "fall", "shock", "stayed_in_check", "moved_into_check"]
    ply: int
    size: float


def _largest(points: list[TurningPoint], least: float) -> list[TurningPoint]:
    """The largest few of each side, largest first."""
    ranked = sorted((point for point in points if point["size"] >= least), key=lambda point: -point["size"])
    by_side = ([point for point in ranked if point["ply"] % 2 == side][:MOST_PER_SIDE] for side in range(2))
    return sorted((point for side in by_side for point in side), key=ranked.index)


def underweighted(sensed: Sequence[Snapshot]) -> list[TurningPoint]:
    """`sensed` has the mover's belief after each sense. A run of turns without the true board counts once."""
    points = []
    for ply, snapshot in enumerate(sensed):
        if snapshot["truth"] or ply < 2 or sensed[ply - 2]["truth"]:
            size = snapshot["top_weight"] / snapshot["truth"] if snapshot["truth"] else math.inf
            points.append(TurningPoint(kind="underweighted", ply=ply, size=size))
    return _largest(points, LEAST_RATIO)


def falls(values: Sequence[float]) -> list[TurningPoint]:
    """`values` are White's, before each ply and at the end."""
    points = [
        TurningPoint(kind="fall", ply=ply, size=round((values[ply] - values[ply + 1]) * (-1) ** ply, 3))
        for ply in range(len(values) - 1)
    ]
    return _largest(points, LEAST_FALL)


def king_lost(plies: Sequence[Ply]) -> list[TurningPoint]:
    if len(plies) < 2 or plies[-1].board_after().king(loser := plies[-2].board.turn) is not None:
        return []
    was_in_check = checkers(plies[-2].board, loser)
    return [TurningPoint(kind="stayed_in_check" if was_in_check else "moved_into_check", ply=len(plies) - 2, size=1)]


def _has_value(option: OptionRecord) -> bool:
    return option.rollouts > 0 or option.lower == option.upper


def shocks(record: GameRecord, plies: int) -> list[TurningPoint]:
    own_plies = range(record.color == "black", plies, 2)
    values = {
        ply: turn.move.options[0].value
        for ply, turn in zip(own_plies, record.turns, strict=False)
        if turn.move and turn.move.options and _has_value(turn.move.options[0])
    }
    points = [
        TurningPoint(kind="shock", ply=ply, size=round(values[ply - 2] - value, 3))
        for ply, value in values.items()
        if ply - 2 in values
    ]
    return _largest(points, LEAST_FALL)
