"""Brings what the opponent cannot see into a turn, and into the decision that comes of it."""

from bot.decision import Decision
from bot.learners.shared.lifts import RowRollouts
from bot.settings import Settings
from tree_builder.opponent import USUAL_TRUST, Forecast
from tree_builder.rules.senses import INNER_SQUARES
from tree_builder.turns.builder import TurnTree
from tree_builder.turns.self_play import SelfPlay

LEAST_LOOK_REPORTED = 0.005


def gain_trust(settings: Settings) -> float:
    """How many times a gain that self-play finds is counted."""
    return settings.model_trust / USUAL_TRUST if settings.self_play_share else 0.0


def self_play(settings: Settings, turn: TurnTree, forecast: Forecast) -> SelfPlay | None:
    if not (forecast.outlook and gain_trust(settings)):
        return None
    return SelfPlay(turn, forecast.outlook, gain_trust(settings), settings.largest_gamble)


def row_rollouts(settings: Settings, play: SelfPlay | None) -> RowRollouts | None:
    return RowRollouts(play, settings.tuning.self_play_cost, settings.self_play_share) if play else None


def with_outlook(decision: Decision, play: SelfPlay | None, state: int) -> Decision:
    """The options' actions are moves of that state."""
    expected = [found for option in decision.options if play and (found := play.expected(state, option.action))]
    if not expected:
        return decision
    options = [option._replace(unseen=unseen) for option, (unseen, _) in zip(decision.options, expected, strict=True)]
    looks = zip(INNER_SQUARES.tolist(), expected[0][1].tolist(), strict=True)
    return decision._replace(
        options=options, looks={square: chance for square, chance in looks if chance >= LEAST_LOOK_REPORTED}
    )
