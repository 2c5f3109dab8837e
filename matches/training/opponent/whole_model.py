"""Fits a whole opponent to the parts of watched games: its prior policy, and then its types.

Unless it is from scratch, a fit starts from the shipped one and is held near it.

1. It fits the prior policy. A player counts for as much as its moves follow the shipped one, so that random movers do
   not blur a fit of good ones.
2. It fits the types to the senses and moves, by likelihood, on a sample of 5,000 turns, or of 50,000 from scratch.
3. It fits each type's trusts and slips, by least squares against what its replies really lost.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from matches.training.opponent.move_model import Examples, fit_moves
from matches.training.opponent.type_model import fit_types
from matches.training.opponent.watched_parts import Part, read_examples, read_part
from opponent_models.fitted import Model
from opponent_models.fitting.evidence import moves_of, senses_of, type_shares
from opponent_models.fitting.watching import Watched
from opponent_models.model_file import Fit, shipped_fit
from opponent_models.style import PRIOR

LEAST_PLAYER_WEIGHT = 0.05
PARTS_IN_MEMORY = 8
# The types have a few hundred weights, so they are fitted on a sample of turns. From scratch they need more.
TURNS_FOR_TYPES, TURNS_FOR_NEW_TYPES = 5_000, 50_000


def _players_in(path: Path) -> list[Watched]:
    return [turns for _, turns in read_part(path)]


def _weights(players: Sequence[Watched]) -> np.ndarray:
    """How far each player follows the shipped prior policy, so that random movers do not blur a fit of good ones."""
    moves, types = shipped_fit()
    shares = type_shares(types, moves_of(players, [moves] * len(players)), senses_of(players), len(players))
    return np.clip(shares @ types.styles[:, PRIOR], LEAST_PLAYER_WEIGHT, 1)


def sample_size(start: Fit) -> int:
    """The solved turns on which the types are fitted."""
    return TURNS_FOR_TYPES if start.types.senses.any() else TURNS_FOR_NEW_TYPES


def fit_opponent(training: Sequence[Part], start: Fit, advance: Callable[[float], object]) -> Fit:
    """`advance` is told each further share of the work that is done.

    The types must learn how far to trust the prior policy on games that it has not seen. So for them, each half of the
    parts is shown a prior policy that was fitted on the other half.
    """
    parts = sorted(part.path for part in training)  # by their digests, which shuffles them
    solved = {part.path for part in training if part.is_solved}
    weights = {path: _weights(_players_in(path)) for path in parts}
    mean = np.concatenate(list(weights.values())).mean()

    def examples(paths: Sequence[Path]) -> Examples:
        by_part = (read_examples(path, weights[path] / mean) for path in paths)
        return Examples(*map(np.concatenate, zip(*by_part, strict=True)))

    def prior_policy(paths: Sequence[Path], work: float) -> Model:
        groups = [paths[first : first + PARTS_IN_MEMORY] for first in range(0, len(paths), PARTS_IN_MEMORY)]
        return fit_moves(
            len(groups), lambda group: examples(groups[group]), start.moves, lambda done: advance(work * done)
        )

    unseen = [prior_policy(parts[1 - half :: 2], 0.2) if len(parts) > 1 else start.moves for half in range(2)]
    sample, models = list[Watched](), list[Model]()
    for number, path in enumerate(parts):
        if path in solved and sum(map(len, sample)) < sample_size(start):
            sample += (players := _players_in(path))
            models += [unseen[number % 2]] * len(players)
    types = fit_types(sample, moves_of(sample, models), start.types, lambda done: advance(0.2 * done))
    del sample
    return Fit(prior_policy(parts, 0.4), types)
