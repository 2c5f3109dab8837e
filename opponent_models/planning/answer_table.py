"""The values of the side that answers a move, by board and request, and its plan."""

from typing import NamedTuple

import numpy as np

from opponent_models.planning.sense_features import (
    BITS,
    DOUBT,
    LEFT,
    MERITS,
    VALUE,
    describe_by_merit,
    describe_by_place,
)
from tree_builder.deadline import Deadline
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.values import to_values
from tree_builder.kernels import kernel
from tree_builder.rules.keys import checked
from tree_builder.turns.rows import find_sources, score_requests, useful_requests
from tree_builder.turns.sampling import draw
from tree_builder.turns.states import partition_boards

ROWS_BETWEEN_LOOKS_AT_THE_CLOCK = 24


class OutOfTimeError(Exception):
    """The deadline came before a turn was solved."""


class Plan(NamedTuple):
    """What the answerer requests after each sense: a softmax of the mean values on the boards that it leaves."""

    features: np.ndarray  # (SENSES, MERIT_FEATURES)
    chances: np.ndarray  # (SENSES, sure boards, requests)
    losses: np.ndarray  # (SENSES, sure boards): the share of that board's best value that the plan gives away


@kernel
def _merits(
    values: np.ndarray, outcomes: np.ndarray, weights: np.ndarray, checks: np.ndarray, heat: float, chances: np.ndarray
) -> np.ndarray:
    """(SENSES, MERITS), for `weights` that sum to 1. It also fills the `chances` of a Plan."""
    (senses, sure, requests), boards = chances.shape, len(weights)
    merits, sums, masses = np.zeros((senses, MERITS)), np.empty(values.shape), np.empty((boards, 2))
    for sense in range(senses):
        seen = outcomes[sense].max() + 1
        sums[:seen], masses[:seen] = 0.0, 0.0
        for board in range(boards):
            outcome = outcomes[sense, board]
            masses[outcome, 0] += weights[board]
            masses[outcome, 1] += weights[board] * checks[board]
            for request in range(requests):
                sums[outcome, request] += weights[board] * values[board, request]
        # Outcomes are numbered in order of appearance, and the sure boards come first.
        wanted = outcomes[sense, :sure].max() + 1 if sure else 0
        for outcome in range(seen):
            mass, in_check, best, total = masses[outcome, 0], masses[outcome, 1], sums[outcome].max(), 0.0
            merits[sense, VALUE] += best
            merits[sense, BITS] -= mass * np.log2(mass)
            merits[sense, LEFT] += mass * mass
            merits[sense, DOUBT] += in_check * (1 - in_check / mass)
            for request in range(requests if outcome < wanted else 0):
                sums[outcome, request] = np.exp((sums[outcome, request] - best) / mass / heat)
                total += sums[outcome, request]
            masses[outcome, 0] = total
        for board in range(sure):
            outcome = outcomes[sense, board]
            for request in range(requests):
                chances[sense, board, request] = sums[outcome, request] / masses[outcome, 0]
    return merits


def _values(
    evaluator: Evaluator, boards: np.ndarray, requests: np.ndarray, sources: np.ndarray, deadline: Deadline
) -> np.ndarray:
    """(boards, requests), from quiescence searches."""
    scores = []
    for start in range(0, len(boards), ROWS_BETWEEN_LOOKS_AT_THE_CLOCK):
        if deadline.passed():
            raise OutOfTimeError
        rows = slice(start, start + ROWS_BETWEEN_LOOKS_AT_THE_CLOCK)
        scores.append(score_requests(evaluator.search_memory, boards[rows], requests, sources[rows]))
    return to_values(np.concatenate(scores).ravel(), evaluator.value_scale).reshape(sources.shape)


class AnswerTable:
    """The plan for the boards at the places `sure`, made on those and `size` others. May raise OutOfTimeError."""

    def __init__(
        self,
        evaluator: Evaluator,
        boards: np.ndarray,
        weights: np.ndarray,
        sure: np.ndarray,
        size: int,
        temperature: float,
        deadline: Deadline,
    ) -> None:
        # An unlikely board can decide what a sense is worth, so those are drawn more often and weighted back.
        rest = np.delete(np.arange(len(boards)), sure)
        drawn, stands_for = draw(flattened := np.sqrt(weights[rest]), size, np.random.default_rng(0))
        own = np.concatenate([weights[sure], stands_for * flattened[drawn]])
        self.weights = own / own.sum()
        self.boards, requests = boards.take(np.concatenate([sure, rest[drawn]])), useful_requests(boards[0])
        sources, self.checks = find_sources(self.boards, requests), checked(self.boards)
        values = _values(evaluator, self.boards, requests, sources, deadline)
        self.taken = requests[sources[: len(sure)]]
        self.best = values[: len(sure)].max(axis=1)  # like `taken`, by sure board
        self.plan = self._planned(values, temperature)

    def _planned(self, values: np.ndarray, temperature: float) -> Plan:
        outcomes = partition_boards(self.boards, every_sense=True).outcomes
        chances = np.empty((len(outcomes), *self.taken.shape))
        merits = _merits(values, outcomes, self.weights, self.checks, temperature, chances)
        got = np.einsum("sbr,br->sb", chances, values[: len(self.best)])
        return Plan(describe_by_merit(merits, self.weights @ self.checks), chances, np.maximum(1 - got / self.best, 0))

    def sense_features(self) -> np.ndarray:
        """(SENSES, SENSE_FEATURES)."""
        return np.hstack([self.plan.features, describe_by_place(self.boards, self.weights)])
