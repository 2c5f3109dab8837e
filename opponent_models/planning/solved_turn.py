"""One side moves, and the other must sense and answer. This solves the answer to every move, whichever side is ours.

1. The answerer's table holds its values on the boards that it may face.
2. It weights those boards by the mover's prior policy, and plans a reply to all that each sense can show.
3. Each type of player senses by what the senses are then worth, and loses a multiple of what the plan loses.
"""

from typing import NamedTuple

import numpy as np

from opponent_models.fitted import Fitted
from opponent_models.planning.answer_table import AnswerTable
from opponent_models.planning.opponent_belief import OpponentBelief, after_their_sense
from opponent_models.planning.sense_features import SENSES, planners_looks
from opponent_models.player_types import Types
from opponent_models.tuning import MODEL_TUNING, ModelTuning
from tree_builder.belief.expansion import by_notice
from tree_builder.belief.observations import played
from tree_builder.deadline import Deadline
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.rules.board import KING
from tree_builder.rules.keys import board_keys, sense_labels
from tree_builder.rules.move_lists import list_choices
from tree_builder.rules.moves import Move


class Answer(NamedTuple):
    """How the other side answers one move."""

    boards: np.ndarray  # that the answerer holds possible before its sense
    weights: np.ndarray  # of those
    truth: int  # the place there of the board that the move made
    sense_features: np.ndarray  # (SENSES, SENSE_FEATURES)
    losses: np.ndarray  # by sense: the share of its best value that the reply loses
    taken: np.ndarray  # by request: the move that it comes to
    chances: np.ndarray  # by request


class SolvedTurn(NamedTuple):
    """The answers to one board's moves, with a row for each. One that takes the king has none, and gains nothing."""

    moves: np.ndarray
    values: np.ndarray  # for the mover, against the best answer
    hoped: np.ndarray  # the expected loss of the reply of one who senses as a planner does
    losses: np.ndarray  # the expected loss of the reply of the types, by their shares
    looks: np.ndarray  # (moves, SENSES)
    unseen: np.ndarray  # the chance that neither a capture nor the sense tells of the move
    answers: dict[int, Answer]  # by row

    def row_of(self, move: Move) -> int:
        return int(np.argmax(self.moves == move))

    def belief_after(self, move: Move, size: int) -> OpponentBelief:
        """What the answerer believes of the mover's pieces once it has sensed, with so many false placements."""
        answer = self.answers.get(row := self.row_of(move))
        return (
            after_their_sense(answer.boards, answer.weights, answer.truth, self.looks[row], size)
            if answer
            else OpponentBelief()
        )


class Notice(NamedTuple):
    """The moves that give the answerer one capture notice."""

    rows: np.ndarray  # of those on the true board
    boards: np.ndarray  # all that they make, on any board
    weights: np.ndarray  # of those, for the answerer
    truths: np.ndarray  # by row, a place in `boards`


class TurnSolver(NamedTuple):
    """Solves a turn for either side. `prior` is the plain chess that the answerer expects of the mover."""

    evaluator: Evaluator
    prior: Fitted
    types: Types
    tuning: ModelTuning = MODEL_TUNING

    def solve(self, boards: np.ndarray, weights: np.ndarray, shares: np.ndarray, deadline: Deadline) -> SolvedTurn:
        """The moves on the first of `boards`, which the answerer all holds possible. May raise OutOfTimeError."""
        choices, tuning = list_choices(boards), self.tuning
        counts, moves = np.diff(choices.offsets), choices.moves[: choices.offsets[1]]
        made = played(boards.repeat(counts), choices.moves)
        _, firsts, child_of = np.unique(board_keys(made), return_index=True, return_inverse=True)
        children, policy = made.take(firsts), self.prior.probabilities(boards, choices)
        policy += tuning.expected_random_share * (np.repeat(1 / counts, counts) - policy)
        believed, truths = np.bincount(child_of, weights.repeat(counts) * policy), child_of[: len(moves)]

        hoped, losses, unseen = np.zeros((3, len(moves)))
        solved = SolvedTurn(moves, np.ones(len(moves)), hoped, losses, np.zeros((len(moves), SENSES)), unseen, {})
        mover, made = int(boards[0]["turn"]), made[: len(moves)]
        standing = made["colors"][:, 1 - mover]  # the answerer's pieces, which tell it of a capture
        for alike in by_notice(children):
            rows = np.flatnonzero(standing == children[alike[0]]["colors"][1 - mover])
            if len(rows) and np.bitwise_count(children[alike[0]]["pieces"][KING]) == 2:
                notice = Notice(rows, children.take(alike), believed[alike], np.searchsorted(alike, truths[rows]))
                self._answer(solved, notice, shares, deadline)
        missed = sense_labels(made, mover) == sense_labels(boards[:1], mover)
        unseen[:] = (standing == standing[0]) * (solved.looks * missed).sum(axis=1)
        return solved

    def _answer(self, solved: SolvedTurn, notice: Notice, shares: np.ndarray, deadline: Deadline) -> None:
        """Fills the notice's rows of `solved`. The first row of all is the pass."""
        (rows, boards, weights, truths), tuning = notice, self.tuning
        size = tuning.boards_after_capture if rows[0] else tuning.boards_after_quiet_move
        table = AnswerTable(self.evaluator, boards, weights, truths, size, tuning.reply_temperature, deadline)
        plan, features = table.plan, table.sense_features()
        looks = self.types.looks(features)
        solved.values[rows], solved.looks[rows] = 1 - table.best, shares @ looks
        solved.hoped[rows] = planners_looks(plan.features, tuning) @ plan.losses
        by_type = self.types.losses((looks @ plan.losses).T, table.checks[: len(rows)])
        solved.losses[rows] = np.minimum(by_type @ shares, 1)
        chances = np.einsum("s,sbr->br", shares @ looks, plan.chances).astype(np.float32)
        for place, (row, truth) in enumerate(zip(rows.tolist(), truths.tolist(), strict=True)):
            own = plan.losses[:, place], table.taken[place], chances[place]
            solved.answers[row] = Answer(boards, weights, truth, features, *own)
