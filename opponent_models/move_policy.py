"""How each type of player moves: by the prior policy, tilted by its style."""

import dataclasses
from collections.abc import Mapping

import numpy as np

from opponent_models.attacker import attack_kinds
from opponent_models.fitted import Fitted
from opponent_models.player_types import Types
from opponent_models.style import HINT, Moves, describe_style, softmax_by_board
from tree_builder.belief.candidates import Candidates
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.values import to_values
from tree_builder.rules.keys import board_keys
from tree_builder.rules.move_lists import Choices
from tree_builder.rules.moves import MOVE_CODES


def next_shares(types: np.ndarray, priors: np.ndarray, memory: float) -> np.ndarray:
    kept = memory * types
    return kept + (1 - kept.sum(axis=-1, keepdims=True)) * priors


@dataclasses.dataclass(frozen=True, eq=False)
class MovePolicy:
    """Meets MoveChances. With the chance `memory`, a player keeps its type from one move to the next."""

    evaluator: Evaluator
    prior: Fitted
    types: Types
    memory: float
    type_shares: np.ndarray
    hints: Mapping[int, np.ndarray] = dataclasses.field(default_factory=dict)  # by the key of a solved board
    borrowed: np.ndarray = dataclasses.field(default_factory=lambda: np.zeros(MOVE_CODES, HINT))  # by move, elsewhere

    @property
    def shares(self) -> dict[str, float]:
        return {f"type {number}": share for number, share in enumerate(self.type_shares.tolist(), start=1)}

    def next_shares(self, types: np.ndarray) -> np.ndarray:
        return next_shares(types, self.types.priors, self.memory)

    def following(self, belief: Candidates) -> "MovePolicy":
        """With the shares that the moves on the way to these boards give to the types."""
        return dataclasses.replace(
            self, type_shares=self.next_shares(np.einsum("b,bt->t", belief.weights, belief.types))
        )

    def hinted(self, board: np.ndarray, moves: np.ndarray, hints: np.ndarray) -> "MovePolicy":
        """With hints for the moves of one more board. The first board lends them to those that have none."""
        borrowed = self.borrowed
        if not self.hints:
            borrowed = np.zeros_like(borrowed)
            borrowed[moves] = hints
        return dataclasses.replace(self, hints={**self.hints, int(board_keys(board)[0]): hints}, borrowed=borrowed)

    def describe(self, boards: np.ndarray, choices: Choices) -> Moves:
        hints = self.borrowed.take(choices.moves)
        for index, key in enumerate(board_keys(boards).tolist()):
            if key in self.hints:
                hints[slice(*choices.offsets[index : index + 2])] = self.hints[key]
        values = to_values(self.evaluator.quick_scores(boards, choices), self.evaluator.value_scale)
        return Moves(values, attack_kinds(boards, choices), hints, choices.offsets)

    def by_type(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        features = describe_style(self.prior.probabilities(boards, choices), self.describe(boards, choices))
        # A matrix product would wake a thread on every core.
        return softmax_by_board(np.einsum("mf,tf->mt", features, self.types.styles, order="C"), choices.offsets).astype(
            np.float64
        )
