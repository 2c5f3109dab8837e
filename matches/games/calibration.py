"""What a player's replies were predicted to give away, against what they really gave. Both are fractions of a win."""

import io
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bot.parts import make_evaluator, make_opponent
from bot.settings import Settings
from matches.games.replay.following import without_fallback
from matches.games.replay.players import Seat
from matches.support.text import printable
from opponent_models.catalogue import fit_named, is_fitted
from opponent_models.fitting.evidence import expected_losses, prior_chances
from opponent_models.fitting.watching import watch
from opponent_models.model_file import Fit
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.opponent import mean_chances
from tree_builder.rules.convert import pack_boards
from tree_builder.rules.move_lists import list_choices

BINS = (0.0, 0.03, 0.08, 0.2, 1.0)
ENOUGH_MOVES, DRAWN_RANGE = 100, (0.004, 0.7)
SIGNATURE = "barreleye calibrate"
SIGNED_IN = {"png": "Software", "svg": "Creator", "pdf": "Creator"}  # by format, the key of its metadata


class Reply(NamedTuple):
    predicted: float
    real: float
    by_prior: float  # as the prior policy alone predicts it
    check: bool  # the move that was answered gave one


def _replies(seat: Seat, settings: Settings, fit: Fit, evaluator: Evaluator) -> Iterator[Reply]:
    turns = watch(seat.game.played, [seat.color], fit, evaluator, settings.tuning)[seat.color]
    if is_fitted(settings.opponent_model):
        for turn, expected in expected_losses(fit, turns, settings.tuning):
            yield Reply(expected, turn.loss, float(prior_chances(fit.moves, turn) @ turn.losses), turn.to_check)
        return
    simple = make_opponent(settings, evaluator).moves
    for turn in (turn for turn in turns if turn.is_reply):
        boards = pack_boards([seat.game.plies[turn.ply].board])
        expected = float(mean_chances(simple, boards, list_choices(boards)) @ turn.losses)
        yield Reply(expected, turn.loss, expected, turn.to_check)


def replies(seats: Iterable[Seat], settings: Settings) -> list[Reply]:
    """Under the settings' opponent model, on the true boards. A reply that could take the king is left out.

    A model of moves alone predicts the mean of what the replies give away, by its chances of them.
    """
    fit, evaluator = fit_named(settings.opponent_model), make_evaluator(settings)
    with without_fallback(settings):
        return [reply for seat in seats for reply in _replies(seat, settings, fit, evaluator)]


def _correlation(first: np.ndarray, second: np.ndarray) -> float | None:
    return float(np.corrcoef(first, second)[0, 1]) if len(first) > 1 and first.std() and second.std() else None


def calibration(found: list[Reply]) -> dict[str, Any]:
    predicted, real, by_prior, check = np.array(found).reshape(-1, len(Reply._fields)).T
    bins = []
    for kind, (low, high) in itertools.product(("quiet", "check"), itertools.pairwise(BINS)):
        if (inside := (check == (kind == "check")) & (low <= predicted) & (predicted < high)).any():
            means = {"predicted": float(predicted[inside].mean()), "real": float(real[inside].mean())}
            bins.append({"kind": kind, "from": low, "to": high, "moves": int(inside.sum()), **means})
    correlations = {"correlation": _correlation(predicted, real), "correlation_by_habit": _correlation(by_prior, real)}
    return {"moves": len(found), **correlations, "bins": bins}


def draw_calibration(players: dict[str, dict[str, Any]], form: str) -> bytes:
    """An image with a panel for each player. `form` is one of SIGNED_IN."""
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
            xscale="log", yscale="log", xlim=DRAWN_RANGE, ylim=DRAWN_RANGE, xlabel="predicted loss", ylabel="real loss"
        )
        title = f"{printable(name)}, {figures['moves']:,} moves\nmodel: {printable(Path(figures['model']).name)}"
        axes.set_title(title, parse_math=False)
    figure.axes[0].legend(frameon=False, fontsize="small")
    figure.savefig(image := io.BytesIO(), format=form, dpi=90, metadata={SIGNED_IN[form]: SIGNATURE})
    return image.getvalue()
