"""The paper's learners on a shared tree, which they see only as sampled episodes, each informing one path."""

import bisect

import numpy as np

from bot.budget import Budget
from bot.decision import Option, Stop
from bot.learners.budget_share import SWITCHED_OFF
from bot.learners.episodic.assessment import assess
from bot.learners.episodic.driver import Choose
from bot.learners.episodic.learner import Learner
from bot.learners.interface import Contender, Expansions, PolicyLookup, RollOut
from bot.learners.shared.reply_losses import RowSolver, SolvedRows
from bot.learners.shared.tuning import LearnerTuning
from tree_builder.mdp.policies import row_weights
from tree_builder.mdp.table import SharedTree
from tree_builder.mdp.tree import NO_NODE, children


class EpisodicLearner:
    """A TreeLearner that samples episodes. Each collects the known rewards of its path, and a cell of each move.

    A first-turn cell is searched once, at the first depth. As for the default learner, only that search is charged:
    reading a value again is free. When an expansion is due it goes to a move of the recommended policy, or else of
    the episode.
    """

    _learner: Learner

    def __init__(
        self,
        name: str,
        shared: SharedTree,
        roll_out: RollOut,
        tolerance: float,
        rows: RowSolver | None,
        expansions: Expansions | None,
        random: np.random.Generator,
        tuning: LearnerTuning,
    ) -> None:
        self._name, self._shared, self._roll_out, self._random = name, shared, roll_out, random
        self._epsilon, self._tuning = tolerance if name == "lucb-t" else None, tuning
        self._solved = SolvedRows(rows)
        self._later = expansions.later if expansions else None
        self._expansion_share = expansions.share if expansions else SWITCHED_OFF
        # Each later turn adds a cell, and takes away up to as much as a known reward.
        self._margin = self._later.horizon - 1 if self._later else 0
        self._offered: dict[int, list[int]] = {}  # by state, in a random order, since ties go to the first
        self._outcomes: dict[int, tuple[list[int], list[float]]] = {}  # by action: children, and their summed chances
        self._root = NO_NODE

    def learn(self, root: int, budget: Budget) -> tuple[Stop, float]:
        """Plays at least one episode."""
        self._start(root)
        self._budget, self._episodes, self._spent = budget, 0, self._solve_rows(budget)
        while not (self._episodes and (self._learner.stopped or self._is_spent() or budget.deadline.passed())):
            self._expand_leader()
            self._learner.play(self._episode)
            self._episodes += 1
        return "settled" if self._learner.stopped else "rollouts" if self._is_spent() else "time", self._spent

    def options(self, limit: int) -> list[Option]:
        return [
            Option(
                self._offered[self._root][place],
                self._as_value(value),
                self._as_value(lower),
                self._as_value(upper),
                visits,
            )
            for place, value, lower, upper, visits in assess(self._learner, limit)
        ]

    def leaders(self) -> tuple[PolicyLookup, Contender | None]:
        found = {
            state: (self._offered[state][place], self._as_value(value))
            for state, place, value in self._learner.recommended()
        }
        return found.get, None

    def _start(self, root: int) -> None:
        """What was learned below the action that led to this root is kept, with that action's reward."""
        tree, width = self._shared.tree, 1 + 2 * self._margin
        parent = int(tree.states[root]["parent"])
        if parent != NO_NODE and tree.actions[parent]["state"] == self._root:
            self._learner.continue_from([(self._root, self._offered[self._root].index(parent))], root)
            self._so_far = float(tree.actions[parent]["reward"])
        elif root != self._root:
            constant, payoffs = self._tuning.episodic_width / width**2, (-self._margin, 1 + self._margin)
            self._learner = Learner(self._name, payoffs, epsilon=self._epsilon, width="tuned", constant=constant)
            self._so_far = 0.0
        self._root = root
        self._solved.cover(self._shared.table)
        self._solved.share.start()
        self._expansion_share.start()

    def _as_value(self, share: float) -> float:
        """Turns a share of the range of returns into a value."""
        return min(max(share * (1 + 2 * self._margin) - self._margin, 0.0), 1.0)

    def _used(self) -> float:
        """The budget used so far. Episodes count too, or a tree whose cells are all searched would never be left."""
        return max(self._spent, self._episodes / self._tuning.episodes_per_rollout)

    def _is_spent(self) -> bool:
        return self._used() + 1 > self._budget.rollouts

    def _solve_rows(self, budget: Budget) -> float:
        """Solves the likeliest rows before any episode, so that no payoff changes while it is being sampled."""
        table, spent, budget = self._shared.table, 0.0, budget.share(self._solved.share.fraction)
        weights = row_weights(self._shared, self._root)[table.cells["row"][: table.used[0]["cells"]]]
        while (
            self._solved.share.is_due(spent, budget.less(spent), idle=True)
            and not budget.deadline.passed()
            and (row := self._solved.best_row(table, weights)) is not None
        ):
            spent += self._solved.solve(table, row, budget.deadline)
        return spent

    def _episode(self, choose: Choose) -> float:
        state, total, turn = self._root, self._so_far, 0
        while state != NO_NODE:
            action = choose(state, self._actions(state))
            self._expand(state, action)
            if self._shared.table.states[state]["length"]:
                total, turn = total + self._cell_value(state, action, is_first=not turn), turn + 1
            total, state = total + float(self._shared.tree.actions[action]["reward"]), self._next_state(action)
        return min(max(total, -self._margin), 1 + self._margin)

    def _actions(self, state: int) -> list[int]:
        if state not in self._offered:
            first, count = self._shared.tree.states[state][["first_action", "action_count"]].item()
            self._offered[state] = (first + self._random.permutation(count)).tolist()
        return self._offered[state]

    def _next_state(self, action: int) -> int:
        if action not in self._outcomes:
            found = children(self._shared.tree, action)
            self._outcomes[action] = (
                [*found.tolist(), NO_NODE],
                np.cumsum(self._shared.tree.states["probability"][found]).tolist(),
            )
        states, thresholds = self._outcomes[action]
        return states[bisect.bisect(thresholds, self._random.random())]

    def _may_expand(self) -> bool:
        return self._expansion_share.is_due(self._used(), self._budget.less(self._spent))

    def _expand_leader(self) -> None:
        """Follows the recommended policy down one path. Episodes may shun its moves while others are rarer."""
        if not (self._episodes and self._may_expand()):
            return
        state, choose = self._root, self._learner.policy()
        while state != NO_NODE and self._may_expand():
            self._expand(state, action := choose(state, self._actions(state)))
            state = self._next_state(action)

    def _expand(self, state: int, move: int) -> None:
        if not (self._later and self._shared.table.states[state]["length"] and self._may_expand()):
            return
        if self._later.is_open(move) and self._later.expand(move, self._budget.deadline):
            self._spent += self._expansion_share.charge()
            self._outcomes.pop(move, None)

    def _cell_value(self, state: int, action: int, is_first: bool) -> float:
        """The move's value on a row drawn from the state's. Out of time or work, quiescence stands in for a search."""
        table, members = self._shared.table, self._shared.members(state)
        row = members["row"][np.searchsorted(np.cumsum(members["probability"][:-1]), self._random.random())]
        source = int(table.cells["source"][table.rows["start"][row] + self._shared.tree.actions[action]["label"]])
        cell = table.cells[source]
        if not is_first:
            return float(cell["value"])
        if not cell["step"] and self._spent + 1 <= self._budget.rollouts:
            for value in self._roll_out(np.array([source]), self._budget.deadline):
                cell["value"], cell["step"], self._spent = value, 1, self._spent + 1
        return float(cell["value"] + (1 - cell["value"]) * self._solved.losses.cells[source])
