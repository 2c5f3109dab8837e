"""Sums up the results of the experiments as Markdown tables."""

import numpy as np

from matches.experiments.paper.jobs import Row


def summary(rows: dict[str, list[Row]]) -> str:
    """`rows` holds the results by the name of their job. A figure after ± is a standard error."""
    sections = {
        "accuracy": ("Value gap with default options", _accuracy),
        "regret_growth": ("UCB-T's median regret on Kuhn, by episodes", _regret_growth),
        "proven_stops": ("LUCB-T with the proven width on random trees", _proven_stops),
        "scaling": ("Time per episode on a tree ten times larger", _scaling),
        "speed": ("Episodes per CPU second on Leduc", _speed),
        "stopping": ("Stopping times", _stopping),
        "curve": ("Value gap or regret at the end", _curve),
    }
    tables = {title: [line(row) for row in rows[job]] for job, (title, line) in sections.items() if job in rows}
    if "rbc_position" in rows:
        tables["Loss on RBC positions, in hundredths of a win, by deep evaluations"] = _rbc(rows["rbc_position"])
    return "\n".join(f"## {title}\n\n{_table(lines)}" for title, lines in tables.items())


def _table(lines: list[Row]) -> str:
    cells = [list(lines[0]), ["---"] * len(lines[0]), *(line.values() for line in lines)]
    return "".join(f"| {' | '.join(map(_text, line))} |\n" for line in cells)


def _text(value: object) -> str:
    if isinstance(value, int | float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
    return "" if value is None else str(value)


def _mean(values: list[float]) -> str:
    return f"{_text(np.mean(values))} ± {_text(np.std(values, ddof=1) / np.sqrt(len(values)))}"


def _pick(row: Row, *names: str) -> Row:
    return {name: row[name] for name in names}


def _accuracy(row: Row) -> Row:
    return _pick(row, "game", "opponent", "learner", "seat", "episodes", "seeds") | {
        "gap": _mean(row["gaps"]),
        "% of optimum": 100 * np.mean(row["gaps"]) / abs(row["optimal_value"]),
        "plays of the median action": np.mean(row["median_visits"]),
    }


def _regret_growth(row: Row) -> Row:
    medians = np.median(row["runs"], axis=0)
    return _pick(row, "seat", "seeds") | dict(zip(row["checkpoints"][::3], medians[::3], strict=True))


def _misses(row: Row) -> Row:
    return {"episodes": _mean(row["times"]), "runs not ε-optimal": sum(gap > row["epsilon"] for gap in row["gaps"])}


def _proven_stops(row: Row) -> Row:
    return _pick(row, "epsilon", "seeds") | _misses(row) | {"largest gap": max(row["gaps"])}


def _scaling(row: Row) -> Row:
    small, large = 1e6 * np.array(row["seconds_per_episode"])
    return _pick(row, "learner", "states") | {"µs, small": small, "µs, large": large, "ratio": large / small}


def _speed(row: Row) -> Row:
    return _pick(row, "seat", "ucb_t", "openspiel_mccfr") | {"ratio": row["ucb_t"] / row["openspiel_mccfr"]}


def _stopping(row: Row) -> Row:
    return _pick(row, "game", "width", "learner", "constant", "epsilon", "seeds") | _misses(row)


def _curve(row: Row) -> Row:
    seats = {f"seat {seat}": _mean([run[-1] for run in runs]) for seat, runs in enumerate(row["runs"])}
    return _pick(row, "game", "exploitability", "measure", "learner", "constant", "episodes", "seeds") | seats


def _rbc(rows: list[Row]) -> list[Row]:
    lines = []
    for learner in rows[0]["losses"]:
        losses = 100 * np.transpose([row["losses"][learner] for row in rows])
        lines.append({"learner": learner} | dict(zip(rows[0]["checkpoints"], map(_mean, losses), strict=True)))
    return lines
