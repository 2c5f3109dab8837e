"""Describes each sense of a solved turn by numbers, which a type of player gives a weight each.

Stored models rest on their order: to change it, raise MODEL_VERSION and keep reading the old one.
"""

import numpy as np

from opponent_models.opening_features import pieces_at_home
from opponent_models.tuning import ModelTuning
from tree_builder.kernels import int64, kernel
from tree_builder.rules.bitboards import EMPTY, bit, count, steps
from tree_builder.rules.board import KING, king_square
from tree_builder.rules.last_moves import CAPTURED, last_move_kind
from tree_builder.rules.moves import to_square
from tree_builder.rules.senses import INNER_SQUARES, WINDOWS

SENSES = len(INNER_SQUARES)
# Of each merit there are two features: how far the sense falls short of the best, and whether it is
# as good as the best. The merits are the policy's value, bits, the boards that are left, and checks left in doubt.
VALUE, BITS, LEFT, DOUBT = range(MERITS := 4)
MERIT_UNITS = np.array([0.01, 1.0, 1.0, 0.25])
LARGEST_SHORTFALL, AS_GOOD = 5.0, 0.1  # in those units
MERIT_FEATURES = 2 * MERITS
PLACE_FEATURES = 10 + SENSES
SENSE_FEATURES = MERIT_FEATURES + PLACE_FEATURES
PIECES_AT_HOME_EARLY = 12


def describe_by_merit(merits: np.ndarray, in_check: float) -> np.ndarray:
    """(SENSES, MERITS) to (SENSES, MERIT_FEATURES). `in_check` is the weight of the boards with the senser in check."""
    merits[:, LEFT], merits[:, DOUBT] = -np.log2(merits[:, LEFT]), -merits[:, DOUBT] / max(in_check, 1e-12)
    behind = np.minimum((merits.max(axis=0) - merits) / MERIT_UNITS, LARGEST_SHORTFALL)
    return np.dstack([-behind, np.exp(-behind / AS_GOOD)]).reshape(SENSES, MERIT_FEATURES)


def planners_looks(features: np.ndarray, tuning: ModelTuning) -> np.ndarray:
    """The chance of each sense, for one who senses for value and bits. `features` are those of the merits."""
    worth = MERIT_UNITS[VALUE] * features[:, 2 * VALUE] + tuning.planner_information_value * features[:, 2 * BITS]
    odds = np.exp((worth - worth.max()) / tuning.planner_sense_temperature)
    return odds / odds.sum()


@kernel
def describe_by_place(boards: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(SENSES, PLACE_FEATURES): what lies in the window, for the side to move. Squares are seen from that side."""
    features, first = np.zeros((SENSES, PLACE_FEATURES)), boards[0]
    us, them, uncertain = int64(first.turn), 1 - first.turn, EMPTY
    for board in boards:
        uncertain |= board.colors[them] ^ first.colors[them]
    last_move, early = int64(first.last_moves[them]), pieces_at_home(first) >= PIECES_AT_HOME_EARLY
    captured = bit(to_square(last_move)) if last_move_kind(last_move) == CAPTURED else EMPTY
    for place in range(SENSES):
        square, own = int64(INNER_SQUARES[place]), features[place]
        window, rank, file = WINDOWS[square], square // 8 if us else 7 - square // 8, square % 8
        for index in range(len(boards)):
            seen = boards[index].colors[them] & window
            own[0] += weights[index] * count(seen) / 3
            own[1] += weights[index] * count(seen & boards[index].pieces[KING])
        own[2], own[3] = count(uncertain & window) / 3, not uncertain & window
        own[4], own[5] = count(captured & window), count(captured & bit(square))
        own[6], own[7] = count(first.colors[us] & window) / 3, steps(square, king_square(first, us)) <= 2
        own[8], own[9] = early * abs(rank - 4.5), early * abs(file - 3.5)
        own[10 + 6 * (rank - 1) + file - 1] = 1
    return features
