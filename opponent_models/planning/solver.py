"""How the opponent would meet our moves in one turn, worked out for each board when it is first asked for."""

import numpy as np

from opponent_models.planning.mirror import Mirror
from opponent_models.planning.solving import OutOfTimeError
from opponent_models.planning.study import Student, Study
from tree_builder.deadline import Deadline
from tree_builder.opponent import Outlook

STUDIES_KEPT = 192


class Solver:
    """For an opponent that believes `mirror` of our pieces, and has each mind with its chance in `shares`."""

    def __init__(self, student: Student, mirror: Mirror, shares: np.ndarray) -> None:
        self.student, self.mirror, self.shares = student, mirror, shares
        self._studies: dict[bytes, Study] = {}

    def reweighed(self, shares: np.ndarray) -> "Solver":
        """For looking back on this turn. What has been solved is not solved again."""
        solver = Solver(self.student, self.mirror, shares)
        solver._studies = dict(self._studies)
        return solver

    def study(self, board: np.void, deadline: Deadline, mirror: Mirror | None = None) -> Study:
        """Our moves on that board, against this turn's mirror or a later one's. May raise OutOfTimeError."""
        boards, weights = (mirror or self.mirror).beside(board)
        key = boards.tobytes() + weights.tobytes()
        kept = self._studies.pop(key, None)
        if not kept and deadline.passed():
            raise OutOfTimeError
        self._studies[key] = study = kept or self.student.study(boards, weights, self.shares, deadline)
        if len(self._studies) > STUDIES_KEPT:
            del self._studies[next(iter(self._studies))]
        return study

    def gains(self, study: Study) -> np.ndarray:
        """By move: what is really to be had."""
        return study.trusted_gains @ self.shares

    def outlook(self, board: np.void, deadline: Deadline) -> Outlook | None:
        try:
            study = self.study(board, deadline)
        except OutOfTimeError:
            return None
        return Outlook(study.moves, self.gains(study), study.unseen, study.looks)
