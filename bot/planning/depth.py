"""Lets the learner grow a tree past its first turn, as far as `horizon` allows."""

import numpy as np

from bot.forgiving import ForgivingOpponent
from bot.learners.shared.frontier import EdgeRollouts
from bot.planning.unseen import gain_trust
from bot.settings import Settings
from opponent_models.catalogue import habits
from opponent_models.planning.lookahead import Lookahead
from opponent_models.planning.opponent import PlanningOpponent
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.opponent import Foresight, Opponent
from tree_builder.turns.builder import TurnTree
from tree_builder.turns.extensions import Extensions


def lookahead(settings: Settings, evaluator: Evaluator, opponent: Opponent) -> Foresight:
    model = opponent.model if isinstance(opponent, ForgivingOpponent) else opponent
    planning = model if isinstance(model, PlanningOpponent) else None
    return Lookahead(
        evaluator, opponent, planning, habits(evaluator, settings.tuning), gain_trust(settings), settings.tuning
    )


def edge_rollouts(
    settings: Settings, turn: TurnTree, foresight: Foresight, random: np.random.Generator
) -> EdgeRollouts | None:
    """Each turn of an extension costs the self-play of both sides."""
    if not (turns := settings.horizon - 1):
        return None
    tuning = settings.tuning
    extensions = Extensions(turn, foresight, turns, random, tuning)
    return EdgeRollouts(extensions, 2 * turns * tuning.self_play_cost, tuning.extension_share)
