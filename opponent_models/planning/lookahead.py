"""Self-play past the first turn: each side in turn studies its moves against what the other can know."""

from typing import NamedTuple

import numpy as np

from opponent_models.planning.minds import MindMixture, blank_minds
from opponent_models.planning.mirror import Mirror
from opponent_models.planning.sly import sly_odds
from opponent_models.planning.solver import Solver
from opponent_models.planning.solving import OutOfTimeError
from opponent_models.planning.study import Student, Study
from opponent_models.tuning import MODEL_TUNING, ModelTuning
from tree_builder.belief.observations import played
from tree_builder.deadline import Deadline
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.opponent import Line, MoveChances, Swing
from tree_builder.rules.move_lists import list_choices
from tree_builder.rules.moves import Move, captures_king


class Ply(NamedTuple):
    given: float  # the share of its value that the answer is expected to give away
    move: Move  # the likeliest
    view: Mirror  # what the side that answers then believes of the mover's pieces


def expected_gain(
    study: Study, habits: np.ndarray, gains: np.ndarray, slyness: float, tuning: ModelTuning = MODEL_TUNING
) -> tuple[float, np.ndarray]:
    """For a mover that follows its habits, but so often plays as `sly` does.

    Returns the share of the way to a win by which it does better than if every move were seen; and its moves' chances.
    """

    def play(gains: np.ndarray) -> tuple[float, np.ndarray]:
        odds = sly_odds(habits, study.values, gains, np.array([0, len(habits)]), tuning)
        chances = (1 - slyness) * habits / habits.sum() + slyness * odds / odds.sum()
        return float(chances @ ((1 - study.values) * (1 - gains))), chances

    (left, chances), (left_if_seen, _) = play(gains), play(np.zeros(len(gains)))
    return max(1 - left / left_if_seen, 0.0), chances


def _ply(study: Study, habits: np.ndarray, gains: np.ndarray, slyness: float, tuning: ModelTuning) -> Ply:
    given, chances = expected_gain(study, habits, gains, slyness, tuning)
    move = int(study.moves[chances.argmax()])
    return Ply(given, move, study.mirror_after(move))


class Lookahead:
    """`habits` is what we are expected to play in later turns."""

    def __init__(self, evaluator: Evaluator, habits: MoveChances, tuning: ModelTuning = MODEL_TUNING) -> None:
        self._evaluator, self._habits, self._tuning = evaluator, habits, tuning
        self._minds = MindMixture(blank_minds(), tuning)

    def swing(self, opponent: MoveChances, solver: Solver | None, line: Line, deadline: Deadline) -> Swing | None:
        """The opponent is the first turn's. Without `solver`, which has the mirror, our later moves win nothing."""
        try:
            return self._swing(opponent, solver if line.trust else None, line, deadline)
        except OutOfTimeError:
            return None

    def _swing(self, opponent: MoveChances, solver: Solver | None, line: Line, deadline: Deadline) -> Swing:
        """Every move of a ply counts, by its chance. The line goes on with the likeliest."""
        mirror = solver.study(line.boards[0], deadline).mirror_after(line.taken) if solver else Mirror()
        boards, weights, lost, won = played(line.boards, line.taken), line.weights, 0.0, 0.0
        for _ in range(line.turns):
            theirs = self._their_ply(opponent, boards, weights, deadline)
            lost += theirs.given * (1 - lost)
            if captures_king(boards[0], theirs.move):
                break
            board = played(boards[:1], theirs.move)
            ours = self._our_ply(solver, line.trust, board, mirror, deadline)
            won += ours.given * (1 - won)
            if captures_king(board[0], ours.move):
                break
            mirror, (boards, weights) = ours.view, theirs.view.beside(played(board, ours.move)[0])
        return Swing(lost, won)

    def _their_ply(self, opponent: MoveChances, boards: np.ndarray, weights: np.ndarray, deadline: Deadline) -> Ply:
        """With our sense and move after it."""
        our_mind, student = (
            self._minds.only("planner"),
            Student(self._evaluator, opponent, self._minds.minds, self._tuning),
        )
        study = student.study(boards, weights, our_mind, deadline)
        chances = opponent.joint(boards[:1], list_choices(boards[:1])).sum(axis=1)
        slyness = dict(zip(opponent.names, opponent.shares.tolist(), strict=True)).get("sly", 0.0)
        return _ply(study, chances, study.trusted_gains @ our_mind, slyness, self._tuning)

    def _our_ply(
        self, solver: Solver | None, trust: float, board: np.ndarray, mirror: Mirror, deadline: Deadline
    ) -> Ply:
        choices = list_choices(board)
        chances = self._habits.joint(board, choices).sum(axis=1)
        if not solver:
            return Ply(0.0, int(choices.moves[chances.argmax()]), Mirror())
        study = solver.study(board[0], deadline, mirror)
        gains = np.minimum(trust * solver.gains(study), 1)
        return _ply(study, chances, gains, self._tuning.own_deceptive_share, self._tuning)
