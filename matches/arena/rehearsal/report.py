"""The report of a rehearsal, as JSON data and as text."""

from typing import Any

from matches.arena.rehearsal.game import BOT
from matches.arena.rehearsal.runner import Rehearsal
from matches.arena.report import REPORT_VERSION, caveats, forfeit_lines
from matches.support.text import aligned, printable


def rehearsal_json(found: Rehearsal) -> dict[str, Any]:
    standings, tally = found.standings, found.standings.overall[BOT]
    met = sorted(standings.against.items())
    return {
        "version": REPORT_VERSION,
        "bot": standings.names[BOT],
        "games": standings.games,
        **tally.outcomes,
        "forfeits": len(tally.forfeits),
        "forfeited_games": [{"game": number, "kind": lost.kind} for number, lost in sorted(tally.forfeits.items())],
        "opponent_forfeits": sum(len(each.forfeits) for each in standings.overall) - len(tally.forfeits),
        "against": {standings.names[opponent]: games.outcomes for (side, opponent), games in met if side == BOT},
        "by_reason": dict(sorted(tally.by_reason.items())),
        "least_seconds_left": round(found.least_seconds_left, 3),
        "seconds_per_turn": round(tally.seconds_per_turn, 4),
        "peak_memory_mb": round(found.peak_process_bytes / 2**20),
        "peak_total_memory_mb": round(found.peak_total_bytes / 2**20),
        "failures_after_the_end": tally.totals["errors"],
        "tracebacks": found.tracebacks,
        "faults": dict(sorted(found.injected.items())),
        "folder": str(found.folder),
    }


def rehearsal_text(found: Rehearsal) -> str:
    report = rehearsal_json(found)
    rows: list[list[object]] = [
        [report["bot"], "wins", "draws", "losses"],
        *([f"against {name}", *counts.values()] for name, counts in report["against"].items()),
        *([f"by {reason}", *counts.values()] for reason, counts in report["by_reason"].items()),
    ]
    faults = ", ".join(f"{count} {kind}" for kind, count in report["faults"].items())
    lines = [
        f"Forfeits: {report['forfeits']}",
        *forfeit_lines(found.standings.overall[BOT]),
        f"Least clock left: {report['least_seconds_left']:.2f} s, at {report['seconds_per_turn']:.3f} s a turn",
        f"Peak memory: {report['peak_memory_mb']} MB in one process, {report['peak_total_memory_mb']} MB in all",
        f"Failures after a game's end: {report['failures_after_the_end']}",
        f"Tracebacks in rc-connect.log: {report['tracebacks']}",
        f"Faults injected: {faults or 'none'}",
        f"Games and logs: {printable(found.folder)}",
    ]
    headline = [f"{printable(report['bot'])}: {found.standings.overall[BOT]}", *caveats(found.standings)]
    return "\n\n".join(["\n".join(headline), aligned(rows), "\n".join(lines)])
