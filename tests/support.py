"""Small things that tests in several folders need."""

import random

import chess
import numpy as np
import pytest
from reconchess import LocalGame, Player, play_local_game

from bot.budget import Budget
from bot.parts import assemble
from bot.settings import Settings
from opponent_models.planning.opponent_belief import OpponentBelief
from opponent_models.planning.solver import Solver
from tree_builder.belief.candidates import Candidates
from tree_builder.deadline import NEVER
from tree_builder.rules.convert import pack_boards

# For a test of what a page holds and not of how a browser handles it, or one that Firefox cannot be driven through.
chromium_only = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


def quick_settings(**changes):
    """The least work budget at which the whole opponent model runs, a seed, and no fallback to hide an error."""
    return Settings(**{"rollouts_per_turn": 100, "seed": 1, "fallback": False, "max_boards": 20_000, **changes})


def candidates_of(fens, weights=None, types=1):
    weights = np.ones(len(fens)) if weights is None else np.array(weights, float)
    boards = pack_boards(map(chess.Board, fens))
    return Candidates(boards, weights / weights.sum(), np.zeros((len(fens), types), np.float32))


class SeededRandom(Player):
    """Senses and moves at random, with no sense, edge senses and passes among its choices."""

    def __init__(self, seed=0):
        self.chance = random.Random(seed)

    def choose_sense(self, sense_actions, move_actions, seconds_left):
        return self.chance.choice([*sense_actions, None])

    def choose_move(self, move_actions, seconds_left):
        return self.chance.choice([*move_actions, None])


def play(white, black, fen=chess.STARTING_FEN, **rules):
    """Returns the winner, the reason and the history."""
    game = LocalGame(**rules)
    game.board = chess.Board(fen)
    return play_local_game(white, black, game)


def first_move(fen, rollouts, seed=0, **changes):
    """The decision of the side to move, in a game that starts on that board."""
    board = chess.Board(fen)
    _, opponent, belief, planner = assemble(quick_settings(**changes), board, board.turn, seed)
    planner.skip_sense(belief.candidates, opponent.foresee(NEVER))
    return planner.choose_move(belief.candidates, Budget(rollouts))


def of_types(opponent, **parameters):
    """A PlanningOpponent of whom every type has those parameters."""
    turns = opponent.solver.turns
    changes = {name: np.full_like(getattr(turns.types, name), value) for name, value in parameters.items()}
    return opponent._replace(
        solver=Solver(turns._replace(types=turns.types._replace(**changes)), OpponentBelief(), turns.types.priors)
    )
