"""Follows one side of a game as a stand-in does, and gives the features of each sense and request that it may choose.

A stand-in draws its choices from a softmax of these features times its Tilt. The same features describe the rival's own
choices in recorded games, which is how the tilt is fitted. Stored tilts rest on their order.
"""

import chess
import numpy as np

from bot.budget import Budget
from bot.chooser import Chooser
from bot.settings import Settings
from matches.sparring.imitation import imitation_features
from opponent_models.fitted import Fitted
from opponent_models.model_file import Fit
from opponent_models.planning.answer_table import AnswerTable
from opponent_models.single import LEAST_PROBABILITY
from tree_builder.belief.candidates import Candidates
from tree_builder.deadline import NEVER, Deadline
from tree_builder.rules.move_lists import MAX_MOVES
from tree_builder.rules.moves import PASS
from tree_builder.turns.sampling import draw, sample_boards, wary_of_checks

# A small belief and a small search of plain chess, for the keys that the stand-in's own settings do not give.
SETTINGS = {
    "max_boards": 20_000,
    "modelled_boards": 48,
    "opponent_model": "mixture",
    "defence": False,
    "rollouts_per_turn": 60,
    "boards_per_rollout": 1.0,
    "flattening": 0.5,  # Other bots weigh their boards more evenly than our belief does.
    "self_play_share": 0.0,
    "rating_edge": 0.0,
    "whim": 0.0,
}
BOARDS_FOR_SENSE, BOARDS_FOR_MOVE = 160, 24
# The work is counted, not timed. Only on a short clock is it cut short, and are fewer boards looked at.
CLOCK_SHARE = 0.04
SECONDS_OF_HASTE, BOARDS_IN_HASTE = 2.0, 4
# Units that bring the fitted weights near 1: of a chance that concerns a king, and of a value's log-odds.
KING_UNIT, LOG_ODDS_UNIT = 0.25, 0.2
SUREST_VALUE = 0.997
SHORTFALL = -1  # the place of the request's feature that is a fraction of a win


def _shortfalls(values: np.ndarray) -> tuple[np.ndarray, ...]:
    """How far each value is behind the best: in log-odds capped at one unit, in whole log-odds, and as a value.

    Values crowd together once a game is decided. Their log-odds do not, so a side that is ahead still minds its queen.
    """
    odds = (clipped := np.clip(values, 1 - SUREST_VALUE, SUREST_VALUE)) / (1 - clipped)
    behind = np.log(odds.max() / odds)
    return np.minimum(behind / LOG_ODDS_UNIT, 1), behind, values.max() - values


class Viewpoint:
    """Tell `driver` what happens, and ask for `senses` and `requests` once a turn."""

    def __init__(self, fit: Fit, settings: Settings, board: chess.Board, color: chess.Color, seed: int) -> None:
        unset = {key: value for key, value in SETTINGS.items() if key not in settings.model_fields_set}
        self._settings, self._types = settings.model_copy(update=unset), fit.types
        self._chooser, self._random = Chooser(self._settings, board, color, seed, {}), np.random.default_rng(seed)
        self._chooser.parts.planner.listed = MAX_MOVES
        self._evaluator, self.driver = self._chooser.parts.evaluator, self._chooser.driver
        self._prior = Fitted(self._evaluator, fit.moves)

    def senses(self, seconds_left: float = np.inf) -> np.ndarray:
        """By inner square: the log of the fitted types' chance, then the sense's merits under two weightings.

        Those are the belief's own weights, and equal ones, which many bots give to the boards that they hold possible.
        """
        belief = self.driver.catch_up(Deadline.after(CLOCK_SHARE * seconds_left))
        size = BOARDS_FOR_SENSE if seconds_left > SECONDS_OF_HASTE else BOARDS_IN_HASTE
        own, uniform = (self._table(belief, size, power) for power in (1.0, 0.0))
        chances = self._types.priors @ self._types.looks(own.sense_features())
        log_chances = np.log(np.maximum(chances, LEAST_PROBABILITY))
        return np.column_stack([log_chances, own.plan.features, uniform.plan.features])

    def _table(self, belief: Candidates, size: int, power: float) -> AnswerTable:
        """On quiescence values, for a sample of the boards with their weights raised to that power."""
        tuning = self._settings.tuning
        caution = wary_of_checks(belief, power, self._settings.danger_share, tuning.check_oversampling)
        boards, weights = sample_boards(belief, size, caution, self._random)
        none_sure = np.zeros(0, np.int64)
        return AnswerTable(self._evaluator, boards, weights, none_sure, size, tuning.reply_temperature, NEVER)

    def requests(self, seconds_left: float = np.inf) -> tuple[np.ndarray, np.ndarray]:
        """The requests that differ on the belief, and their features.

        Those are: the log of the prior policy's chance, the chances of taking their king and of leaving ours safe,
        being the pass, and how far the searched value falls short of the best.
        """
        deadline = Deadline.after(CLOCK_SHARE * seconds_left)
        boards, weights, _ = self.driver.catch_up(deadline)
        size = BOARDS_FOR_MOVE if seconds_left > SECONDS_OF_HASTE else BOARDS_IN_HASTE
        places, weights = draw(weights, size, self._random)
        options = self._chooser.move(Budget(self._settings.work_budget or np.inf, deadline)).options
        requests = np.array([option.action for option in options])
        prior, *kings = imitation_features(self._prior, boards.take(places), weights / weights.sum(), requests).T
        columns = prior, *(chance / KING_UNIT for chance in kings), requests == PASS
        return requests, np.column_stack([*columns, *_shortfalls(np.array([option.value for option in options]))])
