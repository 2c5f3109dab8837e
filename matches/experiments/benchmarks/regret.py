"""How much value the learner's policy loses against the exact optimum of a one-turn tree."""

import itertools
from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np

from bot.budget import Budget
from bot.parts import Parts
from bot.planning.learning import named_learner
from bot.settings import LearnerName, Settings
from matches.experiments.benchmarks.self_play import self_play
from tree_builder.deadline import NEVER
from tree_builder.mdp.policies import Policies
from tree_builder.turns.builder import Preferences, TurnTree
from tree_builder.turns.rollouts import Rollouts
from tree_builder.turns.sampling import Caution, sample_boards

DEEP_DEPTH = 4
FEWEST_BOARDS, MOST_BOARDS = 200, 1000
POSITIONS_PER_GAME, TURNS_APART = 3, 3
LEARNERS = get_args(LearnerName)
BUDGETS = (0, 100, 300, 1000, 3000)


def uncertain_positions(settings: Settings, first_seed: int = 0) -> Iterator[Parts]:
    """Self-play turns with at least FEWEST_BOARDS possible boards, a few from each game, without end."""
    for seed in itertools.count(first_seed):
        turns = (parts for parts in self_play(settings, seed) if len(parts.belief.candidates.boards) >= FEWEST_BOARDS)
        yield from itertools.islice(turns, 1, 1 + POSITIONS_PER_GAME * TURNS_APART, TURNS_APART)


class ExactTurn:
    """A one-turn tree without known rewards, and the deep value of every cell: a plain search of DEEP_DEPTH."""

    def __init__(self, parts: Parts, settings: Settings) -> None:
        random = np.random.default_rng(0)
        self.boards, self.weights = sample_boards(
            parts.belief.candidates, MOST_BOARDS, Caution(settings.flattening), random
        )
        self.turn = TurnTree(parts.evaluator, Preferences(per_bit=0, move_noise=0), random)
        self.root = self.turn.add_sense_state(self.boards, self.weights)
        self._unlearned = self.turn.table.cells[: self.turn.table.used[0]["cells"]].copy()

        sources, values = self._unlearned["source"], self._unlearned["value"].copy()
        open_cells = np.flatnonzero((sources == np.arange(len(sources))) & (self._unlearned["step"] == 0))
        roll_out = Rollouts(self.turn, parts.evaluator, [DEEP_DEPTH])
        for cells in np.array_split(open_cells, len(open_cells) // 1000 + 1):
            values[cells] = roll_out(cells, NEVER)
        self.deep_values = values[sources]
        self.optimum = Policies(self.turn, self.root).best(self.deep_values.astype(np.float32)).value

    def learner_loss(self, settings: Settings, evaluations: int) -> float:
        """What the policy of the settings' learner loses against the optimum, as a fraction of a win.

        It covers the sense and the moves. In a state that the learner never met, the move is the best by quiescence.
        """
        self.turn.table.cells[: len(self._unlearned)] = self._unlearned
        policies = Policies(self.turn, self.root)
        policy = policies.best(self._unlearned["value"][self._unlearned["source"]].astype(np.float32)).values.policy
        settings = settings.model_copy(update={"rollout_depths": [DEEP_DEPTH]})
        learner = named_learner(settings, self.turn, lambda cells, _: self.deep_values[cells], np.random.default_rng(0))
        learner.learn(self.root, Budget(evaluations))
        leader, _ = learner.leaders()
        for state in policies.order.tolist():
            if choice := leader(state):
                policy[state] = choice[0]
        return max(self.optimum - float(policies.usage(policy) @ self.deep_values), 0.0)


def learner_losses(settings: Settings, positions: int, budgets: Sequence[int] = BUDGETS) -> Iterator[np.ndarray]:
    """For each position, (LEARNERS, budgets): the loss after so many deep evaluations."""
    each_learner = [settings.model_copy(update={"learner": name}) for name in LEARNERS]
    for parts in itertools.islice(uncertain_positions(settings), positions):
        solved = ExactTurn(parts, settings)
        yield np.array([[solved.learner_loss(each, budget) for budget in budgets] for each in each_learner])
