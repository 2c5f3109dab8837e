"""The reports of a match and of a tournament, as JSON data and as text."""

import itertools
import math
from typing import Any

from matches.arena import statistics
from matches.arena.ratings import Anchor, Rating, ratings
from matches.arena.statistics import SPRT_BOUND, elo_of
from matches.arena.tally import Standings, Tally
from matches.support.text import aligned, printable

REPORT_VERSION = 1
LISTED_FORFEITS = 5

Bounds = tuple[float, float]


def _json_elo(score: float) -> float | None:
    return round(elo_of(score), 2) if math.isfinite(elo_of(score)) else None


def _elo_text(tally: Tally) -> str:
    score, low, high, _ = statistics.estimate(tally.pairs)
    return f"Elo {elo_of(score):+.0f} [{elo_of(low):+.0f}, {elo_of(high):+.0f}]"


def sprt_state(standings: Standings, bounds: Bounds) -> dict[str, Any]:
    ratio, accepted = statistics.sequential_test(standings.overall[0].pairs, *bounds)
    return {"bounds": list(bounds), "llr": round(ratio, 3), "accepted": accepted}


def match_line(standings: Standings, bounds: Bounds | None) -> str:
    line = f"{standings.overall[0]}, {_elo_text(standings.overall[0])}"
    return f"{line}, LLR {sprt_state(standings, bounds)['llr']:+.2f}" if bounds else line


def caveats(standings: Standings) -> list[str]:
    """Warnings to print beside the figures: the games had incidents, or a bot has changed since it played them."""
    lines = [f"These games were not clean: {standings.incident_text}"] if standings.incident_text else []
    if names := ", ".join(map(printable, standings.other_versions)):
        lines.append(f"These stored games were played by another version of {names}. For today's, give another --out")
    return lines


def match_json(standings: Standings, bounds: Bounds | None) -> dict[str, Any]:
    tallies = standings.overall
    score, low, high, superiority = statistics.estimate(tallies[0].pairs)
    return {
        "version": REPORT_VERSION,
        "sides": standings.names,
        "games": standings.games,
        **tallies[0].outcomes,
        "forfeits": [len(tally.forfeits) for tally in tallies],
        "score": round(score, 4),
        "score_interval": [round(low, 4), round(high, 4)],
        "elo": _json_elo(score),
        "elo_interval": [_json_elo(low), _json_elo(high)],
        "los": round(superiority, 4),
        "pairs": statistics.pair_counts(tallies[0].pairs),
        "by_color": tallies[0].by_color,
        "by_reason": tallies[0].by_reason,
        "seconds_per_turn": [round(tally.seconds_per_turn, 5) for tally in tallies],
        "errors": [tally.totals["errors"] for tally in tallies],
        "dead_engines": [tally.totals["engine_died"] for tally in tallies],
        "with_live_engines": standings.with_live_engines[0].outcomes,
        "sprt": sprt_state(standings, bounds) if bounds else None,
        "other_versions": standings.other_versions,
    }


def forfeit_lines(tally: Tally) -> list[str]:
    return [
        f"  results/{number:05}.json ({lost.kind}): {printable(lost.cause)}"
        for number, lost in sorted(tally.forfeits.items())
    ]


def _conduct_text(standings: Standings) -> str:
    rows: list[list[object]] = [["", "s a turn", "forfeits", "errors logged"]]
    notes = []
    for name, tally, live in zip(standings.labels, standings.overall, standings.with_live_engines, strict=True):
        rows.append([name, f"{tally.seconds_per_turn:.4f}", len(tally.forfeits), tally.totals["errors"]])
        if forfeits := forfeit_lines(tally):
            notes += [f"{name} forfeited:", *forfeits[:LISTED_FORFEITS], *["  …"] * (len(forfeits) > LISTED_FORFEITS)]
        if died := tally.totals["engine_died"]:
            notes.append(f"The engine of {name} died in {died} of its games; in the others {name} scored {live}")
    return "\n".join([aligned(rows), *notes])


def _sprt_text(standings: Standings, bounds: Bounds) -> str:
    state = sprt_state(standings, bounds)
    verdict = {"H1": f"H1 ({bounds[1]:+g} Elo) accepted", "H0": f"H0 ({bounds[0]:+g} Elo) accepted", None: "undecided"}
    return f"SPRT: LLR {state['llr']:+.2f} of ±{SPRT_BOUND:.2f}, {verdict[state['accepted']]}"


def match_text(standings: Standings, bounds: Bounds | None) -> str:
    tally = standings.overall[0]
    score, low, high, superiority = statistics.estimate(tally.pairs)
    headline = [
        f"{' against '.join(standings.labels)}: {tally}",
        f"Score {score:.1%} [{low:.1%}, {high:.1%}], {_elo_text(tally)} (95% intervals)",
        f"Likelihood of superiority {superiority:.1%}",
        *([_sprt_text(standings, bounds)] if bounds else []),
        *caveats(standings),
    ]
    rows: list[list[object]] = [
        [standings.names[0], *tally.outcomes],
        *([f"as {color}", *counts.values()] for color, counts in tally.by_color.items()),
        *([f"by {reason}", *counts.values()] for reason, counts in sorted(tally.by_reason.items())),
    ]
    return "\n\n".join(["\n".join(headline), aligned(rows), _conduct_text(standings)])


def _place(row: tuple[int, Rating]) -> float:
    return -round(row[1].elo, 3)


def _ranking(standings: Standings, anchor: Anchor | None) -> list[tuple[int, Rating]]:
    """Each side's index and rating, best first."""
    scores = {pairing: (tally.points, tally.games) for pairing, tally in standings.against.items()}
    return sorted(enumerate(ratings(len(standings.names), scores, anchor)), key=_place)


def tournament_line(standings: Standings) -> str:
    scores = zip(standings.labels, standings.overall, strict=True)
    return ", ".join(f"{name} {tally.points:g}/{tally.games}" for name, tally in scores)


def tournament_json(standings: Standings, anchor: Anchor | None = None) -> dict[str, Any]:
    sides = []
    for side, (elo, low, high) in _ranking(standings, anchor):
        tally = standings.overall[side]
        against = {
            standings.names[to]: met.outcomes for (of, to), met in sorted(standings.against.items()) if of == side
        }
        sides.append(
            {
                "name": standings.names[side],
                "elo": round(elo, 2),
                "elo_interval": [round(low, 2), round(high, 2)],
                **tally.outcomes,
                "forfeits": len(tally.forfeits),
                "seconds_per_turn": round(tally.seconds_per_turn, 5),
                "errors": tally.totals["errors"],
                "dead_engines": tally.totals["engine_died"],
                "against": against,
            }
        )
    totals = {"version": REPORT_VERSION, "games": standings.games}
    return {**totals, "sides": sides, "other_versions": standings.other_versions}


def tournament_text(standings: Standings, anchor: Anchor | None = None) -> str:
    ranking = _ranking(standings, anchor)
    rows: list[list[object]] = [["", "Elo", "95%", "score", *range(1, len(ranking) + 1)]]
    for rank, (side, (elo, low, high)) in enumerate(ranking, start=1):
        tally = standings.overall[side]
        rating = [f"{round(elo):+}", f"[{low:+.0f}, {high:+.0f}]", f"{tally.points / tally.games:.1%}"]
        cells = [standings.against.get((side, opponent), "·") for opponent, _ in ranking]
        rows.append([f"{rank} {standings.names[side]}", *rating, *cells])
    levels = ([standings.labels[side] for side, _ in level] for _, level in itertools.groupby(ranking, _place))
    ties = [f"Tied: {', '.join(names)}" for names in levels if len(names) > 1]
    return "\n".join([aligned(rows), *ties, *caveats(standings), "", _conduct_text(standings)])
