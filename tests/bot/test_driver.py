import chess
import numpy as np

from bot.budget import Budget
from bot.chooser import Chooser
from tests.support import quick_settings
from tree_builder.deadline import NEVER
from tree_builder.rules.convert import pack_boards
from tree_builder.rules.move_lists import list_choices

E4 = chess.Move.from_uci("e2e4")


def after_our_first_move(**changes):
    chooser = Chooser(quick_settings(rollouts_per_turn=300, **changes), chess.Board(), chess.WHITE, 0, {})
    chooser.driver.opponent_moved(None)
    chooser.driver.sensed([])
    chooser.driver.moved(E4, E4, None)
    return chooser


def test_the_forecast_is_the_same_before_and_after_planning_and_after_the_turn():
    chooser, board = after_our_first_move(horizon=2), chess.Board()
    board.push(E4)
    theirs, driver = pack_boards([board]), chooser.driver
    driver.opponent_moved(None)
    ours, forecast = driver.catch_up().boards[0], driver.forecast

    def answers():
        chances = [each.by_type(theirs, list_choices(theirs)) for each in (forecast.last_move, forecast.later_moves)]
        return [*chances, *forecast.outlook(ours, NEVER), list(forecast.later_moves.shares.values())]

    before = answers()
    chooser.sense(Budget(300))
    driver.sensed([(chess.E5, None)])
    chooser.move(Budget(600))
    assert driver.forecast is forecast
    driver.moved(None, None, None)
    driver.opponent_moved(None)
    driver.catch_up()
    assert driver.forecast.later_moves.shares != forecast.later_moves.shares
    assert all(np.array_equal(one, other) for one, other in zip(before, answers(), strict=True))
