"""A fitted opponent on disk: an `.npz` file with `version`, the arrays of a Model and those of its Types.

Versions 3 and 4 had three ways of sensing, each with a trust and no style. Version 2 had none of those and no deep
features, and version 1 no hidden units or opening features either. Missing weights are read as zeros, which add nothing
to any move.

The three ways of sensing become three more types, which have 55% of the prior share and move by the prior policy.

The shipped `ladder.npz` is a fit from scratch, with 15% of the games held out, on: every named bot but `trout` in 566
games of the JHU/APL ladder; both sides of 260 games of self-play; and both sides of 48 games against oracle, raider,
skulker and attacker. `barreleye fit GAMES --from-scratch --hold-out 0.15` makes such a file. The ladder games, which
also gave the default `temperature`, were collected by https://github.com/ewanlimr25/ReconChess_Python (MIT licence).
"""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from opponent_models.features import FEATURES, FIRST_DEEP_FEATURE, GENERAL_FEATURES
from opponent_models.fitted import Model, blank_model
from opponent_models.player_types import MOST_TYPES, Types, blank_types
from opponent_models.single import ModelError
from opponent_models.style import LEVELS
from tree_builder.files import read_arrays, replacing

MODEL_VERSION = 5
SHIPPED_MODEL = Path(__file__).with_name("ladder.npz")
_PLAIN = np.arange(FIRST_DEEP_FEATURE)
# The rows of today's arrays that older files hold.
_OLD_ROWS: dict[int, dict[str, np.ndarray | slice]] = {
    1: {"weights": _PLAIN},
    2: {"weights": np.concatenate([_PLAIN, np.arange(GENERAL_FEATURES, FEATURES)]), "hidden": _PLAIN},
}
_OLD_TYPES, _OLD_SHARE = 3, 0.55
_OLD_TRUST = {3: (_OLD_TYPES, 1 + LEVELS), 4: (2, _OLD_TYPES, 1 + LEVELS)}  # its shape


class Fit(NamedTuple):
    moves: Model
    types: Types


def blank_fit() -> Fit:
    """A fit that senses and moves at random."""
    return Fit(blank_model(), blank_types())


def save_fit(fit: Fit, path: Path, **others: Any) -> None:
    """`others` are stored beside it, for other readers of the file."""
    with replacing(path) as file:
        np.savez_compressed(file, version=MODEL_VERSION, **fit.moves._asdict(), **fit.types._asdict(), **others)


def _beside_the_shipped(stored: dict[str, np.ndarray]) -> Types:
    """The ways of sensing of version 3 or 4, as types that move by the prior policy. They keep the share they had."""
    trust = stored["trust"].reshape(-1, _OLD_TYPES, 1 + LEVELS)[0, :, 1:]  # after a quiet move, in the two plans
    own = blank_types(_OLD_TYPES)._replace(priors=_OLD_SHARE * stored["priors"], senses=stored["senses"], trust=trust)
    shipped = shipped_fit().types._replace(priors=(1 - _OLD_SHARE) * shipped_fit().types.priors)
    return Types(*map(np.concatenate, zip(own, shipped, strict=True)))


def load_fit(path: Path) -> Fit:
    stored = read_arrays(path, MODEL_VERSION, "`barreleye fit`", ModelError)
    version, moves = int(stored["version"]), blank_model()
    damaged = ModelError(f"{path} is damaged, or was not made by `barreleye fit`")

    def checked(name: str, shape: tuple[int, ...]) -> np.ndarray:
        array = stored.get(name, np.empty(0))
        if array.shape != shape or array.dtype != np.float32 or not np.isfinite(array).all():
            raise damaged
        return array

    parts = moves._asdict()
    for name, rows in _OLD_ROWS.get(version, dict.fromkeys(parts, slice(None))).items():
        parts[name][rows] = checked(name, parts[name][rows].shape)
    if version in _OLD_ROWS:
        return Fit(moves, shipped_fit().types)
    count = _OLD_TYPES if version in _OLD_TRUST else min(max(stored.get("priors", np.empty(0)).size, 1), MOST_TYPES)
    shapes = {name: array.shape for name, array in blank_types(count)._asdict().items()}
    if version in _OLD_TRUST:
        shapes = {"priors": shapes["priors"], "senses": shapes["senses"], "trust": _OLD_TRUST[version]}
    arrays = {name: checked(name, shape) for name, shape in shapes.items()}
    is_negative = any((array < 0).any() for name, array in arrays.items() if name not in ("senses", "styles"))
    if is_negative or not np.isclose(arrays["priors"].sum(), 1):
        raise damaged
    return Fit(moves, _beside_the_shipped(arrays) if version in _OLD_TRUST else Types(**arrays))


@functools.cache
def shipped_fit() -> Fit:
    """The fit that comes with the bot. All callers share it, so none may change it."""
    return load_fit(SHIPPED_MODEL)
