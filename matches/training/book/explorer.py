"""Barreleye as it plays an episode: by a given policy through the first turns, noting the states that it meets."""

import zlib
from typing import NamedTuple

import numpy as np

from bot.book.history import action_name, decisions_before, is_sense_state, parse_action
from bot.budget import Budget
from bot.decision import Decision, Option
from bot.parts import make_evaluator
from bot.planning.planner import Planner
from bot.player import Barreleye
from bot.settings import Settings
from matches.support.identity import FOLDER_SETTINGS
from tree_builder.evaluation.evaluator import Evaluator

# An opponent's table does not undo these.
SET_BY_THE_EPISODE = {"book", *FOLDER_SETTINGS, "log_level", "seed", "fallback"}


class Shape(NamedTuple):
    """How deep and how wide the book's tree is."""

    turns: int
    senses: int
    moves: int


class Step(NamedTuple):
    state: str
    offered: list[str] | None  # by the planner, best first; None if the policy knew the state


class Explorer(Barreleye):
    """While `learning`, a state that the policy lacks gets the planner's best few actions, and the first is taken.
    Otherwise, and after the book's turns, the bot plans as it does in any game."""

    def __init__(self, settings: Settings, policy: dict[str, str], shape: Shape, learning: bool) -> None:
        tables = {
            name: {key: value for key, value in table.items() if key not in SET_BY_THE_EPISODE}
            for name, table in settings.opponents.items()
        }
        super().__init__(settings.model_copy(update={"opponents": tables}))
        self._policy, self._shape, self._learning = policy, shape, learning
        self.steps: list[Step] = []

    def _advice(self) -> Decision | None:
        state, offered = self._driver.history.state, None
        if decisions_before(state) >= 2 * self._shape.turns or not (self._learning or state in self._policy):
            return None
        if state not in self._policy:
            offered = self._best_few(state)
        self.steps.append(Step(state, offered))
        action = parse_action(offered[0] if offered else self._policy[state], is_sense_state(state))
        return Decision([Option(action, 0.5, 0.0, 1.0, 0)], "book", 0)

    def _best_few(self, state: str) -> list[str]:
        """The best few actions, from a new planner that the state seeds, so that every worker offers the same."""
        settings, budget = self._settings, Budget(self._settings.work_budget or 0)
        evaluator = make_evaluator(settings)
        random = np.random.default_rng(zlib.crc32(state.encode()))
        belief, forecast = self._driver.belief, self._driver.forecast
        planner = Planner(settings, evaluator, random, belief.quiet_plies)
        if is_sense_state(state):
            options = planner.choose_sense(self._driver.before_sense, forecast, budget).options[: self._shape.senses]
        else:
            planner.skip_sense(self._driver.before_sense, forecast)
            options = planner.choose_move(belief.candidates, budget).options[: self._shape.moves]
        return [action_name(option.action, is_sense_state(state)) for option in options]

    def evaluator(self) -> Evaluator:
        return self._chooser.parts.evaluator
