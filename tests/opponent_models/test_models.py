import re
from pathlib import Path

import chess
import numpy as np
import pytest

from bot.driver import Driver
from opponent_models.catalogue import BUILT_IN, load_opponent
from opponent_models.single import ModelError, Single
from tree_builder.belief.belief import Belief
from tree_builder.belief.expansion import Limits
from tree_builder.deadline import NEVER
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.weights import load_network
from tree_builder.opponent import mean_chances
from tree_builder.rules.convert import pack_boards, pack_line, pack_move, unpack_move
from tree_builder.rules.move_lists import list_choices

EVALUATOR = Evaluator(load_network(), 600.0)
HANGING_QUEEN = "rnb1kbnr/pppp1ppp/8/4p1q1/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq -"
KNIGHT_NEAR_KING = "rnbqkbnr/pppppppp/8/8/4N3/8/PPPPPPPP/R1BQKBNR w KQkq -"


def likeliest(name, fen, count=1):
    boards = pack_boards([chess.Board(fen)])
    choices = list_choices(boards)
    chances = mean_chances(load_opponent(name, EVALUATOR, 55.0).moves, boards, choices)
    return {str(unpack_move(move)) for move in choices.moves[np.argsort(-chances)[:count]]}


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_move_is_possible_and_each_board_sums_to_one(name):
    boards = pack_boards(map(chess.Board, [chess.STARTING_FEN, HANGING_QUEEN, "4k3/8/8/8/8/8/4R3/K7 w - -"]))
    choices = list_choices(boards)
    chances = mean_chances(load_opponent(name, EVALUATOR, 55.0).moves, boards, choices)
    assert (chances > 0).all()
    assert np.add.reduceat(chances, choices.offsets[:-1]) == pytest.approx(1, abs=1e-5)


def test_each_model_has_its_own_taste():
    assert likeliest("softmax", HANGING_QUEEN) == {"f3g5"}
    assert likeliest("attacker", KNIGHT_NEAR_KING, 2) == {"e4d6", "e4f6"}
    assert likeliest("attacker", "4k3/8/8/8/8/8/4R3/K7 w - -") == {"e2e8"}
    assert likeliest("passive", HANGING_QUEEN) == {"None"}


def test_the_fitted_model_knows_that_a_capture_is_noticed_and_a_quiet_move_may_not_be():
    def chance_of_taking_the_knight(fen):
        boards = pack_line(chess.Board(fen), [chess.Move.from_uci("f3e5")])[-1:]
        choices = list_choices(boards)
        chances = mean_chances(load_opponent("fitted", EVALUATOR, 55.0).moves, boards, choices)
        return chances[choices.moves == pack_move(chess.Move.from_uci("c6e5"))].item()

    quiet = chance_of_taking_the_knight("r1bqkbnr/pppp1ppp/2n5/8/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq -")
    noticed = chance_of_taking_the_knight("r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq -")
    assert quiet + 0.1 < noticed


def test_the_more_careless_a_simple_model_is_the_more_its_replies_are_expected_to_lose():
    def loss(name):
        outlook = load_opponent(name, EVALUATOR, 55.0).foresee(NEVER).outlook(board, NEVER)
        assert outlook.unseen is None
        return outlook.losses[outlook.moves == pack_move(chess.Move.from_uci("a1e1"))].item()

    [board] = pack_boards([chess.Board("3qk3/8/8/8/8/8/8/R6K w - -")])
    assert 0 < loss("softmax") < loss("uniform") < loss("passive") <= 1


def forecast_after(moves):
    """Black's, when it has passed and seen the whole board after each of White's moves."""
    opponent, board = load_opponent("mixture", EVALUATOR, 55.0), chess.Board()
    belief = Belief(board, chess.BLACK, len(opponent.moves.shares), Limits(1000, 1000), np.random.default_rng(0))
    driver = Driver(board, chess.BLACK, belief, opponent)
    for move in moves.split():
        board.push(chess.Move.from_uci(move))
        driver.opponent_moved(None)
        driver.sensed([(square, board.piece_at(square)) for square in chess.SQUARES])
        driver.moved(None, None, None)
        board.push(chess.Move.null())
    driver.opponent_moved(None)
    driver.catch_up()
    return driver.forecast


def chance_of_taking_the_queen(forecast):
    choices = list_choices(boards := pack_boards([chess.Board(HANGING_QUEEN)]))
    chances = mean_chances(forecast.later_moves, boards, choices)
    return chances[choices.moves == pack_move(chess.Move.from_uci("f3g5"))].item()


def test_the_types_follow_the_evidence_and_recover_from_a_wrong_guess():
    aimless, sound = "h2h4 h1h3 h3h1 0000 a2a3 a1a2 a2a1", "e2e4 d2d4 b1c3 g1f3 f1d3 c1e3 d1d2"
    first, fooled, recovered = map(forecast_after, ("0000", aimless, f"{aimless} {sound}"))
    assert chance_of_taking_the_queen(fooled) < chance_of_taking_the_queen(first)
    assert chance_of_taking_the_queen(fooled) < chance_of_taking_the_queen(recovered) / 2
    assert fooled.weakness > recovered.weakness


@pytest.mark.parametrize(
    ("answer", "cause"),
    [([1.0], "one number per move"), ([-1.0] * 21, "negative"), ([np.nan] * 21, "not a number")],
)
def test_a_model_that_breaks_its_contract_is_named(answer, cause):
    class Broken:
        def probabilities(self, boards, choices):
            return answer

    boards = pack_boards([chess.Board()])
    with pytest.raises(ModelError, match=f"mine:Broken returned .*{cause}"):
        Single("mine:Broken", Broken()).by_type(boards, list_choices(boards))


def test_the_manuals_example_works_by_its_name(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/toolkit.md").read_text()
    (tmp_path / "grabber.py").write_text(re.findall(r"```python\n(.*?)```", manual, re.S)[-1])
    monkeypatch.syspath_prepend(tmp_path)
    assert likeliest("grabber:Grabber", HANGING_QUEEN, 2) == {"f3g5", "f3e5"}
