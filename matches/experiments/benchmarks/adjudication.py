"""What stopping decided games saves, and how often it names the wrong winner, on games that were played out."""

from collections.abc import Iterable, Sequence

import chess

from matches.arena.adjudication import agreed_winner
from matches.arena.contest import Contest, game_job
from matches.arena.game import PlayedPly
from matches.arena.results import ColorName, Rules
from matches.arena.schedule import schedule
from matches.arena.sides import load_sides
from matches.arena.workers.executor import Executor
from matches.support.progress import progress

TURN_LIMIT = 100  # as in a study


def savings(games: Iterable[tuple[ColorName | None, Sequence[PlayedPly]]]) -> dict[str, float]:
    """Counts what adjudication would have done. Each game is given as its real winner and its plies."""
    counts = dict.fromkeys(["games", "stopped", "really_drawn", "really_lost"], 0)
    used = saved = 0.0
    for winner, plies in games:
        counts["games"] += 1
        used += sum(ply.processor_seconds for ply in plies)
        for played in range(1, len(plies)):
            if (favourite := agreed_winner([ply.chance for ply in plies[:played]])) is not None:
                saved += sum(ply.processor_seconds for ply in plies[played:])
                counts["stopped"] += 1
                counts["really_drawn"] += winner is None
                counts["really_lost"] += winner == chess.COLOR_NAMES[not favourite]
                break
    return {**counts, "processor_time_saved": round(saved / used, 3)}


def adjudication(games: int) -> dict[str, float]:
    """The savings in so many games of self-play, with the settings in BARRELEYE_CONFIG."""
    contest = Contest(load_sides(["barreleye", "barreleye"]), [(0, 1)], Rules(turn_limit=TURN_LIMIT), seed=0)
    with Executor().open() as workers:
        ended = workers.run((fixture, game_job(fixture, contest)) for fixture in schedule(contest.pairings, games))
        shown = progress(ended, "Self-play", total=games, unit=" games", leave=False)
        return savings((game.result.winner, game.plies) for _, game in shown)
