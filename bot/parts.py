"""Puts together, from the settings, the parts that one side of one game needs."""

import math
from typing import NamedTuple

import chess
import numpy as np

from bot.forgiving import ForgivingOpponent
from bot.levels import LEVELS, MOST_MODELLED
from bot.planning.planner import Planner
from bot.settings import Settings
from opponent_models.catalogue import load_opponent
from opponent_models.model_file import Fit
from tree_builder.belief.belief import Belief
from tree_builder.belief.expansion import Limits
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.weights import Valuation, load_valuation
from tree_builder.opponent import Opponent

# The process without its belief, and the most that the belief's arrays take per board of the limit.
FIXED_MB, BYTES_PER_BOARD = 450, 630


class Parts(NamedTuple):
    evaluator: Evaluator
    opponent: Opponent  # before the game; a Driver follows it from there
    belief: Belief
    planner: Planner


def board_limit(settings: Settings) -> int:
    return min(settings.max_boards, (settings.memory_mb - FIXED_MB) * 2**20 // BYTES_PER_BOARD)


def belief_limits(settings: Settings) -> Limits:
    boards, modelled, tuning = board_limit(settings), settings.modelled_boards, settings.tuning
    if not (level := LEVELS.get(settings.level)):
        return Limits(boards, modelled, tuning)
    # Going back over the game would find the boards that a lower level is meant to forget.
    forgetful = tuning.model_copy(update={"retrace_turns": 0})
    return Limits(min(boards, level.boards), min(modelled, MOST_MODELLED), forgetful)


def playing_valuation(settings: Settings) -> Valuation:
    valuation = load_valuation(settings.network)
    return valuation._replace(residual=np.round(settings.tuning.residual_scale * valuation.residual).astype(np.int64))


def make_evaluator(settings: Settings) -> Evaluator:
    valuation = playing_valuation(settings)
    return Evaluator(valuation.network, settings.value_scale, valuation.calibration, settings.tuning)


def make_opponent(settings: Settings, evaluator: Evaluator, fit: Fit | None = None) -> Opponent:
    """A work budget does not count the belief's work, but a small one should still make a quick turn."""
    solves = (settings.work_budget or math.inf) >= settings.tuning.least_solving_budget
    return load_opponent(
        settings.opponent_model, evaluator, settings.temperature, settings.defence, solves, settings.tuning, fit
    )


def assemble(
    settings: Settings, board: chess.Board, color: chess.Color, seed: int | None, fit: Fit | None = None
) -> Parts:
    """`fit` is what was learned of this opponent. With no seed the random stream is new, even in a forked process."""
    random = np.random.default_rng(seed)
    evaluator = make_evaluator(settings)
    opponent = make_opponent(settings, evaluator, fit)
    if settings.fallback:
        opponent = ForgivingOpponent(opponent, opponent)
    belief = Belief(board, color, len(opponent.moves.shares), belief_limits(settings), random)
    planner = Planner(settings, evaluator, random, belief.quiet_plies)
    return Parts(evaluator, opponent, belief, planner)
