import chess
import pytest

from bot.budget import Budget
from bot.chooser import Chooser
from opponent_models.move_policy import MovePolicy
from opponent_models.planning.opponent import PlanningOpponent
from opponent_models.planning.solver import Solver
from tests.support import quick_settings


def third_turn(**changes):
    """The boards before Black's third sense, after it has planned two turns and passed in both."""
    chooser = Chooser(quick_settings(rollouts_per_turn=200, **changes), chess.Board(), chess.BLACK, 0, {})
    for _ in range(2):
        chooser.driver.opponent_moved(None)
        chooser.sense(Budget(60))
        chooser.driver.sensed([(square, None) for square in chess.SquareSet(chess.BB_KING_ATTACKS[chess.E4])])
        chooser.move(Budget(60))
        chooser.driver.moved(None, None, None)
    chooser.driver.opponent_moved(None)
    return chooser.driver.catch_up()


PARTS = [
    (PlanningOpponent, "_observe"),
    (Solver, "solved"),
    (Solver, "outlook"),
    (MovePolicy, "following"),
    (MovePolicy, "by_type"),
]


@pytest.mark.parametrize("part", PARTS, ids=lambda part: part[1])
def test_an_error_in_any_part_of_the_model_leaves_the_belief_whole(part, monkeypatch, caplog):
    def fail(*_, **__):
        raise RuntimeError("broken on purpose")

    uniform = third_turn(opponent_model="uniform")
    monkeypatch.setattr(*part, fail)
    kept = third_turn(fallback=True)
    assert len(kept.boards) == len(uniform.boards) > 100
    assert 1 <= len(caplog.records) <= 3


def test_a_turn_that_cannot_be_worked_out_is_taken_to_be_uniform(monkeypatch):
    uniform = third_turn(opponent_model="uniform")
    monkeypatch.setattr(PlanningOpponent, "foresee", None)
    assert sorted(third_turn(fallback=True).weights) == pytest.approx(sorted(uniform.weights))
