import chess
import pytest

from bot.budget import Budget
from bot.parts import assemble
from bot.settings import Settings
from tree_builder.deadline import NEVER, Deadline
from tree_builder.rules.bitboards import NO_SQUARE
from tree_builder.rules.convert import unpack_move
from tree_builder.rules.senses import WINDOWS, to_sighting

# Black's king is about to step out, unseen, and may walk into the rook.
BEFORE = "7k/R7/8/8/8/8/8/K5Q1 b - - 0 1"


def play_turn(learner, budget):
    truth = chess.Board(BEFORE)
    settings = Settings(learner=learner, opponent_model="uniform", fallback=False)
    _, opponent, belief, planner = assemble(settings, truth, chess.WHITE, seed=0)
    truth.push(chess.Move.from_uci("h8h7"))
    belief.opponent_moved(NO_SQUARE, opponent.moves)
    sense = planner.choose_sense(belief.candidates, opponent.foresee(NEVER), budget)
    window = chess.SquareSet(int(WINDOWS[sense.action]))
    belief.sensed(to_sighting([(square, truth.piece_at(square)) for square in window], chess.BLACK))
    return sense, planner.choose_move(belief.candidates, budget)


@pytest.mark.parametrize("learner", ["ucb-t", "lucb-t"])
def test_finds_the_king_and_takes_it(learner):
    sense, move = play_turn(learner, Budget(200))
    assert unpack_move(move.action) == chess.Move.from_uci("a7h7")
    assert move.options[0].value == pytest.approx(1, abs=0.02)
    assert all(option.lower <= option.value <= option.upper for option in sense.options + move.options)
    assert move.spent <= 200


def test_answers_after_one_episode_when_the_time_is_gone():
    decisions = play_turn("lucb-t", Budget(deadline=Deadline(lambda: -1.0)))
    assert [(decision.stop, decision.spent) for decision in decisions] == [("time", 0)] * 2
    assert sum(option.rollouts for option in decisions[0].options) == 1
