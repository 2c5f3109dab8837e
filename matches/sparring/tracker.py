"""What the sparring bots share: a belief that takes every opposing move as equally likely, and a way to sense.

`reconchess.load_player` refuses a module in which it finds two Players, so a bot imports this module, not its class.
"""

import abc
import functools
import random

import chess
import numpy as np
import reconchess

from bot.driver import Driver
from matches.sparring.sensing import best_sense
from matches.sparring.tactics import OUTCOME, appraise
from opponent_models.single import Single
from opponent_models.uniform import Uniform
from opponent_models.unplanned import UnplannedOpponent
from tree_builder.belief.belief import Belief
from tree_builder.belief.expansion import Limits
from tree_builder.belief.hindsight import retrace
from tree_builder.belief.observations import MoveResult, Turn
from tree_builder.deadline import NEVER, Deadline
from tree_builder.rules.bitboards import NO_SQUARE
from tree_builder.rules.convert import unpack_move
from tree_builder.rules.keys import checked
from tree_builder.rules.moves import PASS, Move
from tree_builder.rules.senses import NOTHING_SEEN
from tree_builder.rules.start import check_start
from tree_builder.turns.rows import useful_requests
from tree_builder.turns.sampling import draw

BELIEF_LIMITS = Limits(boards=10_000, modelled=10_000)
BOARDS_FOR_SENSE, BOARDS_FOR_MOVE = 1000, 24
BOARDS_FOR_DEEPER_SEARCH = 4
# A board on which our king is attacked counts this many times.
CHECK_WEIGHT = 4.0
# The work is counted, not timed. Only a choice that would take more than this share of the clock is cut short.
CLOCK_SHARE = 0.04
SECONDS_OF_HASTE = 2.0
OPPONENT = UnplannedOpponent(Single("uniform", Uniform()))


@functools.cache
def _warm_up() -> None:
    """Compiles or loads every kernel, by a turn that overflows the belief and retraces."""
    belief = Belief(chess.Board(), chess.BLACK, 1, Limits(boards=60, modelled=60), np.random.default_rng(0))
    for _ in range(2):
        belief.opponent_moved(NO_SQUARE, OPPONENT.moves)
        belief.moved(MoveResult(PASS, PASS, NO_SQUARE))
    retrace(belief.candidates, [Turn(NO_SQUARE)], OPPONENT.moves, 1, NEVER)
    belief.opponent_moved(NO_SQUARE, OPPONENT.moves)
    belief.sensed(NOTHING_SEEN)
    boards, weights, _ = belief.candidates
    best_sense(boards, weights, 1.0)
    appraise(boards[:1], useful_requests(boards[0]), 0)


class Tracker(reconchess.Player, abc.ABC):
    """Follows the game and senses. A subclass picks the moves."""

    vigilance: float  # see `best_sense`

    def __init__(self) -> None:
        _warm_up()

    @abc.abstractmethod
    def pick_move(self, requests: np.ndarray, deadline: Deadline) -> Move:
        """One of `requests`, of which the first is the pass."""

    def sample(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """At most `size` boards and their weights, which sum to 1. Boards with our king in check weigh more."""
        boards, weights, _ = self.belief.candidates
        places, weights = draw(np.where(checked(boards), CHECK_WEIGHT * weights, weights), size, self.random)
        return boards.take(places), weights / weights.sum()

    def expected_outcomes(self, requests: np.ndarray) -> dict[str, np.ndarray]:
        """Each field of `tactics.OUTCOME`, by request, as a mean over a sample of the belief."""
        boards, weights = self.sample(BOARDS_FOR_MOVE)
        depth = 0 if self._in_haste else 2 if len(boards) <= BOARDS_FOR_DEEPER_SEARCH else 1
        outcomes = appraise(boards, requests, depth)
        return {field: weights @ outcomes[field] for field in OUTCOME.names or ()}

    def handle_game_start(self, color: chess.Color, board: chess.Board, opponent_name: str) -> None:
        check_start(board)
        self.random = np.random.default_rng(random.getrandbits(64))
        self.belief = Belief(board, color, 1, BELIEF_LIMITS, self.random)
        self._driver = Driver(board, color, self.belief, OPPONENT)

    def handle_opponent_move_result(self, captured_my_piece: bool, capture_square: int | None) -> None:
        self._driver.opponent_moved(capture_square)

    def choose_sense(self, sense_actions: list[int], move_actions: list[chess.Move], seconds_left: float) -> int:
        self._driver.catch_up(Deadline.after(CLOCK_SHARE * seconds_left))
        return best_sense(*self.sample(BOARDS_FOR_SENSE), self.vigilance)

    def handle_sense_result(self, sense_result: list[tuple[int, chess.Piece | None]]) -> None:
        self._driver.sensed(sense_result)

    def choose_move(self, move_actions: list[chess.Move], seconds_left: float) -> chess.Move | None:
        self._in_haste = seconds_left < SECONDS_OF_HASTE
        self._driver.catch_up(Deadline.after(CLOCK_SHARE * seconds_left))
        requests = useful_requests(self.belief.candidates.boards[0])
        return unpack_move(self.pick_move(requests, Deadline.after(CLOCK_SHARE * seconds_left)))

    def handle_move_result(
        self,
        requested_move: chess.Move | None,
        taken_move: chess.Move | None,
        captured_opponent_piece: bool,
        capture_square: int | None,
    ) -> None:
        self._driver.moved(requested_move, taken_move, capture_square)

    def handle_game_end(
        self, winner_color: bool | None, win_reason: reconchess.WinReason | None, game_history: reconchess.GameHistory
    ) -> None:
        """There is nothing to release."""
