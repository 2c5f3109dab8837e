"""Runs a rehearsal: the ladder, the client, and a thread for each game in play."""

import collections
import contextlib
import dataclasses
import queue
import tempfile
import threading
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matches.arena.contest import Contest
from matches.arena.folder import CLIENT_LOG, REHEARSAL_RECORDS, MatchFolder, claimed_folder
from matches.arena.hosts import borrowed_host, close_hosts
from matches.arena.rehearsal.client import Client
from matches.arena.rehearsal.faults import Faults
from matches.arena.rehearsal.game import BOT, LadderGame, play_ladder_game
from matches.arena.rehearsal.records import recording_into
from matches.arena.rehearsal.server import Ladder
from matches.arena.schedule import Fixture, plan_game, schedule
from matches.arena.tally import Standings
from matches.support.progress import progress_bar
from matches.support.text import PrintableError

SAMPLE_SECONDS = 0.25


class RehearsalFolder(MatchFolder):
    def objection(self, description: dict[str, Any]) -> str | None:
        """A rehearsal does not resume."""
        return f"{self.path} is not empty" if self.is_used else None


@dataclass
class Rehearsal:
    """What a rehearsal found."""

    folder: Path
    standings: Standings
    least_seconds_left: float
    injected: collections.Counter[str] = field(default_factory=collections.Counter)
    peak_process_bytes: int = 0
    peak_total_bytes: int = 0
    tracebacks: int = 0

    def add(self, game: LadderGame) -> None:
        self.standings.add(game.fixture, game.played.result)
        self.least_seconds_left = min(self.least_seconds_left, game.least_seconds_left)
        if game.abandonment:
            self.injected[game.abandonment] += 1


def _load_opponents(contest: Contest, fixtures: list[Fixture]) -> None:
    """Loads the first games' opponents, so that invitations are waiting. The client asks only every 5 s."""
    with contextlib.ExitStack() as hosts:
        for fixture in fixtures:
            hosts.enter_context(borrowed_host(contest.sides[max(fixture.white, fixture.black)]))


def _play_games(
    contest: Contest, fixtures: list[Fixture], at_once: int, ladder: Ladder, client: Client
) -> Generator[LadderGame, None, None]:
    waiting = collections.deque(fixtures)
    finished: queue.SimpleQueue[LadderGame | Exception] = queue.SimpleQueue()

    def play_waiting_games() -> None:
        while waiting:
            with contextlib.suppress(IndexError):
                fixture = waiting.popleft()
                try:
                    plan = plan_game(fixture, contest.sides, contest.rules, contest.seed)
                    finished.put(play_ladder_game(fixture, plan, ladder, client))
                except Exception as error:
                    finished.put(error)

    for _ in range(at_once):
        threading.Thread(target=play_waiting_games, daemon=True).start()
    try:
        for _ in fixtures:
            yield _next_game(finished, client)
    finally:
        waiting.clear()


def _next_game(finished: queue.SimpleQueue[LadderGame | Exception], client: Client) -> LadderGame:
    while client.is_running():
        client.sample_memory()
        with contextlib.suppress(queue.Empty):
            game = finished.get(timeout=SAMPLE_SECONDS)
            if isinstance(game, Exception):
                raise game
            return game
    raise PrintableError(f"rc-connect itself stopped, outside any game:\n{client.recent_output()}")


def rehearse(contest: Contest, games: int, at_once: int, faults: Faults, out: Path, force: bool = False) -> Rehearsal:
    """The contest is a gauntlet of the bot's, and `games` counts all its pairings together."""
    fixtures = schedule(contest.pairings, games + games % 2)[:games]
    found = Rehearsal(out, Standings([side.name for side in contest.sides]), contest.rules.seconds)
    with contextlib.ExitStack() as stack:
        stack.callback(close_hosts)
        folder = stack.enter_context(claimed_folder(RehearsalFolder(out), {"rehearsal": contest.description()}, force))
        records, scratch = out / REHEARSAL_RECORDS, Path(stack.enter_context(tempfile.TemporaryDirectory()))
        sides = [recording_into(records, side, scratch / f"{at}.toml") for at, side in enumerate(contest.sides)]
        contest = dataclasses.replace(contest, sides=sides)
        _load_opponents(contest, fixtures[:at_once])
        ladder = stack.enter_context(Ladder(faults, contest.seed))
        stack.enter_context(ladder.running())
        log = stack.enter_context((out / CLIENT_LOG).open("wb", buffering=0))
        client = Client(contest.sides[BOT], ladder.server_address[1], ladder.credentials, at_once, log)
        stack.callback(client.close)
        bar = stack.enter_context(progress_bar(games))
        for game in stack.enter_context(contextlib.closing(_play_games(contest, fixtures, at_once, ladder, client))):
            folder.save(game.fixture.number, game.played)
            found.add(game)
            tally = found.standings.overall[BOT]
            bar.set_postfix_str(f"{tally}, {len(tally.forfeits)} forfeited", refresh=False)
            bar.update()
    found.injected += ladder.injected
    found.peak_process_bytes, found.peak_total_bytes = client.peak_process_bytes, client.peak_total_bytes
    found.tracebacks = client.tracebacks
    return found
