"""The one way from the arbiter's answers, in python-chess's types, to a belief and a forecast of the opponent."""

from collections.abc import Sequence

import chess

from bot.book.history import History
from tree_builder.belief.belief import Belief
from tree_builder.belief.candidates import Candidates
from tree_builder.belief.observations import to_move_result
from tree_builder.deadline import NEVER, Deadline
from tree_builder.opponent import Opponent
from tree_builder.rules.convert import pack_square
from tree_builder.rules.senses import WINDOWS, Sighting, to_sighting

SENSE_OF_WINDOW = {int(WINDOWS[square]): square for square in chess.SQUARES}


class Driver:
    """Follows one side of one game. Call `opponent_moved`, `sensed` and `moved` in that order for each of its turns.

    reconchess gives no clock with an observation, so the first two only take note. `catch_up` does their work.
    """

    def __init__(self, board: chess.Board, color: chess.Color, belief: Belief, opponent: Opponent) -> None:
        self.color, self.history = color, History(board, color)
        self.waiting = board.turn != color  # for the opponent to move
        self.turns = 0  # that are over
        self.lost: chess.Square | None = None  # where the opponent's last move took a piece
        self.sense: chess.Square | None = None  # of this turn, as its result shows
        self._expansion_due = False
        self.restart(belief, opponent)

    def restart(self, belief: Belief, opponent: Opponent) -> None:
        """Goes on with a belief that starts just before this turn's sense, and an opponent that has not yet moved."""
        self.belief = belief
        self.before_sense: Candidates = belief.candidates  # of this turn, once caught up
        self.forecast = opponent.foresee(NEVER)  # likewise
        self.is_broken = False  # if set, the game is followed and the belief left alone, until `restart`
        self._observed: Opponent | None = None  # after our last move, until its forecast has been made
        self._sighting_due: Sighting | None = None

    def opponent_moved(self, capture_square: chess.Square | None) -> None:
        self.history.opponent_moved(capture_square)
        self.lost, self.sense, self.waiting, self._expansion_due = capture_square, None, False, True

    def sensed(self, result: Sequence[tuple[chess.Square, chess.Piece | None]]) -> None:
        self._sighting_due = to_sighting(result, not self.color)
        self.sense = SENSE_OF_WINDOW.get(int(self._sighting_due.window))
        self.history.sensed(self.sense, result)

    def moved(self, requested: chess.Move | None, taken: chess.Move | None, capture: chess.Square | None) -> None:
        self.history.moved(requested, taken, capture)
        self.waiting, self.turns = True, self.turns + 1
        if not self.is_broken:
            self.before_sense = self.catch_up()  # which frees the larger set first
            result = to_move_result(requested, taken, capture)
            before = self.belief.moved(result)
            self._observed = self.forecast.observe(before, result.taken) if before else None
            self.forecast = self.forecast._replace(last_move=self.forecast.later_moves)

    def catch_up(self, deadline: Deadline = NEVER) -> Candidates:
        """The boards that fit all that has been noted. A near deadline drops unlikely ones."""
        if self._expansion_due and not self.is_broken:
            self._expansion_due = False
            if self._observed:
                self.forecast = self._observed.foresee(deadline.share(self.belief.tuning.solving_time_share))
                self._observed = None
            self.belief.opponent_moved(pack_square(self.lost), self.forecast.last_move, deadline)
            self.before_sense = self.belief.candidates
        if self._sighting_due and not self.is_broken:
            sighting, self._sighting_due = self._sighting_due, None
            self.belief.sensed(sighting, deadline)
        return self.belief.candidates
