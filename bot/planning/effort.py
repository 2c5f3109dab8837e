"""How much of a budget a turn is worth, and what that much buys."""

import numpy as np

from bot.budget import LONG_BUDGET, Budget
from bot.learners.shared.estimates import UNFADED, Ladder
from bot.settings import Settings
from tree_builder.evaluation.odds import with_odds
from tree_builder.rules.move_lists import requested_moves

FEWEST_BOARDS = 24
# With more requests than games from the usual start offer, a row is longer and each of its cells has more captures.
MOST_USUAL_REQUESTS = 75
COST_PER_PLY = 1.75
# Above this value a game is nearly won, and a long budget shrinks with the square of what is left to lose.
COMFORTABLE_VALUE = 0.65


def make_ladder(settings: Settings, odds: float = 1.0) -> Ladder:
    depths = np.array(settings.rollout_depths)
    widths = settings.bound_width * settings.bound_decay ** np.arange(len(depths))
    low, high = (with_odds(value, odds) for value in UNFADED)
    return Ladder(widths, COST_PER_PLY ** (depths - depths[0]), (low, high))


def worth_spending(budget: Budget, value: float) -> Budget:
    """`value` is that of our last decision."""
    stakes = ((1 - value) / (1 - COMFORTABLE_VALUE)) ** 2
    return budget.share(min(max(stakes, LONG_BUDGET / (budget.expected_rollouts() + 1)), 1.0))


def tree_size(settings: Settings, budget: Budget, board: np.void) -> int:
    """In boards like that one."""
    crowding = max(len(requested_moves(board)) / MOST_USUAL_REQUESTS, 1) ** 3
    wanted = settings.boards_per_rollout * budget.expected_rollouts() / crowding
    return int(min(max(wanted, FEWEST_BOARDS), settings.tree_boards))
