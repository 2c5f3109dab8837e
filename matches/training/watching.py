"""Watches one player of a recorded game as Barreleye would have from the other seat, had it known the true boards."""

from collections.abc import Iterator
from typing import NamedTuple

import chess
import numpy as np

from matches.replay.reading import RecordedGame
from opponent_models.catalogue import MIXTURE, is_model_file, planning_opponent
from opponent_models.model_file import Fit
from opponent_models.planning.evidence import Expectation
from opponent_models.planning.opponent import PlanningOpponent
from opponent_models.tuning import MODEL_TUNING, ModelTuning
from tree_builder.belief.candidates import Candidates
from tree_builder.belief.tuning import BELIEF_TUNING
from tree_builder.deadline import NEVER
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.opponent import Opponent
from tree_builder.rules.convert import pack_line, pack_move
from tree_builder.rules.move_lists import list_choices

# One endless game must not outweigh the rest.
PLIES_PER_GAME = 200


class Reply(NamedTuple):
    """One move of the watched player."""

    ply: int
    traits: np.ndarray  # (moves, FAMILIES)
    taken: int  # a place among the moves
    expectation: Expectation | None  # None for the first move of a game
    shares: np.ndarray  # of the minds, before the move
    to_check: bool  # the move that it answers gave one

    @property
    def given(self) -> float:
        """The quiescence value of the best move, less that of the move taken."""
        return self.expectation.best * self.expectation.losses[self.taken] if self.expectation else 0.0

    @property
    def predicted(self) -> float:
        return self.expectation.best * float(self.shares @ self.expectation.predicted) if self.expectation else 0.0


def is_fitted(model: str) -> bool:
    """Whether the opponent model of that name rests on a fit, and so also says how the opponent senses and plans."""
    return model in (MIXTURE, "fitted") or is_model_file(model)


def watch(
    game: RecordedGame,
    color: chess.Color,
    fit: Fit,
    evaluator: Evaluator,
    mixed: bool = True,
    tuning: ModelTuning = MODEL_TUNING,
) -> Iterator[Reply]:
    """Unless `mixed`, the fit stands alone, without the mixture's plain models."""
    moves = [ply.move.taken for ply in game.plies[:PLIES_PER_GAME] if ply.move]
    if not moves:
        return
    opponent: Opponent = planning_opponent(fit, evaluator, mixed, defence=False, foreseen=1, tuning=tuning)
    forecast, credit = opponent.foresee(NEVER), np.zeros(len(opponent.moves.names))
    boards = pack_line(game.plies[0].board, moves)
    for ply, move in enumerate(map(pack_move, moves)):
        board = boards[ply : ply + 1]
        if board[0]["turn"] != color:
            opponent = forecast.observe(Candidates(board, np.ones(1), credit[np.newaxis]), move)
            continue
        assert isinstance(opponent, PlanningOpponent)
        worked_out, choices = opponent.reply(NEVER), list_choices(board)
        forecast, taken = opponent.forecast(worked_out), int(np.argmax(choices.moves == move))
        traits, expectation = worked_out.fitted.describe(board, choices), next(iter(worked_out.expectations), None)
        yield Reply(ply, traits, taken, expectation, opponent.solver.shares, game.plies[ply].board.is_check())
        joint = forecast.last_move.joint(board, choices)[taken]
        credit = BELIEF_TUNING.credit_memory * credit + joint / joint.sum()
