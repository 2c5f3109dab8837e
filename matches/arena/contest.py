"""Runs a match or a tournament: plays the games that its folder lacks, saves each, and counts the results."""

import contextlib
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
from matches.arena.workers.executor import Executor
from matches.arena.workers.jobs import Job
from matches.support.identity import differences
from matches.support.progress import progress_bar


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


def _stored_sides(contest: Contest, folder: MatchFolder) -> list[tuple[Side, dict[str, Any]]]:
    """Each side with its stored description. Empty unless the folder holds these bots, in this version or another.

    A side without a NAME is called by its path, which changes when it is moved. So it takes its stored name.
    """
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):  # Claiming the folder says why.
        pairs = list(zip(contest.sides, (folder.stored_description() or {})["sides"].items(), strict=True))
        for side, (name, stored) in pairs:
            wanted = side.description_in_version(stored) if name == side.name else side.description()
            if any(differences(stored, wanted)):
                return []
        return [(dataclasses.replace(side, name=name), stored) for side, (name, stored) in pairs]
    return []


def _progress(contest: Contest, games: int, folder: MatchFolder) -> tuple[Standings, list[Fixture]]:
    """Returns the standings from the games in the folder, and the games that remain to be played."""
    fixtures = {fixture.number: fixture for fixture in schedule(contest.pairings, games)}
    standings = Standings([side.name for side in contest.sides])
    for number, result in sorted(folder.results().items()):
        if number not in fixtures:
            raise FolderError(f"{folder.path} holds a longer match than --games {games}")
        standings.add(fixtures.pop(number), result)
    return standings, list(fixtures.values())


def _finished(
    contest: Contest, games: int, folder: MatchFolder, is_decided: Callable[[Standings], bool]
) -> Standings | None:
    """The result, if the folder holds the whole of this contest as any version of its bots played it."""
    stored_sides = _stored_sides(contest, folder)
    as_played = contest.description() | {"sides": {side.name: stored for side, stored in stored_sides}}
    if not stored_sides or folder.objection(as_played):
        return None
    standings, fixtures = _progress(contest, games, folder)
    changed = (side for side, stored in stored_sides if any(differences(stored, side.description())))
    standings.other_versions = [side.name for side in changed]
    return standings if not fixtures or is_decided(standings) else None


def run_contest(
    contest: Contest,
    games: int,
    out: Path,
    executor: Executor,
    live_line: Callable[[Standings], str],
    is_decided: Callable[[Standings], bool] = lambda _: False,
    force: bool = False,
) -> Standings:
    """Plays until each pairing has had `games` or the contest is decided.

    A finished folder is only read, even if another version of a bot played it. With `force` it is played anew then.
    """
    folder = MatchFolder(out)
    if stored_sides := _stored_sides(contest, folder):
        contest = dataclasses.replace(contest, sides=[side for side, _ in stored_sides])
        with folder.held():
            if not force and (finished := _finished(contest, games, folder, is_decided)):
                return finished
    with claimed_folder(folder, contest.description(), force):
        standings, fixtures = _progress(contest, games, folder)
        if not fixtures or is_decided(standings):
            return standings
        with executor.open() as workers, progress_bar(standings.games + len(fixtures), standings.games) as bar:
            for fixture, game in workers.run((fixture, game_job(fixture, contest)) for fixture in fixtures):
                folder.save(fixture.number, game)
                standings.add(fixture, game.result)
                bar.set_postfix_str(
                    "; ".join(filter(None, [live_line(standings), standings.incident_text])), refresh=False
                )
                bar.update()
                if is_decided(standings):
                    break
    return standings
