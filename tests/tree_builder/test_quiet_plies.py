import random

import chess
import numpy as np
import pytest
from reconchess import LocalGame

from bot.driver import Driver
from opponent_models.single import Single
from opponent_models.uniform import Uniform
from opponent_models.unplanned import UnplannedOpponent
from tree_builder.belief.belief import Belief
from tree_builder.belief.expansion import Limits
from tree_builder.rules.convert import pack_boards


def counts_in_a_game(fen, color, seed):
    """For each of that side's turns: the least that the count can be, what it is, and the most."""
    game, chance = LocalGame(seconds_per_player=None), random.Random(seed)
    game.board, opponent = chess.Board(fen), UnplannedOpponent(Single("uniform", Uniform()))
    belief = Belief(game.board.copy(), color, 1, Limits(100_000, 0), np.random.default_rng(0))
    driver = Driver(game.board.copy(), color, belief, opponent)
    game.start()
    for _ in range(40):
        if game.is_over():
            return
        if ours := game.turn == color:
            driver.opponent_moved(game.opponent_move_results())
            driver.sensed(game.sense(chance.choice([chess.B6, chess.B4, chess.E5])))
            [(least, most)] = belief.quiet_plies.bounds(pack_boards([game.board]))
            yield least, game.board.halfmove_clock, most
        result = game.move(chance.choice([*game.move_actions(), None]))
        if ours:
            driver.moved(*result)
        game.end_turn()


@pytest.mark.parametrize("color", chess.COLORS)
def test_the_bounds_hold_the_count_while_pawns_move_unseen(color):
    found = [each for seed in range(6) for each in counts_in_a_game("4k3/p7/8/8/8/8/1P6/4K3 w - - 37 60", color, seed)]
    assert all(least <= count <= most for least, count, most in found)
    assert any(least < most for least, _, most in found)
    assert any(0 < most < 37 for _, _, most in found)


@pytest.mark.parametrize("color", chess.COLORS)
def test_the_count_is_exact_against_an_opponent_without_pawns(color):
    fen = "4k3/8/8/8/8/8/1P6/4K3 w - - 37 60" if color else "4k3/1p6/8/8/8/8/8/4K3 w - - 37 60"
    found = [each for seed in range(3) for each in counts_in_a_game(fen, color, seed)]
    assert all(least == count == most for least, count, most in found)
    assert len({count for _, count, _ in found}) > 5
