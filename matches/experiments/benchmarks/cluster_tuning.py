"""How busy the tuner keeps a cluster, and what it loses when a worker is killed. The games only sleep."""

import logging
import os
import random
import signal
import tempfile
import time
from pathlib import Path

import distributed

from bot.settings import Settings
from matches.arena.game import GamePlan, PlayedGame
from matches.arena.hosts import Side
from matches.arena.results import Conduct, GameResult
from matches.arena.workers.executor import Executor
from matches.arena.workers.jobs import Job
from matches.training.tuning.folder import Outcome, StudyFolder
from matches.training.tuning.plan import Plan
from matches.training.tuning.players import Players
from matches.training.tuning.search import Deal, Search
from matches.training.tuning.study import play_games

SHORTEST_SECONDS, LONGEST_SECONDS = 1, 7  # as real games at 200 rollouts a turn
GAMES_A_WORKER = 25


def _sleep(task: tuple[GamePlan, Path], *_: Side) -> PlayedGame:
    """A game that only sleeps. It logs its end on disk, so that the count of games does not rest on the tuner."""
    plan, log = task
    chance, started = random.Random(plan.white_seed), time.time()
    time.sleep(seconds := chance.uniform(SHORTEST_SECONDS, LONGEST_SECONDS))
    with log.open("a") as file:
        print(started, time.time(), file=file)
    conduct = Conduct(turns=30, seconds=seconds / 2, errors=0, engine_died=False, processor_seconds=seconds / 2)
    winner = chance.choice(["white", "black"])
    result = GameResult.model_validate(
        {"winner": winner, "reason": "sleep", "forfeit": None, "white": conduct, "black": conduct}
    )
    return PlayedGame(result, "{}", b"", b"")


class _Sleepers(Players):
    """Players whose games only sleep. Their sides are real, and are packed and sent as always."""

    log: Path

    def job(self, deal: Deal) -> Job:
        job = super().job(deal)
        return Job(_sleep, (job.argument, self.log), job.sides)


def cluster_tuning(count: int) -> dict[str, float]:
    """One worker is killed halfway. `busy` is the share of the living workers' time in games, from start to end."""
    plan, games = Plan(), GAMES_A_WORKER * count
    axes, killed = plan.axes(Settings()), []
    search = Search(axes, plan.opponents, seed=0)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        tempfile.TemporaryDirectory() as scratch,
        distributed.LocalCluster(
            n_workers=count, threads_per_worker=1, memory_limit=0, silence_logs=logging.CRITICAL, **loopback
        ) as cluster,
    ):
        players, folder = _Sleepers(plan, Settings(), axes, 0, Path(scratch)), StudyFolder(Path(scratch))
        players.log, victim = Path(scratch, "ended"), cluster.workers[0]
        victim.auto_restart = False

        def kill_halfway(_: Outcome) -> None:
            if len(search.games) == games // 2:
                os.kill(victim.pid, signal.SIGKILL)
                killed.append(time.time())

        with Executor(scheduler=cluster.scheduler_address).open() as workers:
            play_games(search, list(range(1, games + 1)), players, workers, folder, kill_halfway)
        spans = [tuple(map(float, line.split())) for line in players.log.read_text().splitlines()]
        saved = len(folder.results())
    first, last = min(start for start, _ in spans), max(end for _, end in spans)
    busy = sum(end - start for start, end in spans) / (count * (last - first) - (last - killed[0]))
    return {"busy": round(busy, 3), "games": games, "finished": len(spans), "saved": saved}
