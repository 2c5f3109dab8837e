"""The default planner: builds a tree from the belief, lets the learner find its best policy, and reads that off."""

import functools
import math
from collections.abc import Callable

import numpy as np

from bot.budget import Budget
from bot.decision import Decision
from bot.learners.shared.estimates import Ladder
from bot.learners.shared.even import EvenLearner
from bot.learners.shared.learner import SharedLearner
from bot.progress import Progress
from bot.second_turn import add_second_turn
from bot.settings import Settings
from tree_builder.belief.candidates import Candidates
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.mdp.tree import NO_NODE, find_child
from tree_builder.opponent import Opponent
from tree_builder.rules.senses import sense_label
from tree_builder.turns.builder import Preferences, TurnTree
from tree_builder.turns.rollouts import Rollouts
from tree_builder.turns.sampling import Caution, sample_boards

FEWEST_BOARDS = 24
OPTIONS_REPORTED = 6
COST_PER_PLY = 1.75
# A sense's bits are worth `information_value` each in a belief of this many bits, and in proportion in others.
USUAL_BELIEF_BITS = 8
FIRST_TURN_SHARE = 0.4
# A varied opening is enough to keep games from repeating, and later on a whim only costs.
WHIM_KEPT_PER_TURN, LEAST_WHIM = 0.8, 0.1
# A rush that is prepared at home strikes before the mixture has had moves to learn from, so the odds of danger count
# this many times in the first turns.
RUSH_TURNS, RUSH_FEAR = 6, 2.5
# Above this value a game is nearly won, and a long budget shrinks with the square of what is left to lose.
COMFORTABLE_VALUE, ROLLOUTS_ALWAYS_ALLOWED = 0.65, 600


def make_ladder(settings: Settings) -> Ladder:
    depths = np.array(settings.rollout_depths)
    widths = settings.bound_width * settings.bound_decay ** np.arange(len(depths))
    return Ladder(widths, COST_PER_PLY ** (depths - depths[0]))


class TreePlanner:
    """Meets the Planner interface."""

    def __init__(
        self, settings: Settings, evaluator: Evaluator, opponent: Opponent, random: np.random.Generator
    ) -> None:
        self._settings, self._evaluator, self._opponent, self._random = settings, evaluator, opponent, random
        self._planned: Candidates | None = None
        self._last_value, self._progress = 0.5, Progress()
        self._turns_played = 0

    def choose_sense(self, candidates: Candidates, budget: Budget) -> Decision:
        budget = self._worth_spending(budget)
        if candidates is not self._planned:
            self._build(candidates, budget)
        decision = self._decide(self._root, budget)
        self._sense, self._last_value = decision.action, decision.options[0].value
        return self._in_chess_terms(decision, lambda action: int(self._turn.tree.actions[action]["label"]))

    def skip_sense(self, candidates: Candidates) -> None:
        self._build(candidates, Budget(0))
        self._sense = NO_NODE

    def choose_move(self, candidates: Candidates, budget: Budget) -> Decision:
        self._planned, budget = None, self._worth_spending(budget)
        decision = self._decide(self._observed_state(candidates, budget), budget)
        self._last_value = decision.options[0].value
        self._turns_played += 1
        self._progress.note(candidates.boards[0], self._turn.request(decision.action))
        return self._in_chess_terms(decision, self._turn.request)

    def _in_chess_terms(self, decision: Decision, meaning: Callable[[int], int]) -> Decision:
        return decision._replace(options=[each._replace(action=meaning(each.action)) for each in decision.options])

    def _worth_spending(self, budget: Budget) -> Budget:
        stakes = ((1 - self._last_value) / (1 - COMFORTABLE_VALUE)) ** 2
        return budget.share(min(max(stakes, ROLLOUTS_ALWAYS_ALLOWED / (budget.expected_rollouts() + 1)), 1.0))

    def _build(self, candidates: Candidates, budget: Budget) -> None:
        settings = self._settings
        per_bit = settings.information_value * math.log2(1 + len(candidates.boards)) / USUAL_BELIEF_BITS
        costs = functools.partial(self._progress.costs, lead=self._last_value - 0.5)
        whim = settings.whim * max(WHIM_KEPT_PER_TURN**self._turns_played, LEAST_WHIM)
        self._turn = TurnTree(self._evaluator, Preferences(per_bit, whim, costs), self._random)
        rollouts = Rollouts(self._turn, self._evaluator, self._opponent, settings.rollout_depths, settings.model_trust)
        learner = EvenLearner if settings.learner == "even" else SharedLearner
        threads = len(self._evaluator.crew.searchers)
        self._learner = learner(self._turn, rollouts, make_ladder(settings), settings.tolerance, threads)
        self._sample = sample_boards(candidates, self._tree_size(budget), self._caution(), self._random)
        self._root = self._turn.add_sense_state(self._sample.boards, self._sample.weights)
        self._planned = candidates

    def _observed_state(self, candidates: Candidates, budget: Budget) -> int:
        """The subtree of what was seen. If it lacks boards that now fit, it is drawn anew over the same table."""
        # With a second turn, the subtree was cut down to finalists on a fraction of the budget.
        if self._sense != NO_NODE and self._settings.horizon == 1:
            tree, board = self._turn.tree, candidates.boards[0]
            label = sense_label(board, 1 - int(board["turn"]), int(tree.actions[self._sense]["label"]))
            state = int(find_child(tree, self._sense, label))
            if state != NO_NODE and len(self._turn.members(state)) == len(candidates.boards):
                return state
        size, boost = self._tree_size(budget), self._sample.danger_boost
        sample = sample_boards(candidates, size, self._caution(), self._random, boost)
        return self._turn.add_move_state(sample.boards, sample.weights)

    def _caution(self) -> Caution:
        share, fear = self._settings.danger_share, RUSH_FEAR if self._turns_played < RUSH_TURNS else 1.0
        return Caution(self._settings.flattening, fear * share / (fear * share + 1 - share))

    def _tree_size(self, budget: Budget) -> int:
        wanted = self._settings.boards_per_rollout * budget.expected_rollouts()
        return int(min(max(wanted, FEWEST_BOARDS), self._settings.tree_boards))

    def _decide(self, root: int, budget: Budget) -> Decision:
        """The options' actions are those of the tree."""
        deepen = self._settings.horizon > 1
        leader, stop, spent = self._learner.learn(root, budget.share(FIRST_TURN_SHARE) if deepen else budget)
        decision = Decision(self._learner.options(leader, OPTIONS_REPORTED), stop, spent)
        if deepen:
            rest = budget.less(spent)
            size = self._tree_size(rest)
            if add_second_turn(self._turn, root, leader.values, self._opponent, size, rest.deadline, self._random):
                leader, stop, more = self._learner.learn(root, rest)
                return Decision(self._learner.options(leader, OPTIONS_REPORTED), stop, spent + more)
        return decision
