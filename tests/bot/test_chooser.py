import chess
import pytest

from bot.budget import Budget
from bot.chooser import Chooser
from bot.planning import planner
from matches.games.replay.plies import window_of
from tests.support import quick_settings
from tree_builder.deadline import Deadline

QUEEN_DOWN = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNB1KBNR w KQkq - 0 1"


def about_to_sense(fen=chess.STARTING_FEN):
    chooser = Chooser(quick_settings(), chess.Board(fen), chess.WHITE, 0, {})
    chooser.driver.opponent_moved(None)
    return chooser


def test_the_belief_has_its_share_of_the_whole_turn_and_not_of_the_senses_part(monkeypatch):
    chooser, given = about_to_sense(), []
    catch_up = chooser.driver.catch_up
    monkeypatch.setattr(chooser.driver, "catch_up", lambda by: given.append(by.seconds_left()) or catch_up(by))
    chooser.sense(Budget(50, Deadline(lambda: 10.0)))
    assert given == [pytest.approx(10 * chooser.settings.tuning.belief_time_share)]


def test_a_tree_built_again_for_another_sense_has_the_rewards_of_the_first(monkeypatch):
    made, preferences = [], planner.preferences
    monkeypatch.setattr(planner, "preferences", lambda *given: made.append(preferences(*given)) or made[-1])
    chooser = about_to_sense(QUEEN_DOWN)
    planned = chooser.sense(Budget(50))
    assert planned.options[0].value < 0.25
    other = chess.D4 if planned.action != chess.D4 else chess.E5
    chooser.driver.sensed([(square, None) for square in window_of(other)])
    chooser.move(Budget(50))
    first, again = made
    assert (again.per_bit, again.move_noise) == (first.per_bit, first.move_noise)
