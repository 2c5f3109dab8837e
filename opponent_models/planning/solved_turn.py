"""One side moves, and the other must sense and answer. This solves the answer to every move, whichever side is ours.

1. The answerer's table holds its values on the boards that it may face. It is filled once.
2. A naive answerer weights those boards by the mover's prior policy, and plans a sense and a reply.
3. What that plan loses tilts the mover's policy. A wary answerer weights the boards by the tilted policy.
4. Each type of player senses by what the senses are worth to both, and loses a weighted sum of what both lose.
"""

from typing import NamedTuple

import numpy as np

from opponent_models.fitted import Fitted
from opponent_models.planning.answer_table import AnswerTable, Plan
from opponent_models.planning.opponent_belief import OpponentBelief, after_their_sense
from opponent_models.planning.sense_features import SENSES, describe_by_place, planners_looks
from opponent_models.player_types import Types
from opponent_models.style import shortfalls
from opponent_models.tuning import MODEL_TUNING, ModelTuning
from tree_builder.belief.expansion import by_notice
from tree_builder.belief.observations import played
from tree_builder.deadline import Deadline
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.values import to_values
from tree_builder.rules.board import KING
from tree_builder.rules.keys import board_keys, sense_labels
from tree_builder.rules.move_lists import list_choices
from tree_builder.rules.moves import MOVE_CODES, Move


class Answer(NamedTuple):
    """How the other side answers one move."""

    boards: np.ndarray  # that the answerer holds possible before its sense
    weights: np.ndarray  # of those, for a naive answerer
    truth: int  # the place there of the board that the move made
    sense_features: np.ndarray  # (SENSES, SENSE_FEATURES)
    losses: np.ndarray  # (LEVELS, SENSES): the share of its best value that the reply loses after each sense
    taken: np.ndarray  # by request: the move that it comes to
    chances: np.ndarray  # (LEVELS, requests)


class SolvedTurn(NamedTuple):
    """The answers to one board's moves, with a row for each. One that takes the king has none, and gains nothing."""

    moves: np.ndarray
    values: np.ndarray  # for the mover, against the best answer
    hoped: np.ndarray  # (moves, LEVELS): the expected loss of the reply of one who senses as a planner does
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
    children: np.ndarray  # the places of all the boards that they make
    truths: np.ndarray  # by row, a place in `children`
    table: AnswerTable


def tilted(
    prior: np.ndarray, values: np.ndarray, losses: np.ndarray, offsets: np.ndarray, tuning: ModelTuning
) -> np.ndarray:
    """The chances of a mover that often counts on the losses of the replies. `offsets` are as in Choices."""
    behind = shortfalls(values, losses, offsets)
    odds = prior**tuning.deceptive_prior_power * np.exp(-behind / tuning.deceptive_temperature)
    deceptive = odds / np.repeat(np.add.reduceat(odds, offsets[:-1]), np.diff(offsets))
    return prior + tuning.expected_deceptive_share * (deceptive - prior)


def sense_features(table: AnswerTable, plans: list[Plan], weights: np.ndarray) -> np.ndarray:
    """(SENSES, SENSE_FEATURES), from each level's plan and the naive weights."""
    return np.hstack([*(plan.features for plan in plans), describe_by_place(table.boards, table.weighted(weights))])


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
        children, prior = made.take(firsts), self.prior.probabilities(boards, choices)
        values = to_values(self.evaluator.quick_scores(boards, choices), self.evaluator.value_scale)

        def believed(policy: np.ndarray) -> np.ndarray:
            policy = policy + tuning.expected_random_share * (np.repeat(1 / counts, counts) - policy)
            return np.bincount(child_of, weights.repeat(counts) * policy)

        naive = believed(prior)
        notices = self._notices(children, naive, child_of[: len(moves)], deadline)
        naive_plans, naive_losses = self._plans(notices, naive, len(moves))
        # On the false boards, a move is taken to win what it wins on the true one.
        by_move = np.zeros(MOVE_CODES, np.float32)
        by_move[moves] = naive_losses
        wary = believed(tilted(prior, values, by_move[choices.moves], choices.offsets, tuning))
        wary_plans, wary_losses = self._plans(notices, wary, len(moves))

        hoped, looks = np.column_stack([naive_losses, wary_losses]), np.zeros((len(moves), SENSES))
        solved = SolvedTurn(moves, np.ones(len(moves)), hoped, np.zeros(len(moves)), looks, np.zeros(len(moves)), {})
        for notice, *plans in zip(notices, naive_plans, wary_plans, strict=True):
            self._answer(solved, notice, plans, children.take(notice.children), naive[notice.children], shares)
        mover, made = int(boards[0]["turn"]), made[: len(moves)]
        quiet = made["colors"][:, 1 - mover] == boards[0]["colors"][1 - mover]
        solved.unseen[:] = quiet * (looks * (sense_labels(made, mover) == sense_labels(boards[:1], mover))).sum(axis=1)
        return solved

    def _notices(self, children: np.ndarray, weights: np.ndarray, made: np.ndarray, deadline: Deadline) -> list[Notice]:
        """`made` holds the place of the child that each move on the true board makes. The first is the pass."""
        notices, tuning = [], self.tuning
        standing = children["colors"][:, children[0]["turn"]]
        for alike in by_notice(children):
            rows = np.flatnonzero(standing[made] == standing[alike[0]])
            if len(rows) and np.bitwise_count(children[alike[0]]["pieces"][KING]) == 2:
                truths = np.searchsorted(alike, made[rows])
                size = tuning.boards_after_capture if rows[0] else tuning.boards_after_quiet_move
                table = AnswerTable(self.evaluator, children.take(alike), weights[alike], truths, size, deadline)
                notices.append(Notice(rows, alike, truths, table))
        return notices

    def _plans(self, notices: list[Notice], weights: np.ndarray, moves: int) -> tuple[list[Plan], np.ndarray]:
        """By notice for an answerer with those weights; and by move, what they lose after a planner's sense."""
        plans = [notice.table.plan(weights[notice.children], self.tuning.reply_temperature) for notice in notices]
        losses = np.zeros(moves)
        for notice, plan in zip(notices, plans, strict=True):
            losses[notice.rows] = planners_looks(plan.features, self.tuning) @ plan.losses
        return plans, losses

    def _answer(
        self,
        solved: SolvedTurn,
        notice: Notice,
        plans: list[Plan],
        boards: np.ndarray,
        weights: np.ndarray,
        shares: np.ndarray,
    ) -> None:
        """Fills the notice's rows of `solved`, given each level's plan, and the notice's boards with naive weights."""
        rows, table = notice.rows, notice.table
        features = sense_features(table, plans, weights)
        looks, losses = self.types.looks(features), np.array([plan.losses for plan in plans])
        solved.values[rows], solved.looks[rows] = 1 - table.best, shares @ looks
        solved.losses[rows] = np.minimum(self.types.losses((looks @ losses).T, table.checks[: len(rows)]) @ shares, 1)
        chances = np.array([np.einsum("s,sbr->br", shares @ looks, plan.chances) for plan in plans], np.float32)
        for place, (row, truth) in enumerate(zip(rows.tolist(), notice.truths.tolist(), strict=True)):
            own = losses[..., place], table.taken[place], chances[:, place]
            solved.answers[row] = Answer(boards, weights, truth, features, *own)
