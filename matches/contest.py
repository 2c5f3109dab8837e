"""Runs a match or a tournament: plays what its folder still lacks, saves each game, and counts."""

import dataclasses
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matches.arena.folder import FolderError, MatchFolder, claimed_folder
from matches.arena.game import GamePlan, PlayedGame, play_game
from matches.arena.hosts import Side
from matches.arena.results import Rules
from matches.arena.schedule import Fixture, Pairing, plan_game, schedule
from matches.arena.tally import Standings
from matches.progress import progress_bar
from matches.workers.jobs import Job
from matches.workers.venue import Venue


@dataclass(frozen=True)
class Contest:
    sides: list[Side]
    pairings: list[Pairing]
    rules: Rules
    seed: int

    def description(self) -> dict[str, Any]:
        """What must not change between a run and its resumption. It holds no path that the user did not type."""
        sides = {side.name: side.description() for side in self.sides}
        rules = self.rules.model_dump(exclude={"setup_seconds", "adjudicate"})
        return {
            "sides": sides,
            "pairings": self.pairings,
            **rules,
            "seed": self.seed,
            "adjudicate": self.rules.adjudicate,
        }


def _play_as(plan: GamePlan, white: Side, black: Side) -> PlayedGame:
    return play_game(dataclasses.replace(plan, white=white, black=black))


def game_job(fixture: Fixture, contest: Contest) -> Job:
    plan = plan_game(fixture, contest.sides, contest.rules, contest.seed)
    return Job(_play_as, plan, (plan.white, plan.black))


def run_contest(
    contest: Contest,
    games: int,
    out: Path,
    venue: Venue,
    live_line: Callable[[Standings], str],
    is_decided: Callable[[Standings], bool] = lambda _: False,
    force: bool = False,
) -> Standings:
    """Plays until each pairing has had `games` or the contest is decided."""
    fixtures = {fixture.number: fixture for fixture in schedule(contest.pairings, games)}
    standings = Standings([side.name for side in contest.sides])
    with claimed_folder(MatchFolder(out), contest.description(), force) as folder:
        for number, result in sorted(folder.results().items()):
            if number not in fixtures:
                raise FolderError(f"{out} holds a longer match than --games {games}")
            standings.add(fixtures.pop(number), result)
        if not fixtures or is_decided(standings):
            return standings
        with venue.open() as workers, progress_bar(standings.games + len(fixtures), standings.games) as bar:
            for fixture, game in workers.run((fixture, game_job(fixture, contest)) for fixture in fixtures.values()):
                folder.save(fixture.number, game)
                standings.add(fixture, game.result)
                bar.set_postfix_str("; ".join(filter(None, [live_line(standings), standings.blame])), refresh=False)
                bar.update()
                if is_decided(standings):
                    break
    return standings
