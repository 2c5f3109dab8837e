"""The curves of some runs as a CSV file or a picture."""

import csv
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from matches.experiments.learning import Checkpoint
from matches.support.outputs import HTML_COMMENT, Kind, read_at_most

Curves = Mapping[int, Sequence[Checkpoint]]  # by seed

NAMED = ("game", "learner", "seat", "opponent")
COLUMNS = [*NAMED, "seed", *Checkpoint._fields]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
CREATOR = "barreleye learn"
LARGEST_MB = 256
LABELS = {"regret": "cumulative regret", "value_gap": "value gap", "mean_payoff": "mean payoff"}


def _is_own_table(path: Path) -> bool:
    """Whether we wrote this CSV file. It holds no checksum, but a spreadsheet that saves one changes its quotes."""
    content = read_at_most(path, LARGEST_MB)
    try:
        rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    except csv.Error:
        return False
    is_whole = rows[:1] == [COLUMNS] and all(len(row) == len(COLUMNS) for row in rows)
    return is_whole and content.startswith(_csv([COLUMNS]))


# By the ending of a file's name.
KINDS = {
    ".csv": Kind("a table of curves", _is_own_table),
    ".png": Kind("a plot of curves", lambda path: f"Software\0{CREATOR}".encode() in read_at_most(path, LARGEST_MB)),
    ".svg": Kind("a plot of curves", comment=HTML_COMMENT),
}


def _csv(rows: Sequence[Sequence[object]]) -> bytes:
    csv.writer(text := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")


def _as_text(cell: object) -> object:
    """Quotes a name that a spreadsheet would take for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell


def as_csv(asked: Mapping[str, Any], curves: Curves) -> bytes:
    """`asked` has the keys NAMED."""
    names = [_as_text(asked[name]) for name in NAMED]
    return _csv([COLUMNS, *([*names, seed, *point] for seed, points in curves.items() for point in points)])


def _draw(axes: Any, measure: str, curves: Curves) -> None:
    """Draws each run faintly, and their mean with its standard error over the checkpoints that all reached."""
    runs = [{point.episodes: getattr(point, measure) for point in points} for points in curves.values()]
    shared = [episodes for episodes in runs[0] if all(episodes in run for run in runs)]
    values = np.array([[run[episodes] for episodes in shared] for run in runs])
    mean = values.mean(axis=0)
    if len(runs) > 1:
        for run in runs:
            axes.plot(list(run), list(run.values()), color="grey", alpha=0.3, linewidth=0.6)
        error = values.std(axis=0, ddof=1) / np.sqrt(len(runs))
        axes.fill_between(shared, mean - error, mean + error, color="C0", alpha=0.25, linewidth=0)
    axes.plot(shared, mean, color="C0", marker=".")
    axes.set(xscale="log", xlabel="episodes", ylabel=LABELS[measure])
    axes.grid(alpha=0.25)


def as_plot(asked: Mapping[str, Any], curves: Curves, ending: str) -> bytes:
    """Plots regret and value gap or, for a game without exact values, the mean payoff."""
    from matplotlib.figure import Figure

    is_exact = next(iter(curves.values()))[0].regret is not None
    measures = ["regret", "value_gap"] if is_exact else ["mean_payoff"]
    figure = Figure((10, 4), layout="constrained")
    for axes, measure in zip(figure.subplots(1, len(measures), squeeze=False)[0], measures, strict=True):
        _draw(axes, measure, curves)
    title = "{learner} on {game}, seat {seat}, against {opponent}".format_map(asked)
    title = "".join(letter if letter.isprintable() else "?" for letter in title)
    spread = f"\nmean ± standard error of {len(curves)} seeds" if len(curves) > 1 else ""
    figure.suptitle(title + spread, parse_math=False)
    metadata = {"Software": CREATOR} if ending == ".png" else {"Date": None}
    figure.savefig(image := io.BytesIO(), format=ending[1:], dpi=120, metadata=metadata)
    return image.getvalue()
