import chess
import pytest

from bot.budget import Budget
from bot.parts import assemble
from bot.planning.risk import caution, winning_odds
from tests.support import candidates_of, of_types, quick_settings
from tree_builder.deadline import NEVER
from tree_builder.evaluation.odds import Calibration, slope_with_odds, with_odds
from tree_builder.rules.convert import unpack_move

# The knight can take a rook, unless the other rook pins it.
FREE, PINNED = "r5k1/5ppp/8/8/3r4/8/PP2NPPP/2R1K3 w - -", "4r1k1/5ppp/8/8/3r4/8/PP2NPPP/2R1K3 w - -"


def best_option(fens, weights=None, **changes):
    _, opponent, _, planner = assemble(quick_settings(whim=0.0, **changes), chess.Board(fens[0]), chess.WHITE, 0)
    planner.skip_sense(candidates := candidates_of(fens, weights), opponent.foresee(NEVER))
    return planner.choose_move(candidates, Budget(300)).options[0]


def test_odds_are_undone_by_their_inverse_and_leave_a_sure_result_alone():
    assert [with_odds(value, 3.0) for value in (0.0, 0.5, 1.0)] == [0, 0.75, 1]
    assert with_odds(with_odds(0.3, 3.0), 1 / 3) == pytest.approx(0.3)
    assert slope_with_odds(0.3, 3.0) == pytest.approx((with_odds(0.3001, 3.0) - with_odds(0.3, 3.0)) / 1e-4, rel=1e-3)
    assert [Calibration(0.0, 2.0).chance(value) for value in (0.0, 0.75, 1.0)] == pytest.approx([0, 0.9, 1])


@pytest.mark.parametrize(("edge", "takes"), [(0.0, True), (500.0, False)])
def test_a_gamble_that_is_good_between_equals_is_bad_for_the_stronger_side(edge, takes):
    option = best_option([FREE, PINNED], [0.8, 0.2], rating_edge=edge)
    assert (str(unpack_move(option.action)) == "e2d4") == takes


def test_a_reported_value_does_not_depend_on_the_edge():
    values = [best_option([chess.STARTING_FEN], rating_edge=edge, model_trust=0.0).value for edge in (0.0, 400.0)]
    assert values[0] == pytest.approx(values[1], abs=0.02)


def test_the_odds_rise_as_the_opponent_shows_itself_no_equal():
    settings = quick_settings(rating_edge=0.0)
    opponent = assemble(settings, chess.Board(), chess.WHITE, 0).opponent
    first, careless, planner = (
        winning_odds(settings, each.foresee(NEVER))
        for each in (opponent, of_types(opponent, trust=1.0), of_types(opponent, trust=0.4))
    )
    assert careless > first > planner == 1


def test_an_unlikely_check_is_feared_from_a_weak_type_and_not_from_an_equal():
    settings, belief = quick_settings(), candidates_of([FREE, "r5k1/5ppp/8/8/8/3n4/PP2NPPP/2R1K3 w - -"], [1, 1e-4])
    opponent = assemble(settings, chess.Board(), chess.WHITE, 0).opponent
    weak, equal = (caution(settings, belief, of_types(opponent, trust=each).foresee(NEVER)) for each in (1.0, 0.4))
    assert weak.boosts[chess.D3] > 100 and equal.boosts.max() == 1


@pytest.mark.parametrize("model", ["uniform", "passive", "attacker", "softmax"])
def test_the_odds_are_higher_against_a_model_that_does_not_plan(model):
    def odds(name):
        settings = quick_settings(opponent_model=name)
        return winning_odds(settings, assemble(settings, chess.Board(), chess.WHITE, 0).opponent.foresee(NEVER))

    assert odds(model) > odds("mixture")
