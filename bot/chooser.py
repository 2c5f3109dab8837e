"""Barreleye's choices in one game, from its book or its planner, whether or not they are then played."""

import chess

from bot.book.advice import advise
from bot.book.file import Entry
from bot.budget import Budget
from bot.decision import Decision
from bot.driver import Driver
from bot.parts import assemble
from bot.settings import Settings
from opponent_models.model_file import Fit
from tree_builder.deadline import NEVER, Deadline

BookStates = dict[str, list[Entry]]


class Chooser:
    """Tell `driver` what happens, and ask for a turn's `sense` and `move` at most once each.

    Either question may be left out, and another action taken than the one chosen: the planner is kept in step.
    """

    def __init__(
        self,
        settings: Settings,
        board: chess.Board,
        color: chess.Color,
        seed: int | None,
        book: BookStates,
        fit: Fit | None = None,
    ) -> None:
        self.settings, self._seed, self.book, self._fit = settings, seed, book, fit
        self.parts = assemble(settings, board, color, seed, fit)
        self.driver = Driver(board, color, self.parts.belief, self.parts.opponent)
        self._turns_told = 0  # how many the planner knows to be over
        self._started: int | None = None  # the turn for which the planner has a tree
        self._planned_sense: chess.Square | None = None  # None if that tree serves any sense

    def restart(self, board: chess.Board) -> None:
        """Forgets a broken belief, and takes this board, with us to move, for the true one."""
        self.parts = assemble(self.settings, board, self.driver.color, self._seed, self._fit)
        self.driver.restart(self.parts.belief, self.parts.opponent)
        self._turns_told, self._started = self.driver.turns, None

    def catch_up(self, budget: Budget) -> None:
        """Brings the belief up to date, and leaves part of the time for a choice."""
        self.driver.catch_up(budget.deadline.share(self.settings.tuning.belief_time_share))

    def from_book(self) -> Decision | None:
        return advise(self.book, self.driver.history.state, self.settings.book_visits)

    def sense(self, turn: Budget, advice: Decision | None = None, limit: Deadline = NEVER) -> Decision:
        """Chooses this turn's sense by `limit`, on its share of what the belief leaves of the whole `turn`.

        `advice`, if there is any, is taken instead of planning.
        """
        self._get_in_step(turn.within(limit))
        if advice:
            self._skip_sense()
            return advice
        budget = turn.share(self.settings.sense_share).within(limit)
        decision = self.parts.planner.choose_sense(self.driver.before_sense, self.driver.forecast, budget)
        self._started, self._planned_sense = self.driver.turns, decision.action
        return decision

    def move(self, budget: Budget, advice: Decision | None = None) -> Decision:
        """Chooses this turn's move, after the sense that was really made."""
        self._get_in_step(budget)
        if advice:
            self._skip_move()
            return advice
        if self._started != self.driver.turns or self._planned_sense not in (None, self.driver.sense):
            self._skip_sense()
        decision = self.parts.planner.choose_move(self.parts.belief.candidates, budget)
        self._turns_told += 1
        return decision

    def _get_in_step(self, budget: Budget) -> None:
        self.catch_up(budget)
        while self._turns_told < self.driver.turns:
            self._skip_move()

    def _skip_sense(self) -> None:
        self.parts.planner.skip_sense(self.driver.before_sense, self.driver.forecast)
        self._started, self._planned_sense = self.driver.turns, None

    def _skip_move(self) -> None:
        self.parts.planner.skip_move()
        self._turns_told += 1
