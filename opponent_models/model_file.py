"""A fitted opponent on disk: an `.npz` file with `version`, the arrays of a Model and those of its Minds.

Version 3 had one trust for quiet moves and checks. Version 2 had no minds and no insight traits, and version 1 no
hidden units or opening traits either. Missing weights are read as zeros, which add nothing to any move, and missing
minds are the shipped ones.
"""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from opponent_models.fitted import Model, blank_model
from opponent_models.mixture import ModelError
from opponent_models.planning.minds import KINDS_OF_MOVE, Minds, blank_minds
from opponent_models.traits import FIRST_INSIGHT_TRAIT, GENERAL_TRAITS, TRAITS
from tree_builder.files import read_arrays, replacing

MODEL_VERSION = 4
SHIPPED_MODEL = Path(__file__).with_name("ladder.npz")
_PLAIN = np.arange(FIRST_INSIGHT_TRAIT)
# The rows of today's arrays that older files hold.
_OLD_ROWS = {
    1: {"weights": _PLAIN},
    2: {"weights": np.concatenate([_PLAIN, np.arange(GENERAL_TRAITS, TRAITS)]), "hidden": _PLAIN},
}


class Fit(NamedTuple):
    moves: Model
    minds: Minds


def blank_fit() -> Fit:
    """One that senses and moves at random."""
    return Fit(blank_model(), blank_minds())


def save_fit(fit: Fit, path: Path) -> None:
    with replacing(path) as file:
        np.savez_compressed(file, version=MODEL_VERSION, **fit.moves._asdict(), **fit.minds._asdict())


def load_fit(path: Path) -> Fit:
    stored, fit = read_arrays(path, MODEL_VERSION, "`barreleye fit`", ModelError), blank_fit()
    if stored["version"] == 3 and "trust" in stored:
        stored["trust"] = np.stack([stored["trust"]] * KINDS_OF_MOVE)
    parts, old = fit.moves._asdict() | fit.minds._asdict(), _OLD_ROWS.get(int(stored["version"]))
    damaged = ModelError(f"{path} is damaged, or was not made by `barreleye fit`")
    for name, rows in (old or {name: np.arange(len(part)) for name, part in parts.items()}).items():
        array = stored.get(name, np.empty(0))
        if array.shape != parts[name][rows].shape or array.dtype != np.float32 or not np.isfinite(array).all():
            raise damaged
        parts[name][rows] = array
    if (fit.minds.trust < 0).any() or (fit.minds.priors < 0).any() or not np.isclose(fit.minds.priors.sum(), 1):
        raise damaged
    return fit._replace(minds=shipped_fit().minds) if old else fit


@functools.cache
def shipped_fit() -> Fit:
    """Shared, so not to be changed."""
    return load_fit(SHIPPED_MODEL)
