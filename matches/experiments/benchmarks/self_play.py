"""Repeatable games of the planner against itself, for benchmarks to look into."""

from collections.abc import Iterator

import chess
from reconchess import LocalGame

from bot.budget import Budget
from bot.chooser import Chooser
from bot.parts import Parts
from bot.settings import Settings
from tree_builder.rules.convert import unpack_move

ROLLOUTS = 100


def self_play(settings: Settings, seed: int) -> Iterator[Parts]:
    """Yields the mover's parts on each turn of one game, just before it senses."""
    game = LocalGame(seconds_per_player=None)
    game.start()
    sides = [Chooser(settings, chess.Board(), color, 2 * seed + color, {}) for color in (chess.BLACK, chess.WHITE)]
    while not game.is_over():
        mover = sides[game.turn]
        mover.driver.opponent_moved(game.opponent_move_results())
        mover.driver.catch_up()
        yield mover.parts
        mover.driver.sensed(game.sense(mover.sense(Budget(ROLLOUTS)).action))
        mover.driver.moved(*game.move(unpack_move(mover.move(Budget(ROLLOUTS)).action)))
        game.end_turn()
