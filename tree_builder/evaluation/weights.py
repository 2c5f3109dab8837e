"""The network on disk: an `.npz` file with `version`, one array per field of NETWORK, `residual` and `calibration`.

Version 3's calibration had no bend. Version 2 had neither of the last two. Version 1 also had fewer hidden units. What
is missing is read as zeros, which leaves every score as it was.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tree_builder.evaluation.network import HIDDEN, NETWORK, OUTPUT_UNIT
from tree_builder.evaluation.odds import UNCALIBRATED, Calibration
from tree_builder.files import array_of, read_arrays, replacing

WEIGHTS_VERSION = 4
HIDDEN_BY_VERSION = {1: 256, 2: HIDDEN, 3: HIDDEN, 4: HIDDEN}
SHIPPED_WEIGHTS = Path(__file__).with_name("network.npz")
CALIBRATION_UNIT, LARGEST_CALIBRATION = 1000, 10
_FIELDS = NETWORK.names or ()


class WeightsError(ValueError):
    """A file that holds no usable network."""


class Valuation(NamedTuple):
    """All that a network's file holds."""

    chess: np.ndarray  # one NETWORK record
    residual: np.ndarray = np.zeros(HIDDEN, np.int16)  # output weights for the mover's units, and against the other's
    calibration: Calibration = UNCALIBRATED

    @property
    def network(self) -> np.ndarray:
        """As it plays: with the residual, as far as the output weights have room."""
        network, weights, largest = self.chess.copy(), self.chess["output_weights"], 2 * OUTPUT_UNIT - 1
        total = weights + np.outer([1, -1], self.residual)
        network["output_weights"] = total.clip(np.minimum(weights, -largest), np.maximum(weights, largest))
        return network


def save_valuation(valuation: Valuation, path: Path) -> None:
    fields = {field: valuation.chess[0][field] for field in _FIELDS}
    calibration = np.round(CALIBRATION_UNIT * np.array(valuation.calibration)).astype(np.int64)
    with replacing(path) as file:
        np.savez_compressed(
            file, version=WEIGHTS_VERSION, residual=valuation.residual, calibration=calibration, **fields
        )


def _valuation(stored: dict[str, np.ndarray]) -> Valuation:
    network, version = np.zeros(1, NETWORK), int(stored["version"])
    for field in _FIELDS:
        filled = network[field][0][..., : HIDDEN_BY_VERSION[version]]
        filled[:] = array_of(stored, field, filled.shape, filled.dtype)
    if version < 3:
        return Valuation(network)
    terms = array_of(stored, "calibration", (2 if version == 3 else 3,), np.int64) / CALIBRATION_UNIT
    calibration = Calibration(*terms.tolist())
    if calibration.slope <= 0 or calibration.bend < 0 or abs(terms).max() > LARGEST_CALIBRATION:
        raise ValueError(f"holds a calibration that does not rise with the value, or exceeds {LARGEST_CALIBRATION}")
    return Valuation(network, array_of(stored, "residual", (HIDDEN,), np.int16), calibration)


def load_valuation(path: Path | None = None) -> Valuation:
    """The shipped one unless `path` is given."""
    path = path or SHIPPED_WEIGHTS
    stored = read_arrays(path, WEIGHTS_VERSION, "`barreleye train`", WeightsError)
    try:
        return _valuation(stored)
    except ValueError as error:
        raise WeightsError(f"{path} {error}") from None


def load_network(path: Path | None = None) -> np.ndarray:
    """An array of one NETWORK record."""
    return load_valuation(path).network
