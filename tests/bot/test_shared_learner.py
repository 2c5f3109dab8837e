"""The learner against enumeration of every policy, on small random trees that have nothing to do with chess."""

import collections
import itertools

import numpy as np
import pytest

from bot.budget import Budget
from bot.learners.budget_share import BudgetShare
from bot.learners.shared.estimates import DepthSchedule
from bot.learners.shared.even import EvenLearner
from bot.learners.shared.learner import SharedLearner
from bot.learners.shared.reply_losses import RowSolver
from bot.learners.shared.tuning import LEARNER_TUNING, LearnerTuning
from tree_builder.deadline import Deadline
from tree_builder.mdp.table import EXACT, SharedTree
from tree_builder.mdp.tree import NO_NODE, ROOT, add_state

ROWS, COLUMNS, LOOKS = 6, 3, 3
WIDTH = 0.5
Outcome = collections.namedtuple("Outcome", "leader stop spent")


def learned(learner, budget):
    stop, spent = learner.learn(ROOT, budget)
    return Outcome(learner.leader, stop, spent)


class Problem:
    """Look one of a few ways, which splits the rows in groups; then choose a column."""

    def __init__(self, seed, first_values=None, truth=None):
        random = np.random.default_rng(seed)
        self.weights = random.dirichlet(np.ones(ROWS))
        self.truth = random.uniform(0.3, 0.7, ROWS * COLUMNS) if truth is None else truth
        self.splits = random.integers(0, 3, (LOOKS, ROWS))
        self.fees = -random.uniform(0, 0.02, LOOKS)
        self.rolled = []

        self.shared = SharedTree()
        self.shared.reserve(states=20, actions=60, cells=ROWS * COLUMNS, rows=ROWS, members=ROWS * LOOKS)
        tree, table = self.shared.tree, self.shared.table
        cells = np.arange(ROWS * COLUMNS)
        first_values = self.truth + random.uniform(-0.08, 0.08, len(cells)) if first_values is None else first_values
        table.cells[cells] = [(first_values[cell], cell, cell // COLUMNS, 0) for cell in cells]
        table.rows[:ROWS] = [(row * COLUMNS, COLUMNS) for row in range(ROWS)]
        table.used[0] = (len(cells), ROWS, ROWS * LOOKS)
        add_state(tree, NO_NODE, 0, 1.0, LOOKS)
        tree.actions["reward"][:LOOKS] = self.fees
        start = 0
        for look, split in enumerate(self.splits):
            for outcome in np.unique(split).tolist():
                rows = np.flatnonzero(split == outcome)
                state = add_state(tree, look, outcome, self.weights[rows].sum(), COLUMNS)
                table.states[state] = (start, len(rows))
                table.members[start : start + len(rows)] = [
                    (row, self.weights[row] / self.weights[rows].sum()) for row in rows
                ]
                start += len(rows)

    def roll_out(self, cells, deadline):
        self.rolled += cells.tolist()
        return self.truth[cells]

    def learner(self, steps=1, tolerance=1e-5, kind=SharedLearner, rows=None):
        schedule = DepthSchedule(WIDTH / 2.0 ** np.arange(steps), 3.0 ** np.arange(steps))
        return kind(self.shared, self.roll_out, schedule, tolerance, rows)

    def policies(self):
        """Every policy, as its known reward and the weight with which it ends in each cell."""
        for fee, split in zip(self.fees, self.splits, strict=True):
            for columns in itertools.product(range(COLUMNS), repeat=3):
                usage = np.zeros(ROWS * COLUMNS)
                usage[np.arange(ROWS) * COLUMNS + np.array(columns)[split]] = self.weights
                yield fee, usage

    def true_value(self, arm):
        return self.fees[arm.values.policy[ROOT]] + arm.usage @ self.truth


@pytest.mark.parametrize("seed", range(25))
def test_one_pass_finds_the_best_policy_and_the_highest_bound(seed):
    problem = Problem(seed)
    learner = problem.learner(steps=2)
    learned(learner, Budget(seed))
    leader, _, advantage = learner.contest()
    value, lower, upper, _ = learner.estimates
    assert leader.value == pytest.approx(max(fee + usage @ value for fee, usage in problem.policies()), abs=1e-6)

    def highest_advantage(fee, usage):
        more = usage - leader.usage
        return fee - problem.fees[leader.values.policy[ROOT]] + more.clip(min=0) @ upper + more.clip(max=0) @ lower

    assert advantage == pytest.approx(max(highest_advantage(*policy) for policy in problem.policies()), abs=1e-6)


@pytest.mark.parametrize("seed", range(25))
def test_it_stops_by_itself_at_an_optimal_policy(seed):
    problem = Problem(seed)
    leader, stop, spent = learned(problem.learner(), Budget())
    assert stop == "settled"
    assert spent == len(problem.rolled) == len(set(problem.rolled))
    best = max(fee + usage @ problem.truth for fee, usage in problem.policies())
    assert problem.true_value(leader) == pytest.approx(best, abs=2e-5)


def test_an_obvious_choice_costs_no_rollout():
    values = np.tile([0.5, 1.0, 0.4], ROWS)
    problem = Problem(0, first_values=values, truth=values)
    problem.shared.table.cells["step"][1::COLUMNS] = EXACT
    leader, stop, spent = learned(problem.learner(), Budget())
    assert (stop, spent) == ("settled", 0)
    assert leader.usage[1::COLUMNS].sum() == pytest.approx(1)


@pytest.mark.parametrize(("widest", "column"), [(1.0, 1), (LEARNER_TUNING.widest_bounds, 0)])
def test_wider_bounds_find_what_the_first_ones_rule_out(widest, column):
    problem = Problem(0, first_values=np.tile([0.3, 0.7, 0.2], ROWS), truth=np.tile([0.8, 0.7, 0.2], ROWS))
    schedule, tuning = DepthSchedule(np.array([0.1]), np.ones(1)), LearnerTuning(widest_bounds=widest)
    learner = SharedLearner(problem.shared, problem.roll_out, schedule, 1e-5, tuning=tuning)
    leader, stop, _ = learned(learner, Budget(1000))
    assert stop == "settled"
    assert leader.usage[column::COLUMNS].sum() == pytest.approx(1)


def test_a_step_dearer_than_the_budget_waits_for_a_longer_one():
    problem = Problem(0)
    schedule = DepthSchedule(np.full(2, WIDTH), np.array([1.0, 2 * LEARNER_TUNING.long_budget]))
    learner = SharedLearner(problem.shared, problem.roll_out, schedule, 1e-5)
    assert learned(learner, Budget(LEARNER_TUNING.long_budget)).stop == "settled"
    assert problem.shared.table.cells["step"].max() == 1
    learned(learner, Budget(3 * LEARNER_TUNING.long_budget))
    assert problem.shared.table.cells["step"].max() == 2


def test_it_keeps_to_its_budget():
    problem = Problem(3)
    outcome = learned(problem.learner(steps=3), Budget(20))
    assert outcome.stop == "rollouts"
    assert 10 < outcome.spent <= 20
    late = Problem(3)
    assert learned(late.learner(), Budget(deadline=Deadline(lambda: 0))).stop == "time"
    assert not late.rolled


def test_options_come_best_first_within_their_bounds():
    learner = Problem(4).learner()
    leader = learned(learner, Budget(5)).leader
    options = learner.options(limit=2)
    assert options[0].action == leader.values.policy[ROOT]
    assert options[0].value >= options[1].value
    assert all(option.lower < option.value < option.upper for option in options)
    assert 0 < options[0].rollouts <= 5


def test_the_even_spread_takes_whole_rows_from_the_likeliest_down_a_step_at_a_time():
    problem = Problem(5)
    assert learned(problem.learner(steps=2, kind=EvenLearner), Budget()).stop == "settled"
    by_weight = [row * COLUMNS + column for row in np.argsort(-problem.weights) for column in range(COLUMNS)]
    assert problem.rolled == by_weight * 2


def solving(losses, asked, cost=5.0):
    return RowSolver(lambda row, _: asked.append(row) or losses[row], BudgetShare(cost, fraction=0.5))


@pytest.mark.parametrize("kind", [SharedLearner, EvenLearner])
@pytest.mark.parametrize("seed", range(5))
def test_with_reply_losses_it_finds_the_best_policy_that_counts_on_them(seed, kind):
    problem, losses, asked = Problem(seed), np.random.default_rng(seed).uniform(0, 0.15, (ROWS, COLUMNS)), []
    learner = problem.learner(kind=kind, rows=solving(losses, asked))
    leader = learned(learner, Budget()).leader
    gained = (problem.truth + (1 - problem.truth) * losses.ravel()).astype(np.float32)
    got = leader.usage @ gained + problem.fees[leader.values.policy[ROOT]]
    assert got == pytest.approx(learner._policies.best(gained).value, abs=0.005)
    assert len(asked) == len(set(asked)) > 0


def test_only_a_solved_row_gains_and_the_share_of_the_budget_holds():
    even, asked = np.full(ROWS * COLUMNS, 0.5), []
    problem = Problem(0, first_values=even, truth=even)
    learner = problem.learner(rows=solving(np.tile([0.0, 0.2, 0.0], (ROWS, 1)), asked))
    outcome = learned(learner, Budget(9))
    assert len(asked) == 1
    assert outcome.spent == 9
    assert outcome.leader.usage.reshape(ROWS, COLUMNS)[asked[0], 1] == pytest.approx(problem.weights[asked[0]])
    assert learner.options(1)[0].unseen_worth == pytest.approx(0.1 * problem.weights[asked[0]])


def test_a_budget_too_small_for_a_row_goes_to_the_cells():
    problem, asked = Problem(0), []
    assert learned(problem.learner(rows=solving(np.zeros((ROWS, COLUMNS)), asked)), Budget(4)).spent == 4
    assert not asked
