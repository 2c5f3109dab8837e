"""Brings what the opponent cannot see into a turn, and into the decision that comes of it."""

from bot.decision import Decision
from bot.learners.budget_share import BudgetShare
from bot.learners.shared.reply_losses import RowSolver
from bot.settings import Settings
from tree_builder.opponent import USUAL_TRUST, Forecast
from tree_builder.rules.senses import INNER_SQUARES
from tree_builder.turns.builder import TurnTree
from tree_builder.turns.replies import Replies

LEAST_LOOK_REPORTED = 0.005


def reply_trust(settings: Settings) -> float:
    """The multiple of a reply's expected loss that the planner counts on."""
    return settings.model_trust / USUAL_TRUST if settings.self_play_share else 0.0


def solved_replies(settings: Settings, turn: TurnTree, forecast: Forecast) -> Replies | None:
    if not (forecast.outlook and reply_trust(settings)):
        return None
    return Replies(turn, forecast.outlook, reply_trust(settings))


def row_solver(settings: Settings, replies: Replies | None) -> RowSolver | None:
    return RowSolver(replies, BudgetShare(settings.tuning.solving_cost, settings.self_play_share)) if replies else None


def with_outlook(decision: Decision, replies: Replies | None, state: int) -> Decision:
    """The options' actions are moves of that state."""
    expected = [found for option in decision.options if replies and (found := replies.expected(state, option.action))]
    if not expected:
        return decision
    options = [option._replace(unseen=unseen) for option, (unseen, _) in zip(decision.options, expected, strict=True)]
    looks = zip(INNER_SQUARES.tolist(), expected[0][1].tolist(), strict=True)
    return decision._replace(
        options=options, looks={square: chance for square, chance in looks if chance >= LEAST_LOOK_REPORTED}
    )
