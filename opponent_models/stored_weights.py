"""Reads the weights of a stored model or rival into today's layout.

Older files described a turn by two plans of the opponent, and had a weight for each where today's have one. Both plans
are now the same plan, so each such pair is read as its sum.
"""

from typing import NamedTuple

import numpy as np

from opponent_models.deep_features import DEEP_SHAPES
from opponent_models.features import DEEP_STARTS
from opponent_models.planning.sense_features import MERIT_FEATURES
from opponent_models.style import TRICK


class Pairs(NamedTuple):
    """Where an older array has `size` weights for the first plan, and then as many for the second."""

    axis: int
    start: int
    size: int


_FAMILY = list(DEEP_SHAPES).index("chance under the plan")
_OF_MOVES = Pairs(-1, int(DEEP_STARTS[_FAMILY]) - 1, int(np.diff(DEEP_STARTS)[_FAMILY]))
_PAIRS = {
    "weights": _OF_MOVES,
    "moves": _OF_MOVES,
    "hidden": _OF_MOVES._replace(axis=0),
    "senses": Pairs(-1, 0, MERIT_FEATURES),
    "styles": Pairs(-1, TRICK, 1),
}


class StoredWeights(NamedTuple):
    arrays: dict[str, np.ndarray]
    damaged: Exception  # raised for an array that is missing, misshapen or not finite
    has_two_plans: bool

    def read(self, name: str, shape: tuple[int, ...]) -> np.ndarray:
        """The float32 array of that name, in a shape of today's."""
        array, stored_shape = self.arrays.get(name, np.empty(0)), list(shape)
        if pairs := self.has_two_plans and _PAIRS.get(name):
            stored_shape[pairs.axis] += pairs.size
        if list(array.shape) != stored_shape or array.dtype != np.float32 or not np.isfinite(array).all():
            raise self.damaged
        if not pairs:
            return array
        before, first, second, after = np.split(array, pairs.start + pairs.size * np.arange(3), pairs.axis)
        return np.concatenate([before, first + second, after], pairs.axis)
