"""Self-play for one turn: how the side that cannot see a move would sense and reply to it."""

from typing import NamedTuple

import numpy as np

from opponent_models.planning.minds import Minds
from opponent_models.planning.mirror import Mirror, reflect
from opponent_models.planning.sense_traits import SENSES
from opponent_models.planning.solving import TEMPERS, SolvedTurn
from opponent_models.tuning import MODEL_TUNING, ModelTuning
from tree_builder.belief.candidates import Candidates, select
from tree_builder.belief.expansion import by_notice, expand_all
from tree_builder.belief.observations import played
from tree_builder.deadline import Deadline
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.opponent import MoveChances
from tree_builder.rules.keys import checked, places_of, sense_labels
from tree_builder.rules.move_lists import list_choices
from tree_builder.rules.moves import Move


class Answer(NamedTuple):
    """To one move."""

    belief: Candidates  # of the side that answers, before its sense
    truth: int  # the place there of the board that the move made
    requests: np.ndarray
    chances: np.ndarray  # (tempers, requests): that it is the move taken


class Study(NamedTuple):
    """Every array has a row for each move. One that takes the king has no answer, and gains nothing."""

    moves: np.ndarray
    values: np.ndarray  # for the mover, against the best answer
    gains: np.ndarray  # (moves, minds, tempers): the share of its best value that the answer gives away
    trust: np.ndarray  # (moves, minds, SOURCES): that of each mind, after that kind of move
    looks: np.ndarray  # (moves, SENSES)
    unseen: np.ndarray  # (moves,)
    answers: dict[int, Answer]  # by row
    mirror_size: int  # the false placements that the side that answers goes on to hold

    @property
    def trusted_gains(self) -> np.ndarray:
        """(moves, minds): the part of their plans' gains that is really to be had."""
        return (self.gains * self.trust[..., 1:]).sum(axis=-1)

    def row_of(self, move: Move) -> int:
        return int(np.argmax(self.moves == move))

    def mirror_after(self, move: Move) -> Mirror:
        """What the side that answers believes of the mover's pieces, once it has sensed."""
        row = self.row_of(move)
        answer = self.answers.get(row)
        return reflect(answer.belief, answer.truth, self.looks[row], self.mirror_size) if answer else Mirror()


class Student:
    """`habits` is what the side that answers expects of the mover."""

    def __init__(
        self, evaluator: Evaluator, habits: MoveChances, minds: Minds, tuning: ModelTuning = MODEL_TUNING
    ) -> None:
        self._evaluator, self._habits, self._minds, self._tuning = evaluator, habits, minds, tuning

    def study(self, boards: np.ndarray, weights: np.ndarray, shares: np.ndarray, deadline: Deadline) -> Study:
        """The moves on the first of `boards`, for a side that holds them all possible. May raise OutOfTimeError."""
        moves, mover = list_choices(boards[:1]).moves, int(boards[0]["turn"])
        made = played(boards[:1], moves)
        credit = np.zeros((len(boards), len(self._habits.names)), np.float32)
        children = expand_all(Candidates(boards, weights, credit), self._habits)

        gains, looks = np.zeros((len(moves), len(shares), TEMPERS)), np.zeros((len(moves), SENSES))
        answers, values, places = {}, np.ones(len(moves)), places_of(made, children.boards)
        quiet = made["colors"][:, 1 - mover] == boards[0]["colors"][1 - mover]
        for alike in by_notice(children.boards):
            rows = np.flatnonzero(np.isin(places, alike))
            if not len(rows):
                continue
            belief, sure = select(children, alike), np.searchsorted(alike, places[rows])
            size = self._tuning.boards_after_quiet_move if quiet[rows[0]] else self._tuning.boards_after_capture
            turn = SolvedTurn(belief, sure, size, self._evaluator, deadline, self._tuning)
            looks_by_mind = self._minds.looks(turn.sense_traits)
            looks[rows] = shares @ looks_by_mind
            given, chances = turn.replies(looks[rows[0]])
            values[rows], gains[rows] = 1 - turn.best, (looks_by_mind @ given).T
            for number, row in enumerate(rows.tolist()):
                answers[row] = Answer(belief, sure[number], turn.requests, chances[:, number])

        missed = sense_labels(made, mover) == sense_labels(boards[:1], mover)
        trust = self._minds.trust.take(checked(made), axis=0)
        unseen = quiet * (looks * missed).sum(axis=1)
        return Study(moves, values, gains, trust, looks, unseen, answers, self._tuning.opponent_belief_size)
