"""How much to risk. The tree maximises the chance of beating this opponent, and most opponents are weaker than we are.

Against a weaker player a piece is worth less beside the king, so fair gambles become bad and checks are feared.
"""

import functools

from bot.decision import Decision, Option
from bot.settings import Settings
from tree_builder.belief.candidates import Candidates
from tree_builder.evaluation.odds import Calibration, with_odds
from tree_builder.opponent import Forecast
from tree_builder.turns.sampling import Caution, wary_of_checks


def winning_odds(settings: Settings, forecast: Forecast) -> float:
    """Our odds of beating this opponent from an even position."""
    return 10 ** ((settings.rating_edge + settings.tuning.edge_over_weaker_types * forecast.weakness) / 400)


def caution(settings: Settings, candidates: Candidates, forecast: Forecast) -> Caution:
    """An equal seldom throws a piece at the king, so checks are feared only as far as the opponent seems weaker."""
    share = settings.danger_share * forecast.weakness
    return wary_of_checks(candidates, settings.flattening, share, settings.tuning.check_oversampling)


def between_equals(value: float, odds: float) -> float:
    """A tree's value with our odds taken out. Known rewards may have taken it past 0 or 1, so it is clipped."""
    return min(max(with_odds(min(max(value, 0.0), 1.0), 1 / odds), 0.0), 1.0)


def as_chance(value: float, odds: float, calibration: Calibration) -> float:
    """Values are reported as chances of beating an equal, so that they mean the same against everyone."""
    return calibration.chance(between_equals(value, odds))


def as_chances(decision: Decision, odds: float, calibration: Calibration) -> Decision:
    plain = functools.partial(as_chance, odds=odds, calibration=calibration)

    def converted(option: Option) -> Option:
        value, worth = plain(option.value), option.unseen_worth
        worth = worth and value - plain(option.value - worth)
        return option._replace(value=value, lower=plain(option.lower), upper=plain(option.upper), unseen_worth=worth)

    return decision._replace(options=[converted(option) for option in decision.options])
