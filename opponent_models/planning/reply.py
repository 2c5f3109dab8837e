"""Works out the opponent's reply to our last move, on the likeliest boards on which we can have made it."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from opponent_models.fitted import Fitted
from opponent_models.insight_traits import Insight
from opponent_models.mixture import Mixture
from opponent_models.planning.evidence import Expectation
from opponent_models.planning.minds import MindMixture
from opponent_models.planning.mirror import Mirror
from opponent_models.planning.sly import MOVE_CODES, Sly
from opponent_models.planning.solver import Solver
from opponent_models.planning.solving import TEMPERS, OutOfTimeError
from opponent_models.planning.study import Study
from opponent_models.tuning import ModelTuning
from tree_builder.belief.candidates import Candidates
from tree_builder.belief.observations import played
from tree_builder.deadline import Deadline
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.values import to_values
from tree_builder.rules.move_lists import Choices, list_choices
from tree_builder.rules.moves import Move


class Reply(NamedTuple):
    """What has been worked out. At first that is nothing, and they are taken to know our pieces."""

    fitted: Fitted  # with its insight into the boards that were worked out
    sly: Sly  # with their tricks on those boards
    mirror: Mirror  # once they have sensed
    expectations: tuple[Expectation, ...] = ()  # likeliest board first

    def chances(self, moves: Mixture) -> Mixture:
        """The mixture, with this knowledge in the two models that can use it."""
        return moves.replacing({"fitted": self.fitted, "sly": self.fitted}, tilts={"sly": self.sly.tilted})


class Replier(NamedTuple):
    """All that stays the same through a game. It works out the reply on `most_boards` at most."""

    evaluator: Evaluator
    fitted: Fitted
    minds: MindMixture
    most_boards: int
    tuning: ModelTuning

    def blank(self) -> Reply:
        return Reply(self.fitted, Sly(self.evaluator, self.tuning), Mirror())

    def work_out(self, before: Candidates, taken: Move, moves: Mixture, solver: Solver, deadline: Deadline) -> Reply:
        """`before` is in order of weight, and `solver` is that of the turn in which we moved."""
        found = [self.blank()]
        with contextlib.suppress(OutOfTimeError):
            for reply in self._steps(before, taken, moves, solver, deadline):
                found.append(reply)
        return found[-1]

    def _steps(
        self, before: Candidates, taken: Move, moves: Mixture, solver: Solver, deadline: Deadline
    ) -> Iterator[Reply]:
        """The most useful work comes first."""
        reply, after = self.blank(), before._replace(boards=played(before.boards, taken))
        likely = max(int((before.weights >= self.tuning.least_solved_weight).sum()), 1)
        for place in range(min(likely, self.most_boards)):
            study = solver.study(before.boards[place], deadline)
            if not place:
                yield (reply := reply._replace(mirror=study.mirror_after(taken)))
            if "sly" in moves.names and self.tuning.solve_their_tricks:
                yield (reply := self._with_tricks(reply, after, place, solver, deadline))
            board = after.boards[place : place + 1]
            yield (reply := self._with_expectation(reply, board, moves, study, study.row_of(taken), deadline))

    def _with_tricks(self, reply: Reply, ours: Candidates, place: int, solver: Solver, deadline: Deadline) -> Reply:
        """Studies their moves on one board as they would: against our own belief, and the usual minds."""
        priors, order = self.minds.priors, np.roll(np.arange(len(ours.boards)), -place)
        study = solver.student.study(boards := ours.boards.take(order), ours.weights[order], priors, deadline)
        hoped = self.tuning.deceptive_optimism * study.trusted_gains @ priors
        return reply._replace(sly=reply.sly.expecting(boards[:1], study.moves, hoped))

    def _with_expectation(
        self, reply: Reply, board: np.ndarray, moves: Mixture, study: Study, row: int, deadline: Deadline
    ) -> Reply:
        """Gives the fitted model its insight into one board, after the move in that row, and notes what to expect."""
        choices, informed = list_choices(board), reply
        replies = played(board, choices.moves)
        if self.tuning.deep_features:
            insight = self._insight(replies, choices, study, row, deadline)
            informed = reply._replace(fitted=reply.fitted.knowing(board, insight))
        values = to_values(self.evaluator.quick_scores(board, choices), self.evaluator.value_scale)
        losses = 1 - values / values.max()
        plain, chances = (each.chances(moves).joint(board, choices).sum(axis=1) for each in (reply, informed))
        sources = np.column_stack([np.full(len(self.minds.names), plain @ losses), study.gains[row]])
        predicted = (sources * study.trust[row]).sum(axis=1)
        expectation = Expectation(replies, float(values.max()), losses, chances, sources, predicted)
        return informed._replace(expectations=(*reply.expectations, expectation))

    def _insight(self, replies: np.ndarray, choices: Choices, study: Study, row: int, deadline: Deadline) -> Insight:
        scores = -self.evaluator.crew.search(replies, np.full(len(replies), self.tuning.deep_feature_depth), deadline)
        if len(scores) < len(replies):
            raise OutOfTimeError
        answer, planned = study.answers[row], np.zeros((TEMPERS, MOVE_CODES), np.float32)
        planned[:, answer.requests] = answer.chances
        return Insight(scores, planned[:, choices.moves], study.unseen[row])
