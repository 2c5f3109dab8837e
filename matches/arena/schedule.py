"""Who plays whom, in what order, with which colours and seeds."""

import hashlib
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from matches.arena.game import GamePlan
from matches.arena.hosts import Side
from matches.arena.results import Rules

Pairing = tuple[int, int]


class Fixture(NamedTuple):
    """One game of the schedule. `white` and `black` index the sides; the two games of a `pair` swap them."""

    number: int
    pair: int
    white: int
    black: int


def pairings(side_count: int, gauntlet: bool) -> list[Pairing]:
    """Everyone against everyone or, in a gauntlet, the first side against the rest."""
    return [pairing for pairing in itertools.combinations(range(side_count), 2) if not gauntlet or pairing[0] == 0]


def schedule(opponents: Sequence[Pairing], games: int) -> list[Fixture]:
    """Schedules `games` for each pairing, two at a time, so that a longer schedule extends a shorter one."""
    fixtures = []
    for first_game in range(0, games, 2):
        for index, (first, second) in enumerate(opponents):
            pair = first_game // 2 * len(opponents) + index
            both = [Fixture(2 * pair + 1, pair, first, second), Fixture(2 * pair + 2, pair, second, first)]
            fixtures += both[: games - first_game]
    return fixtures


def derived_seed(*numbers: int) -> int:
    """A seed that depends on these numbers alone. It has 31 bits, which every generator accepts."""
    return int.from_bytes(hashlib.sha256(repr(numbers).encode()).digest()[:4]) >> 1


def plan_game(fixture: Fixture, sides: Sequence[Side], rules: Rules, seed: int) -> GamePlan:
    """The plan of one scheduled game. Each side keeps one seed through both games of a pair."""
    white_seed, black_seed = (derived_seed(seed, fixture.pair, side) for side in (fixture.white, fixture.black))
    return GamePlan(sides[fixture.white], sides[fixture.black], white_seed, black_seed, rules)
