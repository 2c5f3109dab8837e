"""The known rewards of a tree, which stand in for what lies beyond its horizon."""

import functools
import math

from bot.planning.progress import Progress
from bot.settings import Settings
from tree_builder.evaluation.odds import slope_with_odds
from tree_builder.turns.builder import Preferences

# A sense's bits are worth `information_value` each in a belief of this many bits, and in proportion in others.
USUAL_BELIEF_BITS = 8
# A varied opening is enough to keep games from repeating, and later on a whim only costs.
WHIM_KEPT_PER_TURN, LEAST_WHIM = 0.8, 0.1
# A sense that is always the best one can be foreseen, and played around.
SENSE_WHIM = 0.001


def preferences(
    settings: Settings, boards: int, turns_played: int, progress: Progress, value: float, odds: float
) -> Preferences:
    """For a belief of that many boards. `value` is that of our last decision, between equals."""
    unit = slope_with_odds(value, odds)
    per_bit = settings.information_value * math.log2(1 + boards) / USUAL_BELIEF_BITS
    whim = settings.whim * max(WHIM_KEPT_PER_TURN**turns_played, LEAST_WHIM)
    costs = functools.partial(progress.costs, lead=unit * (value - 0.5))
    return Preferences(unit * per_bit, unit * whim, costs, unit * SENSE_WHIM * settings.defence, odds)
