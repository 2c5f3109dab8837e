"""The players in some games, and how each fared."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from bot.names import folded
from matches.games.replay.names import spellings
from matches.games.replay.players import Seat
from matches.games.replay.scores import Score, outcome_of


def roster(seats: Iterable[Seat]) -> list[dict[str, Any]]:
    """The players, most games first. Each has its commonest spelling, or None if the games name nobody."""
    names = []
    scores: dict[str, Score] = defaultdict(Score)
    for seat in seats:
        names.append(seat.name)
        scores[folded(seat.name)].add(outcome_of(seat.game, seat.color))
    players = [{"name": name, **scores[key].totals} for key, name in spellings(names).items()]
    return sorted(players, key=lambda player: -player["games"])
