"""How much of a budget a turn is worth, and what that much buys."""

import numpy as np

from bot.budget import Budget
from bot.learners.shared.estimates import DepthSchedule
from bot.settings import Settings
from tree_builder.rules.move_lists import requested_moves


def depth_schedule(settings: Settings) -> DepthSchedule:
    depths = np.array(settings.rollout_depths)
    widths = settings.bound_width * settings.bound_decay ** np.arange(len(depths))
    return DepthSchedule(widths, settings.tuning.cost_per_ply ** (depths - depths[0]))


def worth_spending(settings: Settings, budget: Budget, value: float) -> Budget:
    """The budget, cut down if it is long and the game is nearly won. `value` is that of our last decision."""
    tuning = settings.tuning
    stakes = ((1 - value) / (1 - tuning.comfortable_value)) ** 2 if tuning.save_when_winning else 1.0
    return budget.share(min(max(stakes, tuning.long_budget / (budget.expected_rollouts() + 1)), 1.0))


def tree_size(settings: Settings, budget: Budget, board: np.void) -> int:
    """The boards that the budget can pay for. They are fewer if `board` has many requests, and so long rows."""
    tuning = settings.tuning
    crowding = max(len(requested_moves(board)) / tuning.usual_requests, 1) ** tuning.crowding_power
    wanted = settings.boards_per_rollout * budget.expected_rollouts() / crowding
    return int(min(max(wanted, tuning.fewest_tree_boards), settings.tree_boards))
