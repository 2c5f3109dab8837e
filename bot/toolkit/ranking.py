"""A decision's options in python-chess's types, with what the opponent is expected to make of each move."""

from typing import NamedTuple

import chess
import numpy as np

from bot.decision import Decision
from bot.driver import Driver
from tree_builder.belief.candidates import Candidates, most_likely, normalised
from tree_builder.belief.observations import after_move, results_of
from tree_builder.deadline import NEVER
from tree_builder.opponent import MoveChances, Outlooks, mean_chances
from tree_builder.rules.convert import unpack_move
from tree_builder.rules.move_lists import list_choices
from tree_builder.rules.moves import Move

BOARDS_FOR_REPLIES, REPLIES_LISTED = 32, 3


class RankedSense(NamedTuple):
    """Values run from 0, a loss, to 1, a win. `lower` and `upper` are the planner's bounds on `value`."""

    action: chess.Square
    value: float
    lower: float
    upper: float


class RankedMove(NamedTuple):
    """As RankedSense, for a requested move. None is the pass, here and among the replies."""

    action: chess.Move | None
    value: float
    lower: float
    upper: float
    unseen: float | None  # the chance that the opponent's next sense misses it; None under a model that has no senses
    # The three likeliest taken moves on the 32 likeliest boards, with their chances. Empty if it takes the king on all.
    replies: list[tuple[chess.Move | None, float]]


def expected_replies(likely: Candidates, request: Move, opponent: MoveChances) -> list[tuple[chess.Move | None, float]]:
    """Likeliest first. A board on which the request takes the king has no reply."""
    outcomes = [after_move(likely, result) for result in results_of(likely.boards, request)]
    boards = np.concatenate([outcome.boards for outcome in outcomes])
    if not len(boards):
        return []
    choices, weights = list_choices(boards), np.concatenate([outcome.weights for outcome in outcomes])
    shares = mean_chances(opponent, boards, choices) * np.repeat(weights, np.diff(choices.offsets))
    moves, places = np.unique(choices.moves, return_inverse=True)
    chances = np.bincount(places, shares)
    best = np.argsort(-chances, kind="stable")[:REPLIES_LISTED]
    return [(unpack_move(moves[place]), float(chances[place])) for place in best]


def _unseen(likely: Candidates, request: Move, outlooks: Outlooks | None) -> float | None:
    """Each move's chance of going unseen on the likeliest board, if the planner settled before it asked."""
    board = most_likely(likely, 1).boards
    if not (outlooks and (outlook := outlooks(board[0], NEVER))) or outlook.unseen is None:
        return None
    return float(outlook.unseen[np.argmax(outlook.moves == results_of(board, request)[0].taken)])


def ranked_senses(decision: Decision) -> list[RankedSense]:
    return [
        RankedSense(int(each.action), *map(float, (each.value, each.lower, each.upper))) for each in decision.options
    ]


def ranked_moves(decision: Decision, driver: Driver) -> list[RankedMove]:
    """The belief must still be the one from which the move was chosen."""
    likely = normalised(most_likely(driver.belief.candidates, BOARDS_FOR_REPLIES))
    return [
        RankedMove(
            unpack_move(each.action),
            float(each.value),
            float(each.lower),
            float(each.upper),
            _unseen(likely, each.action, driver.forecast.outlook) if each.unseen is None else each.unseen,
            expected_replies(likely, each.action, driver.forecast.later_moves),
        )
        for each in decision.options
    ]
