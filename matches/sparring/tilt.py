"""The weights by which a stand-in chooses. They are stored in a fitted file, as `sense_tilt` and `move_tilt`."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from opponent_models.model_file import MODEL_VERSION
from opponent_models.planning.sense_features import MERIT_FEATURES
from opponent_models.single import ModelError
from tree_builder.files import read_arrays


class Tilt(NamedTuple):
    """float32, with a weight for each feature that a Viewpoint gives."""

    sense_tilt: np.ndarray
    move_tilt: np.ndarray


# Follows the fitted policies and ignores the search, but seldom misses what it knows of a king.
UNFITTED = Tilt(np.array([1] + [0] * 2 * MERIT_FEATURES, np.float32), np.array([1, 2, 1.5, 0, 0, 0, 0], np.float32))


def load_tilt(path: Path) -> Tilt:
    """UNFITTED if the file has none. Raises ModelError."""
    stored = read_arrays(path, MODEL_VERSION, "`barreleye fit`", ModelError, only=Tilt._fields)
    tilt = UNFITTED._replace(**{name: stored[name] for name in Tilt._fields if name in stored})
    for own, default in zip(tilt, UNFITTED, strict=True):
        if own.shape != default.shape or own.dtype != default.dtype or not np.isfinite(own).all():
            raise ModelError(f"{path} is damaged, or was not made by `barreleye fit`")
    return tilt
