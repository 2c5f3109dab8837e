"""What a player's replies were predicted to give away, against what they really gave. Both are fractions of a win."""

import io
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from matches.replay.players import Seat
from matches.training.watching import watch
from opponent_models.model_file import Fit
from tree_builder.evaluation.evaluator import Evaluator

BINS = (0.0, 0.03, 0.08, 0.2, 1.0)
ENOUGH_MOVES, DRAWN_RANGE = 100, (0.004, 0.7)
SIGNATURE = "barreleye calibrate"


class Gain(NamedTuple):
    predicted: float
    real: float
    by_habit: float  # as the move models alone predict it
    check: bool  # the move that was answered gave one


def gains(seats: Iterable[Seat], fit: Fit, evaluator: Evaluator) -> Iterator[Gain]:
    """Worked out on the true boards. A reply that could take the king is left out."""
    for _, game, color in seats:
        for reply in watch(game, color, fit, evaluator):
            if reply.expectation and not game.plies[reply.ply].board.was_into_check():
                by_habit = reply.expectation.best * reply.expectation.sources[0, 0]
                yield Gain(reply.predicted, reply.given, by_habit, reply.to_check)


def _correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    return float(np.corrcoef(first, second)[0, 1]) if len(first) > 1 and first.std() and second.std() else None


def calibration(found: list[Gain]) -> dict[str, Any]:
    predicted, real, by_habit, check = np.array(found).reshape(-1, len(Gain._fields)).T
    bins = []
    for kind, (low, high) in itertools.product(("quiet", "check"), itertools.pairwise(BINS)):
        if (inside := (check == (kind == "check")) & (low <= predicted) & (predicted < high)).any():
            means = {"predicted": float(predicted[inside].mean()), "real": float(real[inside].mean())}
            bins.append({"kind": kind, "from": low, "to": high, "moves": int(inside.sum()), **means})
    correlations = {"correlation": _correlation(predicted, real), "correlation_by_habit": _correlation(by_habit, real)}
    return {"moves": len(found), **correlations, "bins": bins}


def draw_calibration(players: dict[str, dict[str, Any]]) -> bytes:
    """A PNG image with a panel for each player."""
    from matplotlib.figure import Figure

    figure = Figure((3.4 * len(players), 3.6), layout="constrained")
    line = np.geomspace(*DRAWN_RANGE)
    allowed = np.maximum(line / 4, 0.01)
    for axes, (name, figures) in zip(figure.subplots(1, len(players), squeeze=False)[0], players.items(), strict=True):
        axes.fill_between(line, line - allowed, line + allowed, color="0.9", label="within a quarter, or 0.01")
        for kind, colour in (("quiet", "C0"), ("check", "C1")):
            bins = [each for each in figures["bins"] if each["kind"] == kind]
            faces = [colour if each["moves"] >= ENOUGH_MOVES else "white" for each in bins]
            points = np.clip([[each[key] for each in bins] for key in ("predicted", "real")], *DRAWN_RANGE)
            axes.scatter(*points, facecolors=faces, edgecolors=colour, label=kind)
        axes.set(
            xscale="log", yscale="log", xlim=DRAWN_RANGE, ylim=DRAWN_RANGE, xlabel="predicted gain", ylabel="real gain"
        )
        axes.set_title(f"{name}, {figures['moves']:,} moves", parse_math=False)
    figure.axes[0].legend(frameon=False, fontsize="small")
    figure.savefig(image := io.BytesIO(), format="png", dpi=90, metadata={"Software": SIGNATURE})
    return image.getvalue()
