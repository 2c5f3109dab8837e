"""A planner that decides by the paper's algorithm as written: from sampled episodes, each informing one path."""

import numpy as np

from bot.budget import Budget
from bot.decision import OPTIONS_LISTED, Decision, Option, Stop
from bot.learners.episodic import Learner
from bot.learners.episodic.assessment import assess
from bot.learners.episodic.driver import Choose
from bot.learners.shared.lifts import Survey, lift_of
from bot.learners.shared.tuning import LearnerTuning
from bot.planning.progress import Progress
from bot.planning.risk import as_chances, caution, winning_odds
from bot.planning.unseen import row_rollouts, self_play
from bot.settings import Settings
from tree_builder.belief.candidates import Candidates
from tree_builder.belief.quiet_plies import QuietPlies
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.mdp.table import EXACT
from tree_builder.opponent import Forecast
from tree_builder.rules.senses import sense_label
from tree_builder.tuning import as_record
from tree_builder.turns.builder import Preferences, TurnTree
from tree_builder.turns.rollouts import Rollouts
from tree_builder.turns.sampling import Sample, sample_boards
from tree_builder.turns.states import partition_boards

TURN_START = "turn start"


class EpisodicPlanner:
    """Meets the Planner interface. An episode draws a board, senses, moves, and is paid a first-rung rollout.

    Actions are offered in a random order, since the learner settles ties by taking the first.
    """

    listed = OPTIONS_LISTED

    def __init__(
        self,
        settings: Settings,
        evaluator: Evaluator,
        random: np.random.Generator,
        quiet_plies: QuietPlies,
    ) -> None:
        self._progress = Progress(settings.tuning, quiet_plies)
        self._settings, self._evaluator, self._random = settings, evaluator, random
        self._caution, self._tuning = caution(settings), as_record(settings.tuning, LearnerTuning)
        self._planned: Candidates | None = None

    def choose_sense(self, candidates: Candidates, forecast: Forecast, budget: Budget) -> Decision:
        if candidates is not self._planned:
            self._start_turn(candidates, forecast, budget)
        decision = self._decide(TURN_START, budget)
        self._sense_index: int | None = decision.action
        return _renamed(decision, self._senses)

    def skip_sense(self, candidates: Candidates, forecast: Forecast) -> None:
        self._start_turn(candidates, forecast, Budget(0))
        self._sense_index = None

    def choose_move(self, candidates: Candidates, budget: Budget) -> Decision:
        self._planned = None
        seen = 0
        if self._sense_index is not None:
            seen = _seen(candidates.boards[0], self._senses[self._sense_index])
            self._learner.continue_from([(TURN_START, self._sense_index)], seen)
        self._draw_boards(candidates, budget, self._sample.danger_boost)
        requests = self._turn.requests[self._row_starts[0] + np.array(self._columns)]
        return _renamed(self._decide(seen, budget), requests.tolist())

    def skip_move(self) -> None:
        """Nothing is carried from one turn to the next."""

    def _start_turn(self, candidates: Candidates, forecast: Forecast, budget: Budget) -> None:
        settings = self._settings
        # Only the table of this tree is used: to find the taken move of a request, and to roll it out.
        known = self._progress.minding_the_draw(Preferences(per_bit=0, whim=0, odds=winning_odds(settings, forecast)))
        self._turn = TurnTree(self._evaluator, known, self._random)
        self._rollouts = Rollouts(self._turn, self._evaluator, settings.rollout_depths)
        self._survey = Survey(row_rollouts(settings, self_play(settings, self._turn, forecast)))
        self._payoffs: dict[int, float] = {}
        self._draw_boards(candidates, budget, None)
        self._senses = self._random.permutation(partition_boards(self._sample.boards).senses).tolist()
        self._columns = self._random.permutation(self._turn.table.rows[0]["length"]).tolist()
        epsilon = settings.tolerance if settings.learner == "lucb-t" else None
        self._learner = Learner(
            settings.learner, (0, 1), epsilon=epsilon, width="tuned", constant=settings.tuning.episodic_width
        )
        self._planned = candidates

    def _draw_boards(self, candidates: Candidates, budget: Budget, danger_boost: np.ndarray | None) -> None:
        """Sets the boards that episodes draw from: no more than there will be episodes."""
        size = int(
            min(max(budget.expected_rollouts(), self._settings.tuning.fewest_tree_boards), self._settings.tree_boards)
        )
        sample = sample_boards(candidates, size, self._caution, self._random, danger_boost)
        rows = self._turn.members(self._turn.add_move_state(sample.boards, sample.weights))["row"]
        self._sample: Sample = sample
        self._row_starts: np.ndarray = self._turn.table.rows["start"][rows]
        self._thresholds = np.cumsum(sample.weights)[:-1]

    def _play_rows(self, budget: Budget) -> float:
        """Self-play on the heaviest boards, first of all, so that no payoff changes while it is being sampled."""
        table, spent = self._turn.table, 0.0
        self._survey.cover(table)
        weights = np.zeros(table.used[0]["cells"])
        weights[self._row_starts] = self._sample.weights
        budget = budget.share(self._settings.self_play_share)
        while (
            self._survey.account.is_due(spent, budget.less(spent), idle=True)
            and (row := self._survey.best_row(table, weights)) is not None
        ):
            spent += self._survey.roll_out(table, row, budget.deadline)
        return spent

    def _decide(self, observation: int | str, budget: Budget) -> Decision:
        """Plays at least one episode. The options' actions are places in the order offered."""

        def episode(choose: Choose) -> float:
            place = np.searchsorted(self._thresholds, self._random.random())
            seen = observation
            if observation == TURN_START:
                seen = _seen(self._sample.boards[place], choose(TURN_START, self._senses))
            return self._payoff(self._row_starts[place] + choose(seen, self._columns), budget)

        spent = first = self._play_rows(budget)
        while spent == first or not (self._learner.stopped or spent + 1 > budget.rollouts or budget.deadline.passed()):
            self._learner.play(episode)
            spent += 1
        options = [Option(*found) for found in assess(self._learner, self.listed)]
        stop: Stop = "settled" if self._learner.stopped else "rollouts" if spent + 1 > budget.rollouts else "time"
        return as_chances(Decision(options, stop, spent), self._turn.odds, self._evaluator.calibration)

    def _payoff(self, cell: int, budget: Budget) -> float:
        """A rollout is a search, so it is run once for a board and taken move. Out of time, quiescence stands in."""
        cells = self._turn.table.cells
        source = int(cells["source"][cell])
        if source not in self._payoffs:
            found = (
                [] if cells["rung"][source] == EXACT else self._rollouts(np.array([source]), budget.deadline).tolist()
            )
            self._payoffs[source] = min(max(found[0] if found else float(cells["value"][source]), 0.0), 1.0)
        lift, _ = lift_of(self._turn.table, self._survey.lifts, source, self._tuning)
        return self._payoffs[source] + (1 - self._payoffs[source]) * lift


def _seen(board: np.void, sense: int) -> int:
    return sense_label(board, 1 - int(board["turn"]), sense)


def _renamed(decision: Decision, actions: list[int]) -> Decision:
    return decision._replace(options=[option._replace(action=actions[option.action]) for option in decision.options])
