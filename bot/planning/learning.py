"""Makes the learner that the settings name. All get the same searches, solved replies and expansions."""

import numpy as np

from bot.learners.budget_share import BudgetShare
from bot.learners.episodic.on_tree import EpisodicLearner
from bot.learners.interface import Expansions, RollOut, TreeLearner
from bot.learners.shared.even import EvenLearner
from bot.learners.shared.learner import SharedLearner
from bot.learners.shared.reply_losses import RowSolver
from bot.planning.effort import depth_schedule
from bot.settings import Settings
from tree_builder.mdp.later import LaterTurns
from tree_builder.opponent import Forecast
from tree_builder.turns.builder import TurnTree
from tree_builder.turns.expansion import Expander

# The later turns of a tree then take about 100 MB, which is part of the memory that any game is allowed.
MOST_LATER_ACTIONS = 600_000


def expansions(settings: Settings, turn: TurnTree, forecast: Forecast) -> Expansions | None:
    if settings.horizon == 1:
        return None
    tuning = settings.tuning
    later = LaterTurns(
        turn, Expander(turn, forecast, tuning).grow, settings.horizon, tuning.expansion_spread, MOST_LATER_ACTIONS
    )
    return Expansions(later, BudgetShare(tuning.expansion_cost, tuning.expansion_share))


def named_learner(
    settings: Settings,
    turn: TurnTree,
    roll_out: RollOut,
    random: np.random.Generator,
    rows: RowSolver | None = None,
    later: Expansions | None = None,
) -> TreeLearner:
    tolerance, tuning = settings.tolerance, settings.tuning
    if settings.learner in ("ucb-t", "lucb-t"):
        return EpisodicLearner(settings.learner, turn, roll_out, tolerance, rows, later, random, tuning)
    kind = EvenLearner if settings.learner == "even" else SharedLearner
    return kind(turn, roll_out, depth_schedule(settings), tolerance, rows, later, tuning)
