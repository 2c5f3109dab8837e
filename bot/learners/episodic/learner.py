"""The paper's learners by name."""

import math
from collections.abc import Hashable, Sequence

import numpy as np

from bot.learners.episodic.challenger import ALONG_THE_LEADER
from bot.learners.episodic.driver import Driver
from bot.learners.episodic.equal_samples import MOST_ACTIONS, choose_arms, samples_for
from bot.learners.episodic.experience import BEGIN, new_experience, restart_at
from bot.learners.episodic.rounds import (
    LEADER,
    PROGRESS,
    Method,
    Rounds,
    begin_episode,
    finish_episode,
    respond,
    run_episodes,
)
from bot.learners.episodic.tournament import tournament_for
from tree_builder.games.graph import Environment
from tree_builder.mdp.tree import NO_NODE, Tree, action_count

# Name: paired, equal samples, everywhere.
VARIANTS = {
    "ucb-t": (False, False, False),
    "lucb-t": (True, False, False),
    "lucb-t-uniform": (True, True, False),
    "ucb-t-wide": (False, False, True),
    "lucb-t-wide": (True, False, True),
}
DEFAULT_CONSTANT = 0.1
DEFAULT_DELTA = 0.05


class Learner(Driver):
    """UCB-T, LUCB-T or a variant, for episodes whose payoffs lie in `payoff_range`.

    With `epsilon`, in the same units, a LUCB learner stops by itself. `width` is then "proven" unless given, and
    otherwise "tuned", which `constant` scales.
    """

    def __init__(
        self,
        name: str,
        payoff_range: tuple[float, float],
        *,
        epsilon: float | None = None,
        delta: float = DEFAULT_DELTA,
        width: str | None = None,
        constant: float = DEFAULT_CONSTANT,
    ) -> None:
        super().__init__(payoff_range)
        if name not in VARIANTS:
            raise ValueError(f"there is no learner named {name!r}: choose from {', '.join(VARIANTS)}")
        check_options(epsilon, delta, width, constant)
        if epsilon is not None and not VARIANTS[name][0]:
            raise ValueError(f"{name} has no stopping rule, so it takes no epsilon")
        proven = width == "proven" or (width is None and epsilon is not None)
        scaled_epsilon = -math.inf if epsilon is None else epsilon / (self._high - self._low)
        method = Method(*VARIANTS[name], proven, float(constant), float(delta), scaled_epsilon)
        blank = np.zeros((2, 0), np.int32), np.zeros(0, np.int32), np.zeros(0, ALONG_THE_LEADER), np.zeros(1, PROGRESS)
        self.rounds = Rounds(method, self.experience, tournament_for(self.experience.tree), samples_for(1, 0), *blank)
        self._begun = False
        self._grow()

    @property
    def stopped(self) -> bool:
        return bool(self.rounds.progress["stopped"][0])

    def recommendation(self) -> tuple[Tree, np.ndarray]:
        if not self.rounds.method.equal_samples:
            return super().recommendation()
        arms, order = np.zeros_like(self.rounds.arms), np.zeros_like(self.rounds.order)
        choose_arms(self.experience, self.rounds.samples, arms, order, 1.0)
        return self.experience.tree, arms[LEADER]

    def continue_from(self, steps: Sequence[tuple[Hashable, int]], observation: Hashable) -> None:
        """Goes on from an inner state: that in which `observation` follows `steps`, each an observation and the index
        of the action taken on it. Later episodes start there, and what was learned below it is kept.
        It needs the tuned width, and any learner but lucb-t-uniform."""
        method = self.rounds.method
        if method.proven or method.equal_samples:
            raise ValueError("only the tuned width with edge frequencies can go on from an inner state")
        action, states = BEGIN, self.experience.tree.states
        for seen, index in steps:
            state = self._state_after(action, seen)
            if state != NO_NODE and not 0 <= index < states["action_count"][state]:
                raise ValueError(f"there is no action of index {index} after the observation {seen!r}")
            action = NO_NODE if state == NO_NODE else int(states["first_action"][state]) + index
        state = self._state_after(action, observation)
        if state == NO_NODE:
            self.experience = new_experience()
        else:
            restart_at(self.experience, state)
        self.rounds = self.rounds._replace(tournament=tournament_for(self.experience.tree))
        self.rounds.progress.fill(0)
        self._begun = False
        self._grow()

    def _grow(self) -> None:
        tree, rounds = self.experience.tree, self.rounds
        extra = max(len(tree.states) - len(rounds.order), 0)
        self.rounds = rounds._replace(
            experience=self.experience,
            tournament=tournament_for(tree, rounds.tournament),
            arms=np.pad(rounds.arms, ((0, 0), (0, extra))),
            order=np.pad(rounds.order, (0, extra)),
            along=np.zeros(len(tree.states), ALONG_THE_LEADER),
        )

    def _reserve(self, states: int, actions: int) -> None:
        super()._reserve(states, actions)
        if self.rounds.method.equal_samples:
            if action_count(self.experience.tree) > MOST_ACTIONS:
                raise ValueError(f"lucb-t-uniform is for trees of up to {MOST_ACTIONS} actions; use lucb-t")
            samples = samples_for(len(self.experience.tree.actions), self.episodes + 1, self.rounds.samples)
            self.rounds = self.rounds._replace(samples=samples)

    def _begin(self) -> bool:
        # An episode that raised is played again, with the same policy.
        self._begun = self._begun or begin_episode(self.rounds)
        return self._begun

    def _act(self, state: int, actions: int) -> int:
        arm = self.rounds.arms[self.rounds.progress["arm"][0]]
        return 0 if state == NO_NODE else self.experience.tree.actions["label"][arm[state]]

    def _learn(self, steps: list[tuple[int, int]], outcome: float) -> None:
        action = BEGIN
        for label, actions in steps:
            action = respond(self.rounds, action, label, actions)
        finish_episode(self.rounds, action, outcome)
        self._begun = False

    def _run(self, environment: Environment, until: int, generator: np.random.Generator) -> float:
        if self.rounds.method.equal_samples:
            until = min(until, len(self.rounds.samples.endings) - 1)
        return run_episodes(self.rounds, environment, self._low, self._high, generator, until)


def check_options(epsilon: float | None, delta: float, width: str | None, constant: float) -> None:
    if width not in (None, "tuned", "proven"):
        raise ValueError(f"width is 'tuned' or 'proven', not {width!r}")
    if epsilon is not None and not 0 < epsilon < math.inf:
        raise ValueError(f"epsilon must be positive and finite, not {epsilon}")
    if not 0 < delta < 1:
        raise ValueError(f"delta must lie between 0 and 1, not {delta}")
    if not 0 < constant < math.inf:
        raise ValueError(f"constant must be positive and finite, not {constant}")
