"""Lets the learner grow a tree past its first turn, as far as `horizon` allows."""

import numpy as np

from bot.learners.shared.frontier import EdgeRollouts
from bot.planning.unseen import gain_trust
from bot.settings import Settings
from tree_builder.opponent import Forecast
from tree_builder.turns.builder import TurnTree
from tree_builder.turns.extensions import Extensions


def edge_rollouts(
    settings: Settings, turn: TurnTree, forecast: Forecast, random: np.random.Generator
) -> EdgeRollouts | None:
    """Each turn of an extension costs the self-play of both sides."""
    if not ((turns := settings.horizon - 1) and forecast.swing):
        return None
    tuning = settings.tuning
    extensions = Extensions(turn, forecast.swing, turns, gain_trust(settings), random, tuning)
    return EdgeRollouts(extensions, 2 * turns * tuning.self_play_cost, tuning.extension_share)
