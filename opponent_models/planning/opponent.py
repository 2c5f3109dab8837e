"""A mixture of move models that also knows what the opponent can see: it keeps the mirror and the minds' shares."""

from typing import NamedTuple

import numpy as np

from opponent_models.fitted import Fitted
from opponent_models.insight_traits import Insight
from opponent_models.mixture import Mixture
from opponent_models.planning.evidence import Expectation, likelihoods
from opponent_models.planning.minds import EQUALS, MindMixture, Minds
from opponent_models.planning.mirror import Mirror
from opponent_models.planning.sly import MOVE_CODES, Sly
from opponent_models.planning.solving import TEMPERS, OutOfTimeError
from opponent_models.planning.study import Student, Study
from opponent_models.tuning import MODEL_TUNING, ModelTuning
from tree_builder.belief.candidates import Candidates, heaviest, select
from tree_builder.belief.observations import played
from tree_builder.deadline import Deadline
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.values import to_values
from tree_builder.opponent import Outlook, Sight
from tree_builder.rules.move_lists import Choices, list_choices
from tree_builder.rules.moves import Move

STUDIES_KEPT, BOARDS_AS_EVIDENCE = 192, 256


class Models(NamedTuple):
    mixture: Mixture  # for any turn of theirs
    forecast: Mixture  # the same models, for the one turn that has been worked out
    fitted: Fitted  # of the forecast
    sly: Sly | None  # of the forecast
    habits: Mixture  # what each side expects of the other, on boards that it cannot afford to think about


class PlanningOpponent:
    """Meets both Opponent and Sight. It works out their turn on `foreseen` boards at most."""

    def __init__(
        self, evaluator: Evaluator, models: Models, minds: Minds, foreseen: int, tuning: ModelTuning = MODEL_TUNING
    ) -> None:
        self.names, self.mixture = models.mixture.names, MindMixture(minds, tuning)
        self.expectations: list[Expectation] = []  # of their coming reply, heaviest board first
        self._evaluator, self._models, self._foreseen, self._tuning = evaluator, models, foreseen, tuning
        self._student = Student(evaluator, models.habits, self.mixture.minds, tuning)
        self._mirror = Mirror()
        self._studies: dict[bytes, Study] = {}
        self._moved: tuple[Candidates, Move] | None = None

    @property
    def shares(self) -> np.ndarray:
        return self._models.mixture.shares

    @property
    def sight(self) -> Sight:
        return self

    @property
    def minds(self) -> dict[str, float]:
        return dict(zip(self.mixture.names, self.mixture.shares.tolist(), strict=True))

    @property
    def carelessness(self) -> np.ndarray:
        return self.mixture.minds.trust[..., 0] @ self.mixture.shares

    @property
    def equality(self) -> float:
        return sum(self.minds[name] for name in EQUALS)

    @property
    def forecast(self) -> Mixture:
        return self._models.forecast

    def joint(self, boards: np.ndarray, choices: Choices) -> np.ndarray:
        return self._models.mixture.joint(boards, choices)

    def follow(self, credit: np.ndarray) -> None:
        self._models.mixture.follow(credit)
        self.forecast.follow(credit)

    def outlook(self, board: np.void, deadline: Deadline) -> Outlook | None:
        try:
            study = self.study(board, deadline)
        except OutOfTimeError:
            return None
        return Outlook(study.moves, self.gains(study), study.unseen, study.looks)

    def gains(self, study: Study) -> np.ndarray:
        """By move: what is really to be had, from minds with today's shares."""
        return study.trusted_gains @ self.mixture.shares

    def study(self, board: np.void, deadline: Deadline, mirror: Mirror | None = None) -> Study:
        """Our moves on that board, against this turn's mirror or a later one's. May raise OutOfTimeError.

        Studies outlive their turn: one that an extension made serves again if its line is played.
        """
        boards, weights = (mirror or self._mirror).beside(board)
        key = boards.tobytes() + weights.tobytes()
        kept = self._studies.pop(key, None)
        if not kept and deadline.passed():
            raise OutOfTimeError
        self._studies[key] = study = kept or self._student.study(boards, weights, self.mixture.shares, deadline)
        if len(self._studies) > STUDIES_KEPT:
            del self._studies[next(iter(self._studies))]
        return study

    def moved(self, before: Candidates, taken: Move) -> None:
        likely = heaviest(before, BOARDS_AS_EVIDENCE)
        if self.expectations:
            self.mixture.weigh(likelihoods(self.expectations, likely, self._tuning))
        kept = np.argsort(-likely.weights, kind="stable")[: 1 + self._tuning.own_belief_size]
        self._moved = select(likely, kept), taken

    def anticipate(self, deadline: Deadline, last_chance: bool = True) -> None:
        """The most useful work comes first. If there is time for none, the mirror starts again from the truth."""
        if not self._moved:
            return
        (before, taken), mirror = self._moved, Mirror()
        after = before._replace(boards=played(before.boards, taken))
        self.expectations = []
        self._models.fitted.forget()
        if self._models.sly:
            self._models.sly.forget()
        heavy = max(int((before.weights >= self._tuning.least_solved_weight).sum()), 1)
        try:
            for place in range(min(heavy, self._foreseen)):
                study = self.study(before.boards[place], deadline)
                if not place:
                    mirror = study.mirror_after(taken)
                self._suspect(after, place, deadline)
                self._foresee(after.boards[place : place + 1], study, study.row_of(taken), deadline)
        except OutOfTimeError:
            if not last_chance:
                return
        self._mirror, self._moved = mirror, None

    def _suspect(self, ours: Candidates, place: int, deadline: Deadline) -> None:
        """Studies their moves on one board as they would: against our own belief, and the usual minds."""
        if not ((sly := self._models.sly) and self._tuning.solve_their_tricks):
            return
        priors, order = self.mixture.minds.priors, np.roll(np.arange(len(ours.boards)), -place)
        study = self._student.study(boards := ours.boards.take(order), ours.weights[order], priors, deadline)
        hoped = self._tuning.deceptive_optimism * study.trusted_gains @ priors
        sly.expect(boards[:1], study.moves, hoped)

    def _foresee(self, board: np.ndarray, study: Study, row: int, deadline: Deadline) -> None:
        """Gives the fitted model its insight into one board, after the move in that row, and notes what to expect."""
        evaluator, choices = self._evaluator, list_choices(board)
        replies = played(board, choices.moves)
        insight = self._insight(replies, choices, study, row, deadline) if self._tuning.deep_features else None
        values = to_values(evaluator.quick_scores(board, choices), evaluator.value_scale)
        losses = 1 - values / values.max()
        careless = np.full(len(self.mixture.shares), self.forecast.joint(board, choices).sum(axis=1) @ losses)
        sources = np.column_stack([careless, study.gains[row]])
        if insight:
            self._models.fitted.learn(board, insight)
        chances = self.forecast.joint(board, choices).sum(axis=1)
        predicted = (sources * study.trust[row]).sum(axis=1)
        self.expectations.append(Expectation(replies, float(values.max()), losses, chances, sources, predicted))

    def _insight(self, replies: np.ndarray, choices: Choices, study: Study, row: int, deadline: Deadline) -> Insight:
        scores = -self._evaluator.crew.search(replies, np.full(len(replies), self._tuning.deep_feature_depth), deadline)
        if len(scores) < len(replies):
            raise OutOfTimeError
        answer, planned = study.answers[row], np.zeros((TEMPERS, MOVE_CODES), np.float32)
        planned[:, answer.requests] = answer.chances
        return Insight(scores, planned[:, choices.moves], study.unseen[row])
