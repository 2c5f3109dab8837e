"""Spends rollouts where they can change which policy is best, and stops when none can.

The leader is the policy of highest estimate. Two policies that end in the same cell share its error, so the
challenger is the policy with the highest upper bound on its advantage over the leader: the best policy when the
leader's cells take their lower bounds and all other cells their upper bounds.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bot.budget import Budget
from bot.decision import Option, Stop
from bot.learners.budget_share import SWITCHED_OFF
from bot.learners.interface import Contender, Expansions, PolicyLookup, RollOut
from bot.learners.shared.contested import contested_move
from bot.learners.shared.estimates import DepthSchedule, Estimates, Widths, estimate_cells
from bot.learners.shared.reply_losses import RowSolver, SolvedRows
from bot.learners.shared.tuning import LEARNER_TUNING, LearnerTuning
from tree_builder.deadline import Deadline
from tree_builder.kernels import kernel
from tree_builder.mdp.later import LaterTurns
from tree_builder.mdp.policies import Arm, Policies
from tree_builder.mdp.table import EXACT, SharedTree, Table
from tree_builder.mdp.tree import action_count

Task = Callable[[Deadline], float]  # returns its cost

# While the budget lasts, the learner settles at each of these multiples of the widths in turn, up to `widest_bounds`.
WIDTH_SCALES = (1.0, 1.4, 2.0, 2.8, 4.0, 5.6, 8.0, 11.0)


class Contest(NamedTuple):
    leader: Arm
    challenger: Arm
    advantage: float  # the most by which any policy can be better than the leader


@kernel
def _adverse_bounds(
    table: Table, rows: np.ndarray, estimates: Estimates, usage: np.ndarray, bounds: np.ndarray
) -> float:
    """Fills `bounds` against the policy with that usage, and returns how much of its value they take away."""
    doubt = 0.0
    for row in rows:
        for cell in range(table.rows[row].start, table.rows[row].start + table.rows[row].length):
            bounds[cell] = estimates.lower[cell] if usage[table.cells[cell].source] else estimates.upper[cell]
            doubt += usage[cell] * (estimates.value[cell] - estimates.lower[cell])
    return doubt


class SharedLearner:
    """The default TreeLearner."""

    def __init__(
        self,
        shared: SharedTree,
        roll_out: RollOut,
        schedule: DepthSchedule,
        tolerance: float,
        rows: RowSolver | None = None,
        expansions: Expansions | None = None,
        tuning: LearnerTuning = LEARNER_TUNING,
    ) -> None:
        self._shared, self._roll_out, self._whole_schedule, self._tolerance = shared, roll_out, schedule, tolerance
        self._tuning = tuning
        self._solved, self._later = SolvedRows(rows), expansions.later if expansions else None
        self._expansion_share = expansions.share if expansions else SWITCHED_OFF

    def leaders(self) -> tuple[PolicyLookup, Contender | None]:
        leader, challenger, advantage = self.contest()

        def choice(policy: np.ndarray, state: int) -> tuple[int, float]:
            values = self._later.values if self._later and self._later.turn_of(state) else leader.values
            action = int((policy if values is leader.values else values.policy)[state])
            return action, float(values.of_action[action])

        own, other = (functools.partial(choice, arm.values.policy) for arm in (leader, challenger))
        return own, Contender(other, advantage)

    def learn(self, root: int, budget: Budget) -> tuple[Stop, float]:
        self._focus(root)
        self._budget, self._spent, expected = budget, 0.0, budget.expected_rollouts()
        self._schedule = self._whole_schedule.within(max(expected, self._tuning.long_budget))
        self._solved.share.start()
        self._expansion_share.start()
        widest = self._tuning.widest_bounds
        for scale in (*(each for each in WIDTH_SCALES if each < widest), widest):
            self.leader, stop = self._settle(scale)
            if stop != "settled":
                break
        return stop, self._spent

    def _settle(self, scale: float) -> tuple[Arm, Stop]:
        members = int(self._shared.table.states["length"][self._policies.order].sum())
        budget, contest = self._budget, self.contest(scale)
        batch, allowed = self._tuning.smallest_batch + members / self._tuning.members_per_rollout, budget.rollouts
        while not self._is_settled(contest):
            if budget.deadline.passed():
                return contest.leader, "time"
            task = self._due_task(contest)
            if not task:
                cells = self._pick(contest, batch, allowed - self._spent)
                if len(cells):
                    if not self._run_batch(cells):
                        return contest.leader, "time"
                elif not (task := self._due_task(contest, idle=True)):
                    return contest.leader, "time" if allowed == math.inf else "rollouts"
            if task:
                self._spent += task(budget.deadline)
            contest = self.contest(scale, contest)
        return contest.leader, "settled"

    def _run_batch(self, cells: np.ndarray) -> bool:
        """False if there was time for none of them."""
        values = self._roll_out(cells, self._budget.deadline)
        searched, records = cells[: len(values)], self._shared.table.cells
        self._spent += float(self._costs(searched).sum())
        records["value"][searched] = values
        records["step"][searched] += 1
        return bool(len(values))

    def _due_task(self, contest: Contest, idle: bool = False) -> Task | None:
        """The row to solve or move to expand, if that work is short of its share. When `idle`, shares do not count."""
        table, spent, left = self._shared.table, self._spent, self._budget.less(self._spent)
        if self._solved.share.is_due(spent, left, idle) and (row := self._pick_row(contest)) is not None:
            return functools.partial(self._solved.solve, table, row)
        # Until the first turn has had some rollouts, its leader is not worth expanding.
        is_due = self._expansion_share.is_due(spent - self._tuning.rollouts_before_expanding, left, idle)
        if self._later and is_due and (move := self._pick_move(contest, self._later)) is not None:
            return functools.partial(self._expand, self._later, move)
        return None

    def _expand(self, later: LaterTurns, move: int, deadline: Deadline) -> float:
        """Expands the move, or one below it if it is expanded already. Returns the cost."""
        move = later.most_doubtful(move)
        return self._expansion_share.charge() if later.expand(move, deadline) else 0.0

    def contest(self, scale: float = 1.0, last: Contest | None = None) -> Contest:
        """Finds the leader and the challenger, with the widths times `scale`. The arrays of `last` are used again."""
        table = self._shared.table
        self._estimate(scale)
        leader = self._policies.best(self.estimates.value, last.leader.values if last else None)
        doubt = _adverse_bounds(table, self._rows, self.estimates, leader.usage, self._bounds)
        challenger = self._policies.best(self._bounds, last.challenger.values if last else None)
        return Contest(leader, challenger, challenger.value - (leader.value - doubt))

    def options(self, limit: int) -> list[Option]:
        self._estimate(1.0)
        policies, root, leader = self._policies, self._policies.root, self.leader
        first, count = self._shared.tree.states[root][["first_action", "action_count"]].item()
        ranked = first + np.argsort(-leader.values.of_action[first : first + count], kind="stable")[:limit]
        steps, policy = self._shared.table.cells["step"][: len(leader.usage)] % EXACT, leader.values.policy.copy()
        options = []
        for action in ranked.tolist():
            policy[root] = action
            usage, value = policies.usage(policy), float(leader.values.of_action[action])
            lower = value - float(np.sum(usage * (self.estimates.value - self.estimates.lower)))
            upper = value + float(np.sum(usage * (self.estimates.upper - self.estimates.value)))
            gained = float(usage @ self.estimates.gained) if self._solved.is_on else None
            options.append(Option(action, value, lower, upper, int(steps[usage > 0].sum()), unseen_worth=gained))
        return options

    def _estimate(self, scale: float) -> None:
        widths = Widths(scale * self._schedule.widths, scale * self._solved.is_on * self._tuning.reply_loss_spread)
        estimate_cells(self._shared.table, self._rows, self._solved.losses, widths, self.estimates)

    def _focus(self, root: int) -> None:
        table, later, self._actions = self._shared.table, self._later, action_count(self._shared.tree)
        self._policies = Policies(self._shared, root, (lambda: later.values.of_state) if later else None)
        self._rows = self._policies.rows()
        cells = table.used[0]["cells"]
        self.estimates = Estimates(*np.zeros((len(Estimates._fields), cells), np.float32))
        self._bounds = np.zeros(cells, np.float32)
        self._solved.cover(table)

    def _is_settled(self, contest: Contest) -> bool:
        """An expansion that the budget cannot pay for leaves nothing open."""
        if contest.advantage > self._tolerance:
            return False
        is_affordable = self._expansion_share.is_due(self._spent, self._budget.less(self._spent), idle=True)
        return not (self._later and is_affordable and self._pick_move(contest, self._later) is not None)

    def _queue(self, contest: Contest) -> np.ndarray:
        """The cells on which the two policies differ, the most doubtful for the price first."""
        difference = np.abs(contest.leader.usage - contest.challenger.usage)
        cells = np.flatnonzero(difference > 0)
        cells = cells[self._shared.table.cells["step"][cells] < len(self._schedule.widths)]
        doubt = difference[cells] * (self.estimates.upper[cells] - self.estimates.lower[cells])
        cells, doubt = cells[doubt > 0], doubt[doubt > 0]
        return cells[np.argsort(-doubt / np.sqrt(self._costs(cells)), kind="stable")]

    def _pick_row(self, contest: Contest) -> int | None:
        """The unsolved row on which the two policies differ most."""
        difference = np.abs(contest.leader.usage - contest.challenger.usage)
        return self._solved.best_row(self._shared.table, difference * (self.estimates.upper - self.estimates.lower))

    def _pick_move(self, contest: Contest, later: LaterTurns) -> int | None:
        """The first-turn move to expand, if more than the tolerance is at stake on any."""
        tree, table, values = self._shared.tree, self._shared.table, contest.leader.values
        doubts = later.doubts(self._actions)
        stake, move = max(
            contested_move(tree, table, self._policies.order, arm.values.policy, values, doubts)
            for arm in (contest.leader, contest.challenger)
        )
        return move if stake > self._tolerance else None

    def _costs(self, cells: np.ndarray) -> np.ndarray:
        return self._schedule.costs[self._shared.table.cells["step"][cells]]

    def _pick(self, contest: Contest, wanted: float, allowed: float) -> np.ndarray:
        """The first cells of the queue whose costs add up to `wanted`, or to as much of it as is allowed."""
        cells = self._queue(contest)
        cells = cells[self._costs(cells) <= allowed]
        totals = np.cumsum(costs := self._costs(cells))
        return cells[(totals - costs < wanted) & (totals <= allowed)]
