"""The turns past the first: each side in turn plays against what the other can know."""

from typing import NamedTuple

import numpy as np

from opponent_models.planning.answer_table import OutOfTimeError
from opponent_models.planning.mirror import Mirror
from opponent_models.planning.solved_turn import SolvedTurn, TurnSolver, tilted
from opponent_models.planning.solver import Solver
from tree_builder.belief.observations import played
from tree_builder.deadline import Deadline
from tree_builder.opponent import Line, MoveChances, Swing, mean_chances
from tree_builder.rules.move_lists import list_choices
from tree_builder.rules.moves import Move, captures_king


class Ply(NamedTuple):
    given: float  # the share of its value that the answer is expected to give away
    move: Move  # the likeliest
    view: Mirror  # what the side that answers then believes of the mover's pieces


class Lookahead(NamedTuple):
    turns: TurnSolver

    def swing(self, opponent: MoveChances, solver: Solver | None, line: Line, deadline: Deadline) -> Swing | None:
        """The opponent is the first turn's. Without `solver`, which has the mirror, our later moves win nothing."""
        try:
            return self._swing(opponent, solver if line.trust else None, line, deadline)
        except OutOfTimeError:
            return None

    def _swing(self, opponent: MoveChances, solver: Solver | None, line: Line, deadline: Deadline) -> Swing:
        """Every move of a ply counts, by its chance. The line goes on with the likeliest."""
        turns, size = self.turns, self.turns.tuning.opponent_belief_size
        mirror = solver.solved(line.boards[0], deadline).mirror_after(line.taken, size) if solver else Mirror()
        boards, weights, lost, won = played(line.boards, line.taken), line.weights, 0.0, 0.0
        for _ in range(line.turns):
            solved = turns.solve(boards, weights, turns.types.priors, deadline)
            theirs = self._ply(solved, mean_chances(opponent, boards[:1], list_choices(boards[:1])), solved.losses)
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

    def _our_ply(
        self, solver: Solver | None, trust: float, board: np.ndarray, mirror: Mirror, deadline: Deadline
    ) -> Ply:
        choices = list_choices(board)
        prior = self.turns.prior.probabilities(board, choices)
        if not solver:
            return Ply(0.0, int(choices.moves[prior.argmax()]), Mirror())
        solved = solver.solved(board[0], deadline, mirror)
        return self._ply(solved, prior, np.minimum(trust * solved.losses, 1))

    def _ply(self, solved: SolvedTurn, prior: np.ndarray, losses: np.ndarray) -> Ply:
        """What is given is measured against a mover whose every move is seen."""
        tuning, offsets, to_win = self.turns.tuning, np.array([0, len(prior)]), 1 - solved.values
        unseen, seen = (tilted(prior, solved.values, each, offsets, tuning) for each in (losses, 0 * losses))
        given, move = 1 - unseen @ (to_win * (1 - losses)) / (seen @ to_win), int(solved.moves[unseen.argmax()])
        return Ply(max(float(given), 0.0), move, solved.mirror_after(move, tuning.opponent_belief_size))
