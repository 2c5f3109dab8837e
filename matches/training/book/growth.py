"""The book while it is learned: the names of its states and actions, beside the learner's tree of numbers."""

import numpy as np

from bot.book.file import Book, Entry
from bot.learners.episodic.batches import BatchLearner
from bot.learners.episodic.experience import TALLY
from matches.training.book.episode import Episode
from tree_builder.mdp.tree import ROOT


class GrowingBook:
    def __init__(self, book: Book, learner: str) -> None:
        self.episodes, self._recipe, self._learner = book.rollouts, book.recipe, BatchLearner(learner)
        self._actions = {state: [entry.action for entry in entries] for state, entries in book.states.items()}
        self._numbers = {state: number for number, state in enumerate(book.states, start=ROOT + 1)}
        if book.states:
            self._learner.restore([(*self._parent(state), _tallies(entries)) for state, entries in book.states.items()])

    @property
    def value(self) -> float:
        """The learner's own estimate, which is too hopeful: it picked the actions that happened to score best."""
        return float(self._learner.experience.values.of_state[ROOT])

    def next_policy(self) -> dict[str, str]:
        """The arm that the learner pulls next. Call `learn` with any number of episodes that followed it."""
        chosen = self._learner.next_policy()
        return {
            state: self._actions[state][chosen[number]] for state, number in self._numbers.items() if number in chosen
        }

    def learn(self, episode: Episode) -> None:
        """Leaves out an episode that failed, or whose worker ranked a new state's actions unlike the first there."""
        self.episodes += 1
        found = {state: offered for state, offered in episode.steps if offered}
        if not episode.steps or any(self._actions.get(state, new)[0] != new[0] for state, new in found.items()):
            return
        for state, offered in found.items():
            self._actions.setdefault(state, offered)
            self._numbers.setdefault(state, ROOT + 1 + len(self._numbers))
        steps = [(self._numbers[state], len(self._actions[state])) for state, _ in episode.steps]
        self._learner.learn(steps, episode.score)

    def book(self) -> Book:
        _, tallies, _, _, values = self._learner.experience
        states = {}
        for state, number in self._numbers.items():
            span = self._learner.actions_of(number)
            rows = zip(self._actions[state], values.of_action[span].clip(0, 1), tallies[span].tolist(), strict=True)
            states[state] = [
                Entry(action=action, value=value, visits=visits, allowed=allowed, returns=returns)
                for action, value, (visits, allowed, returns) in rows
            ]
        return Book(recipe=self._recipe, rollouts=self.episodes, states=states)

    def _parent(self, state: str) -> tuple[int, int]:
        if " " not in state:
            return ROOT, 0
        parent, action, _ = state.rsplit(" ", 2)
        return self._numbers[parent], self._actions[parent].index(action)


def _tallies(entries: list[Entry]) -> np.ndarray:
    return np.array([(entry.visits, entry.allowed, entry.returns) for entry in entries], TALLY)
