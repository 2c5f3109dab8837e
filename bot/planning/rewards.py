"""The known rewards of a tree, which stand in for what lies beyond its horizon."""

import functools
import math

from bot.levels import LEVELS
from bot.planning.progress import Progress
from bot.settings import Settings
from tree_builder.evaluation.odds import slope_with_odds
from tree_builder.turns.builder import Preferences

# A sense's bits are worth `information_value` each in a belief of this many bits, and in proportion in others.
USUAL_BELIEF_BITS = 8


def preferences(
    settings: Settings, boards: int, turns_played: int, progress: Progress, value: float, odds: float
) -> Preferences:
    """The rewards for a belief of that many boards. `value` is that of our last turn, between equals."""
    unit, tuning = slope_with_odds(value, odds), settings.tuning
    bits = math.log2(1 + boards) if tuning.information_grows else USUAL_BELIEF_BITS
    per_bit = settings.information_value * bits / USUAL_BELIEF_BITS
    # A varied opening is enough to keep games from repeating, and later on noise only costs.
    variety = settings.whim * max(tuning.move_noise_decay**turns_played, tuning.least_move_noise)
    misjudging = level.noise if (level := LEVELS.get(settings.level)) else 0.0
    costs = functools.partial(progress.costs, lead=unit * (value - 0.5))
    return progress.minding_the_draw(Preferences(unit * per_bit, unit * (variety + misjudging), costs, odds))
