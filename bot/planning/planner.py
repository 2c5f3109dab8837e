"""Builds a tree from the belief, lets the learner find its best policy, and reads that off."""

import functools
from collections.abc import Callable

import numpy as np

from bot.budget import Budget
from bot.decision import OPTIONS_LISTED, OUTCOMES_LISTED, Decision, Option
from bot.planning.effort import tree_size, worth_spending
from bot.planning.explaining import Reader
from bot.planning.learning import expansions, named_learner
from bot.planning.progress import Progress
from bot.planning.rewards import preferences
from bot.planning.risk import as_chance, as_chances, between_equals, caution, winning_odds
from bot.planning.unseen import row_solver, solved_replies, with_outlook
from bot.settings import Settings
from tree_builder.belief.candidates import Candidates
from tree_builder.belief.quiet_plies import QuietPlies
from tree_builder.evaluation.endings import Endings
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.mdp.tree import NO_NODE, find_child
from tree_builder.opponent import Forecast
from tree_builder.rules.move_lists import MAX_MOVES
from tree_builder.rules.senses import sense_label
from tree_builder.turns.builder import KnownScores, TurnTree
from tree_builder.turns.rollouts import Rollouts
from tree_builder.turns.sampling import sample_boards


def _with_a_win_first(options: list[Option], wins: list[int]) -> list[Option]:
    """A sure win is worth at least as much as any other action, whatever noise and expected mistakes add to that."""
    if not wins:
        return options
    win, best = next(each for each in options if each.action in wins), options[0]
    first = win._replace(value=best.value, upper=max(win.upper, best.value))
    return [first, *(each for each in options if each is not win)]


class Planner:
    """Decides one game's turns. A move is planned by the forecast that its sense was given."""

    listed = OPTIONS_LISTED  # the most options in a decision
    explained = 0  # the most outcomes of a sense in a decision's explanation; at 0 it has none

    def __init__(
        self,
        settings: Settings,
        evaluator: Evaluator,
        random: np.random.Generator,
        quiet_plies: QuietPlies,
    ) -> None:
        self._settings, self._evaluator, self._random = settings, evaluator, random
        self._last_value = self._value_before_turn = 0.5  # of a decision, between equals
        self._progress = Progress(settings.tuning, quiet_plies)
        self._turns_played, self._endings = 0, Endings()
        self._known_scores: KnownScores = {}  # below our last move
        if settings.record_dir:
            self.explained = OUTCOMES_LISTED

    def choose_sense(self, candidates: Candidates, forecast: Forecast, budget: Budget) -> Decision:
        """Starts a turn."""
        budget = worth_spending(self._settings, budget, self._last_value)
        self._build(candidates, forecast, budget)
        decision = self._decide(self._root, budget)
        self._sense = decision.action
        return self._in_chess_terms(decision, lambda action: int(self._turn.tree.actions[action]["label"]))

    def skip_sense(self, candidates: Candidates, forecast: Forecast) -> None:
        """Starts a turn whose sense is chosen elsewhere."""
        self._build(candidates, forecast, Budget(0))
        self._sense = NO_NODE

    def choose_move(self, candidates: Candidates, budget: Budget) -> Decision:
        """Ends a turn. `candidates` are the boards that agree with the result of its sense."""
        budget = worth_spending(self._settings, budget, self._last_value)
        state = self._observed_state(candidates, budget)
        decision = with_outlook(self._decide(state, budget), self._replies, state)
        self._end_turn(self._turn.below(decision.action))
        self._progress.note(candidates.boards[0], self._turn.request(decision.action))
        return self._in_chess_terms(decision, self._turn.request)

    def skip_move(self) -> None:
        """Ends a turn whose move is chosen elsewhere."""
        self._end_turn({})

    def _end_turn(self, known_scores: KnownScores) -> None:
        self._turns_played += 1
        self._known_scores, self._value_before_turn = known_scores, self._last_value

    def _in_chess_terms(self, decision: Decision, meaning: Callable[[int], int]) -> Decision:
        return decision._replace(options=[each._replace(action=meaning(each.action)) for each in decision.options])

    def _build(self, candidates: Candidates, forecast: Forecast, budget: Budget) -> None:
        settings = self._settings
        boards, odds = len(candidates.boards), winning_odds(settings, forecast)
        known = preferences(settings, boards, self._turns_played, self._progress, self._value_before_turn, odds)
        if settings.tuning.exact_endings and self._endings.solve(candidates.boards[0], budget.deadline):
            known = known._replace(endings=self._endings)
        self._turn = TurnTree(self._evaluator, known, self._random, self._known_scores)
        self._replies = solved_replies(settings, self._turn, forecast)
        rollouts = Rollouts(self._turn, self._evaluator, settings.rollout_depths)
        rows, later = row_solver(settings, self._replies), expansions(settings, self._turn, forecast)
        self._learner = named_learner(settings, self._turn, rollouts, self._random, rows, later)
        self._caution = caution(settings, candidates, forecast)
        self._root = self._turn.add_sense_state(*self._sample(candidates, budget))

    def _sample(self, candidates: Candidates, budget: Budget) -> tuple[np.ndarray, np.ndarray]:
        size = tree_size(self._settings, budget, candidates.boards[0])
        return sample_boards(candidates, size, self._caution, self._random)

    def _observed_state(self, candidates: Candidates, budget: Budget) -> int:
        """The subtree of what was seen. If it lacks boards that now fit, it is drawn anew over the same table."""
        if self._sense != NO_NODE:
            tree, board = self._turn.tree, candidates.boards[0]
            label = sense_label(board, 1 - int(board["turn"]), int(tree.actions[self._sense]["label"]))
            state = int(find_child(tree, self._sense, label))
            if state != NO_NODE and len(self._turn.members(state)) == len(candidates.boards):
                return state
        return self._turn.add_move_state(*self._sample(candidates, budget))

    def _decide(self, root: int, budget: Budget) -> Decision:
        """The options' actions are those of the tree."""
        turn, calibration = self._turn, self._evaluator.calibration
        (stop, spent), wins = self._learner.learn(root, budget), turn.fastest_wins(root)
        options = _with_a_win_first(self._learner.options(MAX_MOVES if wins else self.listed), wins)
        decision = Decision(options[: self.listed], stop, spent)
        self._last_value = between_equals(options[0].value, turn.odds)
        if self.explained:
            leader, contender = self._learner.leaders()
            reader = Reader(turn, self.explained, functools.partial(as_chance, odds=turn.odds, calibration=calibration))
            chosen = decision.action, decision.options[0].value
            explanation = reader.explain(root, lambda state: chosen if state == root else leader(state), contender)
            decision = decision._replace(explanation=explanation)
        return as_chances(decision, turn.odds, calibration)
