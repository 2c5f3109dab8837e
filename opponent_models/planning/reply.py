"""What solved turns tell of the opponent's reply to our last move, on one board."""

import dataclasses

import numpy as np

from opponent_models.deep_features import DeepFacts
from opponent_models.fitted import Fitted
from opponent_models.move_policy import MovePolicy
from opponent_models.planning.answer_table import OutOfTimeError
from opponent_models.planning.opponent_belief import OpponentBelief
from opponent_models.planning.solved_turn import SolvedTurn
from opponent_models.style import HINT
from tree_builder.belief.observations import played
from tree_builder.deadline import Deadline
from tree_builder.kernels import int64, kernel
from tree_builder.rules.board import Board
from tree_builder.rules.move_lists import list_choices
from tree_builder.rules.moves import MOVE_CODES, Move, taken_move


@kernel
def _taken_moves(board: Board, requests: np.ndarray) -> np.ndarray:
    taken = np.empty(len(requests), np.int64)
    for index in range(len(requests)):
        taken[index] = taken_move(board, int64(requests[index]))
    return taken


def _surplus(prior: Fitted, belief: OpponentBelief, size: int) -> np.ndarray | float:
    """By true move: its chance on `size` false boards that they believe in, beyond its chance on the true one."""
    boards, weights = belief.likeliest(size)
    if len(boards) < 2:
        return 0.0
    choices = list_choices(boards)
    chances, moves = prior.probabilities(boards, choices), choices.moves[: choices.offsets[1]]
    weighted = chances * weights.repeat(np.diff(choices.offsets))
    believed = np.bincount(_taken_moves(boards[0], choices.moves), weighted, MOVE_CODES)[moves]
    return np.maximum(believed - chances[: len(moves)], 0)


def with_hints(
    policy: MovePolicy, board: np.ndarray, belief: OpponentBelief, size: int, theirs: SolvedTurn | None
) -> MovePolicy:
    """The policy with hints from that board. They hold `belief` there, and `theirs` has our answers to them."""
    moves, hints = list_choices(board).moves, np.zeros(MOVE_CODES, HINT)
    hints["surplus"][moves] = _surplus(policy.prior, belief, size)
    hints["hoped"][moves] = theirs.hoped if theirs else 0
    return dataclasses.replace(policy, hints=hints)


def with_deep_features(
    policy: MovePolicy, board: np.ndarray, ours: SolvedTurn, move: Move, depth: int, deadline: Deadline
) -> MovePolicy:
    """Gives the prior policy its deep features on the board that our move made. May raise OutOfTimeError."""
    replies, row = list_choices(board).moves, ours.row_of(move)
    scores = -policy.evaluator.search(played(board, replies), np.full(len(replies), depth), deadline)
    if len(scores) < len(replies):
        raise OutOfTimeError
    answer = ours.answers[row]
    planned = answer.chances @ (answer.taken[:, np.newaxis] == replies)
    return dataclasses.replace(policy, prior=policy.prior.knowing(board, DeepFacts(scores, planned, ours.unseen[row])))
