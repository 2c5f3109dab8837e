"""Counts of results, from one side's point of view."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from matches.arena.incidents import Incidents, incident_text
from matches.arena.results import ColorName, Forfeit, GameResult
from matches.arena.schedule import Fixture
from matches.support.text import printable

OUTCOMES = {1.0: "wins", 0.5: "draws", 0.0: "losses"}


def no_games() -> dict[str, int]:
    return dict.fromkeys(OUTCOMES.values(), 0)


@dataclass
class Tally:
    outcomes: dict[str, int] = field(default_factory=no_games)
    by_color: dict[str, dict[str, int]] = field(default_factory=lambda: {"white": no_games(), "black": no_games()})
    by_reason: dict[str, dict[str, int]] = field(default_factory=lambda: defaultdict(no_games))
    points_by_pair: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))
    forfeits: dict[int, Forfeit] = field(default_factory=dict)
    """Each forfeit by this side, by game number."""
    totals: Counter[str] = field(default_factory=Counter)
    """The sum of each field of this side's Conduct."""

    def add(self, fixture: Fixture, result: GameResult, color: ColorName) -> None:
        points = result.points(color)
        for counts in (self.outcomes, self.by_color[color], self.by_reason[result.reason]):
            counts[OUTCOMES[points]] += 1
        self.points_by_pair[fixture.pair].append(points)
        if result.forfeit and result.winner != color:
            self.forfeits[fixture.number] = result.forfeit
        self.totals.update(getattr(result, color).model_dump(exclude_none=True))

    @property
    def games(self) -> int:
        return sum(self.outcomes.values())

    @property
    def points(self) -> float:
        return self.outcomes["wins"] + self.outcomes["draws"] / 2

    @property
    def pairs(self) -> list[list[float]]:
        return list(self.points_by_pair.values())

    @property
    def seconds_per_turn(self) -> float:
        return self.totals["seconds"] / max(self.totals["turns"], 1)

    @property
    def incidents(self) -> Incidents:
        return Incidents(len(self.forfeits), self.totals["errors"], self.totals["engine_died"])

    def __str__(self) -> str:
        return "+{wins} ={draws} -{losses}".format(**self.outcomes)


class Standings:
    """Each side's tally against everyone, and against each of its opponents."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.labels = list(map(printable, names))
        """The names as a terminal shows them."""
        self.other_versions: list[str] = []
        """The sides whose games were played by another version of the bot than today's."""
        self.games = 0
        self.overall = [Tally() for _ in names]
        self.against: dict[tuple[int, int], Tally] = defaultdict(Tally)
        self.with_live_engines = [Tally() for _ in names]
        """Leaves out the games in which either side's engine died."""

    def add(self, fixture: Fixture, result: GameResult) -> None:
        self.games += 1
        self._add_side(fixture, result, "white", fixture.white, fixture.black)
        self._add_side(fixture, result, "black", fixture.black, fixture.white)

    @property
    def incident_text(self) -> str:
        return incident_text(zip(self.names, (tally.incidents for tally in self.overall), strict=True))

    def _add_side(self, fixture: Fixture, result: GameResult, color: ColorName, side: int, opponent: int) -> None:
        self.overall[side].add(fixture, result, color)
        self.against[side, opponent].add(fixture, result, color)
        if not (result.white.engine_died or result.black.engine_died):
            self.with_live_engines[side].add(fixture, result, color)
