"""How fast a side's value on the true board rises. It tells apart two bots that both win nearly every game."""

from collections.abc import Iterator, Sequence
from typing import Any

from bot.settings import Settings
from matches.arena.statistics import ratio_interval
from matches.games.replay.reading import RecordedGame
from matches.games.report.entries import Entry
from matches.games.review.verdicts import verdicts_on
from matches.support.progress import progress


def _gains(entries: Sequence[Entry], turns: int, settings: Settings) -> Iterator[tuple[float, float]]:
    """For each game that has any: what the side gained in its first turns, and how many of those were played."""
    for entry in progress(entries, "Values", unit=" games", delay=1):
        game = entry.game()
        if isinstance(game, RecordedGame) and (plies := [ply for ply in game.plies[: 2 * turns] if ply.move]):
            first, last = verdicts_on([plies[0].board, plies[-1].board_after()], settings)
            yield (last.value - first.value) * (1 if entry.color else -1), len(plies) / 2


def rise(entries: Sequence[Entry], turns: int, settings: Settings) -> dict[str, Any]:
    gains = list(_gains(entries, turns, settings))
    figures = {"turns": turns, "games": len(gains), "per_turn": None, "interval": None}
    if len(gains) < 2:
        return figures
    per_turn, low, high = (round(each, 5) for each in ratio_interval(gains))
    return figures | {"per_turn": per_turn, "interval": [low, high]}
