"""Turns a finished game into each player's decisions, described as the opponent model describes them in play.

A player is watched as Barreleye would have from the other seat, had it known the true boards.
"""

import itertools
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import chess
import numpy as np

from opponent_models.attacker import TAKES_KING
from opponent_models.catalogue import move_policy, turn_solver
from opponent_models.model_file import Fit
from opponent_models.planning.opponent_belief import OpponentBelief
from opponent_models.planning.reply import with_deep_features, with_hints
from opponent_models.planning.solved_turn import SolvedTurn
from opponent_models.style import Moves
from opponent_models.tuning import MODEL_TUNING, ModelTuning
from tree_builder.deadline import NEVER
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.rules.convert import pack_line, pack_move
from tree_builder.rules.keys import checked
from tree_builder.rules.move_lists import list_choices
from tree_builder.rules.moves import Move

# One endless game must not outweigh the rest.
PLIES_PER_GAME = 200


class Played(NamedTuple):
    """A finished game. Each list has an element for each ply in which a move was made."""

    start: chess.Board
    moves: list[chess.Move | None]  # taken
    senses: list[chess.Square | None]


class Sensing(NamedTuple):
    """One sense of a watched player, described by the solved turn of the move before it."""

    features: np.ndarray  # float32, (SENSES, SENSE_FEATURES)
    losses: np.ndarray  # by sense: the share of its best value that the reply loses
    made: int | None  # a place among INNER_SQUARES; None if it did not sense


class Turn(NamedTuple):
    """One turn of a watched player."""

    ply: int
    features: np.ndarray  # (moves, FAMILIES), for the prior policy
    moves: Moves
    taken: int  # a place among the moves
    sensing: Sensing | None  # None if the move before it was not solved, as on the first turn of a game
    to_check: bool  # the move that it answers gave one
    could_win: bool  # by taking the king

    @property
    def is_reply(self) -> bool:
        """Whether its loss can be predicted: the move before it was solved, and left no king to take."""
        return bool(self.sensing) and not self.could_win

    @property
    def losses(self) -> np.ndarray:
        """By move: how far its quiescence value falls short of the best move's, as a fraction of a win."""
        return self.moves.values.max() - self.moves.values

    @property
    def loss(self) -> float:
        return float(self.losses[self.taken])


Watched = Sequence[Turn]  # one player in one game


def moves_between(arrays: Mapping[str, np.ndarray], start: int, end: int) -> Moves:
    """The moves of one board, cut from arrays that hold many boards' end to end and are named as in Moves."""
    return Moves._make([*(arrays[name][start:end] for name in Moves._fields[:-1]), np.array([0, end - start])])


def inner_place(square: int | None) -> int | None:
    """The place among INNER_SQUARES. A sense on the edge counts as the inner one whose window holds its own."""
    if square is None:
        return None
    rank, file = (min(max(line, 1), 6) for line in divmod(square, 8))
    return 6 * (rank - 1) + file - 1


def watch(
    game: Played,
    colors: Collection[chess.Color],
    fit: Fit,
    evaluator: Evaluator,
    tuning: ModelTuning = MODEL_TUNING,
) -> dict[chess.Color, list[Turn]]:
    """The turns of those colours. Each ply is solved once, which describes its move and the other side's next sense."""
    found: dict[chess.Color, list[Turn]] = {color: [] for color in colors}
    boards = pack_line(game.start, moves := game.moves[:PLIES_PER_GAME])
    turns, blank = turn_solver(evaluator, fit.types, tuning), move_policy(fit, evaluator, tuning)
    beliefs = dict.fromkeys(chess.COLORS, OpponentBelief())  # about that colour's pieces, held by the other side
    last: tuple[SolvedTurn, Move] | None = None
    for number, (sense, move) in enumerate(zip(game.senses, map(pack_move, moves), strict=False)):
        board, mover = boards[number : number + 1], bool(boards[number]["turn"])
        solved = turns.solve(*beliefs[mover].beside(board[0]), fit.types.priors, NEVER)
        if mover in colors:
            policy, sensing = with_hints(blank, board, beliefs[not mover], tuning.believed_boards, solved), None
            if last and (answer := last[0].answers.get(last[0].row_of(last[1]))):
                sensing = Sensing(answer.sense_features.astype(np.float32), answer.losses.copy(), inner_place(sense))
                if depth := tuning.deep_feature_depth:
                    policy = with_deep_features(policy, board, *last, depth, NEVER)
            described = policy.prior.describe(board, choices := list_choices(board)), policy.describe(board, choices)
            checks = bool(checked(board)[0]), TAKES_KING in described[1].kinds
            found[mover].append(Turn(number, *described, solved.row_of(move), sensing, *checks))
        beliefs[mover], last = solved.belief_after(move, tuning.opponent_belief_size), (solved, move)
    return found


def watch_unsolved(
    game: Played, colors: Collection[chess.Color], fit: Fit, evaluator: Evaluator
) -> dict[chess.Color, list[Turn]]:
    """As `watch`, but many times faster: no turn is solved, so there are no senses and no deep features."""
    found: dict[chess.Color, list[Turn]] = {color: [] for color in colors}
    boards = pack_line(game.start, moves := game.moves[:PLIES_PER_GAME])[: len(moves)]
    policy, choices, checks = move_policy(fit, evaluator), list_choices(boards), checked(boards).tolist()
    features, described = policy.prior.describe(boards, choices), policy.describe(boards, choices)
    for ply, (start, end) in enumerate(itertools.pairwise(choices.offsets.tolist())):
        if (mover := bool(boards[ply]["turn"])) in colors:
            own = moves_between(described._asdict(), start, end)
            taken = int(np.argmax(choices.moves[start:end] == pack_move(moves[ply])))
            found[mover].append(Turn(ply, features[start:end], own, taken, None, checks[ply], TAKES_KING in own.kinds))
    return found
