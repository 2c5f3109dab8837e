"""The few features of a move by which a type of player departs from the prior policy.

Stored models rest on their order: to change it, raise MODEL_VERSION and keep reading the old one.
"""

from typing import NamedTuple

import numpy as np

from opponent_models.attacker import IDLES
from opponent_models.single import LEAST_PROBABILITY
from tree_builder.kernels import kernel

# The last is a group, with a feature for each of the attacker's kinds of move but the idle.
PRIOR, SURPLUS, SHORTFALL, PASSES, TRICK, ATTACKS = 0, 1, 2, 3, 4, slice(5, None)
STYLE_FEATURES = ATTACKS.start + IDLES
# As fractions of a win. A player who cannot see the board makes huge mistakes about as often as large ones.
SHORTFALL_UNIT, LARGEST_SHORTFALL = 0.05, 0.2

# What solved turns tell of a move.
HINT = np.dtype(
    [
        ("surplus", np.float32),  # its chance on the boards that the mover wrongly believes in, beyond its true one
        ("hoped", np.float32),  # the share of its value that the reply is expected to lose
    ]
)


class Moves(NamedTuple):
    """The choices on some boards, end to end."""

    values: np.ndarray  # for the mover, by quiescence
    kinds: np.ndarray  # the attacker's
    hints: np.ndarray  # HINT
    offsets: np.ndarray  # (boards + 1,): where each board's moves start, with the pass


def _shortfalls(moves: Moves, losses: np.ndarray | float) -> np.ndarray:
    """How far each move is behind its board's best, once the expected losses of the replies are counted."""
    hoped, offsets = moves.values + (1 - moves.values) * losses, moves.offsets
    behind = np.repeat(np.maximum.reduceat(hoped, offsets[:-1]), np.diff(offsets)) - hoped
    return np.minimum(behind, LARGEST_SHORTFALL)


def describe_style(prior: np.ndarray, moves: Moves) -> np.ndarray:
    """float32, (moves, STYLE_FEATURES). `prior` holds the prior policy's chances."""
    features, prior = np.zeros((len(prior), STYLE_FEATURES), np.float32), np.maximum(prior, LEAST_PROBABILITY)
    features[:, PRIOR], features[:, SURPLUS] = np.log(prior), np.log1p(moves.hints["surplus"] / prior)
    plain = _shortfalls(moves, 0.0)
    features[:, SHORTFALL], features[moves.offsets[:-1], PASSES] = plain / SHORTFALL_UNIT, 1
    features[:, TRICK] = (plain - _shortfalls(moves, moves.hints["hoped"])) / SHORTFALL_UNIT
    features[:, ATTACKS] = moves.kinds[:, np.newaxis] == np.arange(IDLES)
    return features


@kernel
def softmax_by_board(log_odds: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Turns float32 (choices, types) into chances, in place. None is below LEAST_PROBABILITY."""
    for index in range(len(offsets) - 1):
        choices = range(offsets[index], offsets[index + 1])
        for kind in range(log_odds.shape[1]):
            highest, total = np.float32(-np.inf), np.float32(0)
            for choice in choices:
                highest = max(highest, log_odds[choice, kind])
            for choice in choices:
                log_odds[choice, kind] = np.exp(log_odds[choice, kind] - highest)
                total += log_odds[choice, kind]
            for choice in choices:
                log_odds[choice, kind] = max(log_odds[choice, kind] / total, LEAST_PROBABILITY)
    return log_odds
