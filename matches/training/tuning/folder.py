"""The folder of a study: a match's folder that also keeps the values dealt in each game.

Its files are:

    study.json               The format's version, the plan, the start, the seed, each parameter's values, and what
                             identifies each side. A run that differs is refused.
    games/, results/, logs/  The games of the search, as in a match's folder.
    deals/                   For each game, the opponent, our colour, and each side's values as places in the lists of
                             study.json.
    match-*/                 The fresh games of a winner, as a match's folder. A winner that is found again keeps its
                             games.
    best.toml                The winner as a settings file, with the verdict and a checksum as comments.
    report.html              The verdict, all in which the winner differs from the defaults, and each effect with its
                             interval.
"""

import json
import math
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import BaseModel, TypeAdapter

from bot.settings import Settings
from bot.tunables import PARAMETERS
from matches.arena import report
from matches.arena.folder import LARGEST_FILE_MB, FolderError, MatchFolder
from matches.arena.game import PlayedGame
from matches.arena.incidents import Incidents, incidents_in
from matches.arena.results import ColorName, Conduct, GameResult
from matches.arena.schedule import schedule
from matches.arena.tally import Standings
from matches.support.outputs import HASH_COMMENT, HTML_COMMENT, Kind, read_at_most
from matches.training.tuning.model import Game
from matches.training.tuning.search import Deal
from matches.training.tuning.space import Axis

BEST_FILE, PAGE_FILE = "best.toml", "report.html"
TRIALS_FILE = "study.sqlite"  # of format 1
BEST = Kind("a study's best settings", comment=HASH_COMMENT)
PAGE = Kind("a study's report", comment=HTML_COMMENT)
SHORTEST_TURN_SECONDS = 1e-4


class Study(BaseModel, frozen=True):
    """What study.json says about reading the games, so that a later bot needs none of today's parameters for it."""

    plan: dict[str, Any]
    ablate: bool
    axes: list[Axis]
    mechanisms: dict[str, dict[str, str]]
    """In an ablation, the name and description of the mechanism that each parameter switches off."""
    start: dict[str, Any]
    defaults: dict[str, Any]
    """The default of each parameter that is on an axis or in `start`."""

    @property
    def opponents(self) -> list[str]:
        return list(dict.fromkeys(self.plan["opponents"]))


class Outcome(NamedTuple):
    game: Game
    our_incidents: Incidents
    their_incidents: Incidents
    seconds: float

    @property
    def counts(self) -> bool:
        """Whether the game informs the model. Another bot's forfeit says nothing about our values, but our own does."""
        return self.game.theirs is not None or not (self.their_incidents.forfeits or self.their_incidents.dead_engines)


def defaults_of(names: Iterable[str]) -> dict[str, Any]:
    defaults = Settings().model_dump(mode="json") | {name: each.default for name, each in PARAMETERS.items()}
    return {name: defaults.get(name) for name in names}


def _log_time(conduct: Conduct) -> float:
    return math.log(max((conduct.processor_seconds or 0) / max(conduct.turns, 1), SHORTEST_TURN_SECONDS))


def outcome_of(deal: Deal, result: GameResult) -> Outcome:
    colors: list[ColorName] = ["white", "black"] if deal.is_white else ["black", "white"]
    ours, theirs = (getattr(result, color) for color in colors)
    log_time = _log_time(ours) - (0 if deal.theirs is None else _log_time(theirs))
    game = Game(deal.opponent, deal.is_white, deal.ours, deal.theirs, result.points(colors[0]), log_time)
    return Outcome(
        game, incidents_in(result, colors[0]), incidents_in(result, colors[1]), ours.seconds + theirs.seconds
    )


def confirmation_name(winner: Mapping[str, Any]) -> str:
    """The folder of a winner's match. A winner that is found again keeps its match, and gets no second chance."""
    return f"match-{zlib.crc32(json.dumps(winner).encode()):010}"


class StudyFolder(MatchFolder):
    kind, version = "study", 2
    reader = "tune --show"
    _DEAL = TypeAdapter(Deal)

    def run_files(self) -> Iterator[Path]:
        yield from super().run_files()
        if self.description_file.exists():
            yield from self.path.glob("deals/[0-9]*.json")
            for description in self.path.glob("match-[0-9]*/match.json"):
                yield from MatchFolder(description.parent).run_files()
            yield from (self.path / name for name in (BEST_FILE, PAGE_FILE, TRIALS_FILE, f"{TRIALS_FILE}-journal"))

    def objection(self, description: dict[str, Any]) -> str | None:
        if self.description_file.exists() and (self.path / TRIALS_FILE).exists():
            return f"{self.path} holds an earlier release's trials, which cannot be extended. `tune --show` prints them"
        return super().objection(description)

    def add(self, deal: Deal, game: PlayedGame) -> None:
        """The deal is written first, and counts once the game has a result."""
        self.write(f"deals/{deal.number:05}.json", json.dumps(deal._asdict()).encode())
        self.save(deal.number, game)

    def outcomes(self, study: Study) -> dict[int, Outcome]:
        """The outcomes of the search's games, by game number and in order."""
        results = sorted(self.results().items())
        return {number: outcome_of(self._deal(number, study), result) for number, result in results}

    def _deal(self, number: int, study: Study) -> Deal:
        file = self.path / f"deals/{number:05}.json"
        try:
            deal = self._DEAL.validate_json(read_at_most(file, LARGEST_FILE_MB))
            for levels in filter(None, [deal.ours, deal.theirs]):
                if not all(0 <= level < len(axis.values) for axis, level in zip(study.axes, levels, strict=True)):
                    raise ValueError("no such level")
        except (ValueError, FileNotFoundError):
            raise FolderError(
                f"{file} is missing or damaged; delete results/{file.name} to play that game again"
            ) from None
        return deal

    def confirmation_report(self, name: str) -> dict[str, Any] | None:
        """The report of the match in that subfolder, or None if it has no game yet."""
        if not (results := MatchFolder(self.path / name).results()):
            return None
        standings = Standings(["tuned", "defaults"])
        for fixture in schedule([(0, 1)], max(results)):
            if fixture.number in results:
                standings.add(fixture, results[fixture.number])
        return report.match_json(standings, None)
