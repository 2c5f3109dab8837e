"""The network in a training folder: what a run builds on, and what it may replace."""

import functools
import itertools
import os
from pathlib import Path

import numpy as np

from matches.support.outputs import Kind, Output
from tree_builder.evaluation.weights import CALIBRATION_UNIT, Valuation, WeightsError, load_valuation, save_valuation
from tree_builder.files import replacing

NETWORK_FILE, NETWORK = "network.npz", Kind("a network", load_valuation)


def network_at(path: Path) -> Valuation | None:
    try:
        return load_valuation(path)
    except WeightsError:
        return None


def _content(valuation: Valuation | None) -> list[bytes]:
    """The valuation as bytes to compare, rounded as a file rounds it."""
    if not valuation:
        return []
    calibration = np.round(CALIBRATION_UNIT * np.array(valuation.calibration)).astype(np.int64)
    return [part.tobytes() for part in (valuation.chess, valuation.residual, calibration)]


def with_its_value(chess: Valuation, earlier: Valuation | None) -> Valuation:
    """Keeps the earlier residual and calibration if the chess weights are the same, since they suit no others."""
    return earlier if earlier and earlier.chess == chess.chess else chess


def default_start(earlier: Valuation | None, labels: int, games: int) -> Valuation:
    """The folder's network, less the parts that are to be fitted, so that a rerun has the same start and resumes."""
    shipped = load_valuation()
    if not earlier:
        return shipped
    bare = with_its_value(Valuation(earlier.chess), shipped)
    return Valuation(bare.chess, (bare if labels else earlier).residual, (bare if games else earlier).calibration)


def save_network(valuation: Valuation, output: Output) -> Path | None:
    """Saves the network. A different one that was there is kept under a numbered name, which is returned."""
    earlier, kept = _content(network_at(output.path)), None
    if earlier and earlier != _content(valuation):
        names = (output.path.with_stem(f"{output.path.stem}-earlier-{number}") for number in itertools.count(1))
        kept = next(name for name in names if not os.path.lexists(name) or _content(network_at(name)) == earlier)
        with replacing(kept) as file:
            file.write(output.path.read_bytes())
    output.save(functools.partial(save_valuation, valuation))
    return kept
