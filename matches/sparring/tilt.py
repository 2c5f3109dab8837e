"""The weights by which a stand-in chooses. They are stored in a fitted file, as `sense_tilt` and `move_tilt`."""

from typing import NamedTuple

import numpy as np

from opponent_models.planning.sense_features import MERIT_FEATURES
from opponent_models.stored_weights import StoredWeights


class Tilt(NamedTuple):
    """float32, with a weight for each feature that a Viewpoint gives."""

    sense_tilt: np.ndarray
    move_tilt: np.ndarray


# Follows the fitted policies and ignores the search, but seldom misses what it knows of a king.
UNFITTED = Tilt(np.array([1] + [0] * 2 * MERIT_FEATURES, np.float32), np.array([1, 2, 1.5, 0, 0, 0, 0], np.float32))


def tilt_in(stored: StoredWeights) -> Tilt:
    """UNFITTED if the file has none."""
    shapes = {name: weights.shape for name, weights in UNFITTED._asdict().items() if name in stored.arrays}
    return UNFITTED._replace(**{name: stored.read(name, shape) for name, shape in shapes.items()})
