"""A fitted opponent on disk: an `.npz` file with `version`, the arrays of a Model and those of its Types.

Versions 3 to 5 had weights for two plans, which are added up. Versions 3 and 4 had three ways of sensing, each with a
trust and no style. They become three more types, which have 55% of the prior share and move by the prior policy.
Version 2 had none of those and no deep features, and version 1 no hidden units or opening features either. Missing
weights are read as zeros, which add nothing to any move.

The shipped `ladder.npz` is a fit from scratch to 1,277 games, with 15% of them held out and every turn solved:

- every named bot but `trout` in the games of the JHU/APL ladder;
- both sides of 260 games of self-play, and of 210 against the two releases;
- the opponent's side of 220 games against raider, 110 against oracle, 40 against attacker and 38 against skulker.

`barreleye fit GAMES --from-scratch --hold-out 0.15` makes such a file. The ladder games, which also gave the default
`temperature`, were collected by https://github.com/ewanlimr25/ReconChess_Python (MIT licence).
"""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from opponent_models.features import FEATURES, FIRST_DEEP_FEATURE, GENERAL_FEATURES
from opponent_models.fitted import Model, blank_model
from opponent_models.player_types import MOST_TYPES, Types, blank_types
from opponent_models.single import ModelError
from opponent_models.stored_weights import StoredWeights
from tree_builder.files import read_arrays, replacing

MODEL_VERSION = 6
SHIPPED_MODEL = Path(__file__).with_name("ladder.npz")
_PLAIN = np.arange(FIRST_DEEP_FEATURE)
# The rows of today's arrays that older files hold.
_OLD_ROWS: dict[int, dict[str, np.ndarray | slice]] = {
    1: {"weights": _PLAIN},
    2: {"weights": np.concatenate([_PLAIN, np.arange(GENERAL_FEATURES, FEATURES)]), "hidden": _PLAIN},
}
_OLD_TYPES, _OLD_SHARE = 3, 0.55
_OLD_TRUST = {3: (_OLD_TYPES, 3), 4: (2, _OLD_TYPES, 3)}  # its shape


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


def _beside_the_shipped(stored: StoredWeights, version: int) -> Types:
    """The ways of sensing of version 3 or 4, as types that move by the prior policy. They keep the share they had."""
    blank = blank_types(_OLD_TYPES)
    own = blank._replace(
        priors=_OLD_SHARE * stored.read("priors", blank.priors.shape),
        senses=stored.read("senses", blank.senses.shape),
        # After a quiet move, in the two plans.
        trust=stored.read("trust", _OLD_TRUST[version]).reshape(-1, _OLD_TYPES, 3)[0, :, 1:].sum(axis=1),
    )
    shipped = shipped_fit().types._replace(priors=(1 - _OLD_SHARE) * shipped_fit().types.priors)
    return Types(*map(np.concatenate, zip(own, shipped, strict=True)))


def _types(stored: StoredWeights) -> Types:
    count = min(max(stored.arrays.get("priors", np.empty(0)).size, 1), MOST_TYPES)
    shapes = {name: array.shape for name, array in blank_types(count)._asdict().items()}
    if stored.has_two_plans:
        trust = stored.read("trust", (count, 2)).sum(axis=1)
        stored = stored._replace(arrays=stored.arrays | {"trust": trust})
    return Types(**{name: stored.read(name, shape) for name, shape in shapes.items()})


def load_fit(path: Path) -> Fit:
    return fit_in(open_fit(path))


def open_fit(path: Path) -> StoredWeights:
    """All the arrays of a fitted file. Raises ModelError."""
    arrays = read_arrays(path, MODEL_VERSION, "`barreleye fit`", ModelError)
    damaged = ModelError(f"{path} is damaged, or was not made by `barreleye fit`")
    return StoredWeights(arrays, damaged, has_two_plans=3 <= int(arrays["version"]) <= 5)


def fit_in(stored: StoredWeights) -> Fit:
    version, moves = int(stored.arrays["version"]), blank_model()
    parts = moves._asdict()
    for name, rows in _OLD_ROWS.get(version, dict.fromkeys(parts, slice(None))).items():
        parts[name][rows] = stored.read(name, parts[name][rows].shape)
    if version in _OLD_ROWS:
        return Fit(moves, shipped_fit().types)
    types = _beside_the_shipped(stored, version) if version in _OLD_TRUST else _types(stored)
    shares = types.priors, types.trust, types.check_trust, types.slips
    if np.min(shares) < 0 or not np.isclose(types.priors.sum(), 1):
        raise stored.damaged
    return Fit(moves, types)


@functools.cache
def shipped_fit() -> Fit:
    """The fit that comes with the bot. All callers share it, so none may change it."""
    return load_fit(SHIPPED_MODEL)
