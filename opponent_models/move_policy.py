"""How each type of player moves: by the prior policy, tilted by its style."""

import dataclasses

import numpy as np

from opponent_models.attacker import attack_kinds
from opponent_models.fitted import Fitted
from opponent_models.player_types import Types
from opponent_models.style import HINT, Moves, describe_style, softmax_by_board
from tree_builder.belief.candidates import Candidates
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.values import to_values
from tree_builder.rules.move_lists import Choices
from tree_builder.rules.moves import MOVE_CODES


def next_shares(types: np.ndarray, priors: np.ndarray, memory: float) -> np.ndarray:
    kept = memory * types
    return kept + (1 - kept.sum(axis=-1, keepdims=True)) * priors


@dataclasses.dataclass(frozen=True, eq=False)
class MovePolicy:
    """The fitted MoveChances. With the chance `memory`, a player keeps its type from one move to the next."""

    evaluator: Evaluator
    prior: Fitted
    types: Types
    memory: float
    type_shares: np.ndarray
    # By move. They are found on one board, and stand for the same move on every other.
    hints: np.ndarray = dataclasses.field(default_factory=lambda: np.zeros(MOVE_CODES, HINT))

    @property
    def shares(self) -> dict[str, float]:
        return {f"type {number}": share for number, share in enumerate(self.type_shares.tolist(), start=1)}

    def next_shares(self, types: np.ndarray) -> np.ndarray:
        return next_shares(types, self.types.priors, self.memory)

    def following(self, belief: Candidates) -> "MovePolicy":
        """The same policy, with the types' shares that the moves on the way to these boards imply."""
        return dataclasses.replace(
            self, type_shares=self.next_shares(np.einsum("b,bt->t", belief.weights, belief.types))
        )

    def describe(self, boards: np.ndarray, choices: Choices) -> Moves:
        values = to_values(self.evaluator.quick_scores(boards, choices), self.evaluator.value_scale)
        return Moves(values, attack_kinds(boards, choices), self.hints.take(choices.moves), choices.offsets)

    def by_type(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        features = describe_style(self.prior.probabilities(boards, choices), self.describe(boards, choices))
        # A matrix product would wake a thread on every core.
        return softmax_by_board(np.einsum("mf,tf->mt", features, self.types.styles, order="C"), choices.offsets).astype(
            np.float64
        )
