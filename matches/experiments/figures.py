"""Draws the results of the experiments."""

import io
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from matches.experiments.learners import KNOWN_LEARNERS
from matches.experiments.paper.jobs import Row

GAME_TITLES = {
    "kuhn_poker": "Kuhn, 3 cards",
    "kuhn_poker_5": "Kuhn, 5 cards",
    "leduc_poker": "Leduc",
    "rbt": "RBT",
}
TITLES = {name: entry.title for name, entry in KNOWN_LEARNERS.items()} | {"shared": "The bot's own"}
# A colour recurs only between learners that never share a figure.
COLOURS = {
    name: colormaps["tab10"](place)
    for place, names in enumerate(
        [
            ("ucb-t", "lucb-t-uniform"),
            ("ucb-t-wide", "lucb-t-wide"),
            ("uct", "bpi-ucrl"),
            ("lucb-t", "on-path-flipping"),
            ("mccfr", "mdp-gape"),
            ("ucb", "lucb"),
            ("shared",),
            ("random",),
        ]
    )
    for name in names
}
DOTS_PER_INCH = 80
SMALLEST_GAP = 1e-4


def draw_figures(rows: dict[str, list[Row]]) -> dict[str, bytes]:
    """PNG files by name. `rows` holds the results by the name of their job."""
    figures = {}
    for name, (job, draw) in FIGURES.items():
        if job in rows:
            draw(rows[job]).savefig(image := io.BytesIO(), format="png", dpi=DOTS_PER_INCH)
            figures[name] = image.getvalue()
    return figures


def _band(axes: Any, learner: str, checkpoints: Sequence[int], runs: Any) -> None:
    """The mean over the runs, and a standard error to each side."""
    mean, error = np.mean(runs, axis=0), np.std(runs, axis=0, ddof=1) / np.sqrt(len(runs))
    axes.plot(checkpoints, mean, color=COLOURS[learner], label=TITLES[learner])
    axes.fill_between(checkpoints, mean - error, mean + error, color=COLOURS[learner], alpha=0.2, linewidth=0)
    axes.grid(visible=True, alpha=0.25)


def _curves(rows: list[Row], measure: str, label: str) -> Figure:
    figure = Figure((13, 6.4), layout="constrained")
    panels = figure.subplots(2, len(GAME_TITLES), sharex="col")
    for (seat, column), axes in np.ndenumerate(panels):
        game = list(GAME_TITLES)[column]
        for row in rows:
            if (row["game"], row["measure"]) == (game, measure):
                _band(axes, row["learner"], row["checkpoints"], row["runs"][seat])
        axes.set(title=f"{GAME_TITLES[game]}, seat {seat}", xscale="log")
        if measure == "gap":
            axes.set_yscale("symlog", linthresh=SMALLEST_GAP, linscale=0.3)
            axes.set_ylim(0, 2)
        else:
            axes.set_yscale("log")
    figure.supylabel(f"{label} (mean ± standard error)")
    figure.supxlabel("episodes")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=7, frameon=False)
    return figure


def _stopping_times(rows: list[Row]) -> Figure:
    figure = Figure((11, 5), layout="constrained")
    cases = list(dict.fromkeys((row["width"], row["game"], row["epsilon"]) for row in rows))
    for axes, case in zip(figure.subplots(2, 2, sharex=True).flat, cases, strict=True):
        shown = [row for row in rows if (row["width"], row["game"]) == case[:2]]
        times = np.array([row["times"] for row in shown])
        axes.barh(
            [TITLES[row["learner"]] for row in shown],
            times.mean(axis=1),
            xerr=times.std(axis=1, ddof=1) / np.sqrt(times.shape[1]),
            color=[COLOURS[row["learner"]] for row in shown],
            log=True,
        )
        axes.set_title(f"{GAME_TITLES[case[1]]}, {case[0]} width, ε = {case[2]}")
        axes.invert_yaxis()
        axes.grid(axis="x", alpha=0.25)
    figure.supxlabel("episodes to stop (mean ± standard error)")
    return figure


def _regret_growth(rows: list[Row]) -> Figure:
    figure = Figure((6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for row in rows:
        low, median, high = np.quantile(row["runs"], [0.25, 0.5, 0.75], axis=0)
        axes.plot(row["checkpoints"], median, marker=".", label=f"seat {row['seat']}")
        axes.fill_between(row["checkpoints"], low, high, alpha=0.2, linewidth=0)
    axes.set(title="UCB-T on Kuhn against the uniform opponent", xscale="log", xlabel="episodes")
    axes.set(ylabel="cumulative regret (median, quartiles)", ylim=0)
    axes.grid(alpha=0.25)
    axes.legend(frameon=False)
    return figure


def _rbc(rows: list[Row]) -> Figure:
    figure = Figure((7.5, 3.8), layout="constrained")
    axes = figure.subplots()
    for learner in rows[0]["losses"]:
        _band(axes, learner, rows[0]["checkpoints"], [100 * np.array(row["losses"][learner]) for row in rows])
    axes.set_yscale("symlog", linthresh=0.01, linscale=0.3)
    axes.set(title=f"One turn of RBC, {len(rows)} positions", xscale="log", xlabel="deep evaluations", ylim=0)
    axes.set_ylabel("loss, in hundredths of a win")
    figure.legend(loc="outside right center", frameon=False)
    return figure


# By file name: the job whose results a figure shows, and how it is drawn.
FIGURES: dict[str, tuple[str, Callable[[list[Row]], Figure]]] = {
    "value-gap.png": ("curve", lambda rows: _curves(rows, "gap", "value gap")),
    "regret.png": ("curve", lambda rows: _curves(rows, "regret", "cumulative regret")),
    "stopping-times.png": ("stopping", _stopping_times),
    "regret-growth.png": ("regret_growth", _regret_growth),
    "rbc.png": ("rbc_position", _rbc),
}
