"""Gathers the figures of `report`. They are its JSON."""

import contextlib
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import chess

from bot.settings import Settings
from matches.arena.workers.jobs import Job
from matches.arena.workers.local import local_workers, usable_cores
from matches.games.replay.names import spellings
from matches.games.replay.scores import Score
from matches.games.report.entries import Entry, pairs_of
from matches.games.report.losses import Loss, LossReport, report_on
from matches.games.report.played import PlayedSettings
from matches.games.report.review_pages import ReviewPages
from matches.games.report.rise import rise
from matches.support.progress import progress

REPORT_VERSION = 1
# A worker takes about as long to start as so many games take.
LOSSES_PER_WORKER = 4


class Method(NamedTuple):
    settings: Settings
    max_boards: int | None
    workers: int | None
    pages: ReviewPages | None
    rise_turns: int | None


def _losses(lost: Sequence[Entry], method: Method) -> Iterator[tuple[int, Loss]]:
    settings = PlayedSettings(method.settings)
    for place, entry in enumerate(lost):
        game, played = entry.game(), settings.of(entry.stored, entry.color)
        yield place, Loss(game, entry.color, entry.forfeit, played, method.max_boards, bool(method.pages))


def _reports(losses: Iterable[tuple[int, Loss]], workers: int) -> Generator[tuple[int, LossReport], None, None]:
    if workers <= 1:
        yield from ((place, report_on(loss)) for place, loss in losses)
    else:
        with local_workers(workers) as pool:
            yield from pool.run((place, Job(report_on, loss)) for place, loss in losses)


def _lost_games(lost: Sequence[Entry], method: Method) -> list[dict[str, Any]]:
    rows, workers = {}, method.workers or min(usable_cores(), len(lost) // LOSSES_PER_WORKER)
    with contextlib.closing(_reports(_losses(lost, method), workers)) as reports:
        for place, (row, page) in progress(reports, "Losses", total=len(lost), unit=" games", delay=1):
            entry = lost[place]
            game = {"game": str(entry.path), "color": chess.COLOR_NAMES[entry.color], "opponent": entry.opponent}
            review = method.pages.write(entry.path, page) if method.pages and page else None
            rows[place] = game | row | {"review": review}
    return [rows[place] for place in range(len(lost))]


def lost_among(entries: Iterable[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.outcome == "losses"]


def findings(entries: Sequence[Entry], left_out: dict[str, int], method: Method) -> dict[str, Any]:
    score, lost_games = Score(), _lost_games(lost_among(entries), method)
    for entry, pair in zip(entries, pairs_of(entries), strict=True):
        score.add(entry.outcome, pair)
    forfeits = Counter(entry.outcome for entry in entries if entry.is_forfeit)
    return {
        "version": REPORT_VERSION,
        "players": list(spellings(entry.name for entry in entries).values()),
        **score.figures,
        "forfeits": [forfeits["losses"], forfeits["wins"]],
        **left_out,
        "without_history": sum(not entry.has_history for entry in entries),
        "rise": rise(entries, method.rise_turns, method.settings) if method.rise_turns else None,
        "causes": dict(Counter(row["cause"] for row in lost_games).most_common()),
        "lost_games": lost_games,
    }
