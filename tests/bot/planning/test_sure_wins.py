import chess
import numpy as np
import pytest
from reconchess import WinReason

from bot import Barreleye
from bot.budget import Budget
from bot.parts import assemble, make_evaluator
from tests.support import candidates_of, first_move, play, quick_settings
from tree_builder.deadline import NEVER, Deadline
from tree_builder.evaluation.endings import Endings
from tree_builder.evaluation.searcher import FORCED_WIN
from tree_builder.rules.convert import pack_boards, unpack_move
from tree_builder.rules.senses import WINDOWS


@pytest.mark.parametrize("rollouts", [0, 300])
@pytest.mark.parametrize(
    ("fen", "wins"),
    [
        ("6k1/5Rp1/3B2P1/4N3/8/7P/PP3P2/6K1 w - - 1 36", {"f7f8"}),
        ("6k1/5ppp/8/8/8/1Q6/1Q3PPP/R5K1 w - -", {"a1a8", "b3b8"}),
        ("1q4k1/1q6/8/8/8/7n/6PP/6RK b - -", {"h3f2"}),
        ("6k1/5ppp/8/8/8/8/5PPP/R5Kq w - -", {"g1h1"}),  # Ra8 would mate, and lose our own king first.
        ("6k1/5ppp/7N/8/8/8/5PPP/R5K1 w - -", {"h6g8"}),
    ],
)
def test_a_mate_is_played_unless_a_king_falls_sooner(fen, wins, rollouts):
    for seed in range(2):
        options = first_move(fen, rollouts, seed, whim=0.1).options
        assert str(unpack_move(options[0].action)) in wins
        assert options[0].value == max(option.value for option in options)


def test_a_mate_in_two_comes_before_slower_wins():
    assert str(unpack_move(first_move("r5k1/5ppp/8/8/8/8/3Q1PPP/3R2K1 w - -", 300, whim=0.1).action)) == "d2d8"


def test_the_sense_finds_a_mated_king_though_another_would_tell_more():
    pawns = ["ppp5/8", "1pp5/p7", "p1p5/1p6", "pp6/2p5"]
    fens = [f"7k/{each}/8/8/8/8/K5RR w - -" for each in pawns] + ["6k1/ppp5/8/8/8/8/8/K5RR w - -"]
    _, opponent, _, planner = assemble(quick_settings(information_value=0.2), chess.Board(fens[0]), chess.WHITE, 0)
    sense = planner.choose_sense(candidates_of(fens, [1, 1, 1, 1, 0.001]), opponent.foresee(NEVER), Budget(60)).action
    assert int(WINDOWS[sense]) & (chess.BB_G8 | chess.BB_H8)


def test_a_mate_that_needs_them_to_move_is_none():
    # In chess Black must play Ka8, and Rc8 mates. Here it passes.
    after_waiting = pack_boards([chess.Board("1k6/8/1K6/8/8/8/8/2R5 b - -")])
    assert make_evaluator(quick_settings()).search(after_waiting, np.array([3]), NEVER)[0] > -FORCED_WIN


def test_bishop_and_knight_beat_a_lone_barreleye():
    players = (Barreleye(quick_settings(rollouts_per_turn=20)) for _ in chess.COLORS)
    assert play(*players, "8/8/8/4k3/8/8/8/1NB1K3 w - -")[:2] == (chess.WHITE, WinReason.KING_CAPTURE)


def test_an_ending_is_solved_over_several_turns_if_they_are_short():
    endings, ticks = Endings(), iter([1.0, 0.0])
    [start] = pack_boards([chess.Board("8/8/8/3k4/8/8/8/Q3K3 w - -")])
    mated, far, hanging = "Q3k3/8/4K3/8/8/8/8/8 b - -", "8/8/8/3k4/8/8/8/Q3K3 b - -", "8/8/8/8/8/8/1k6/Q3K3 b - -"
    boards = pack_boards(map(chess.Board, (mated, far, hanging)))
    assert endings.solve(start, Deadline(lambda: next(ticks)))
    assert endings.plies_to_win(boards).tolist() == [2, 0, 0]
    assert endings.solve(start, NEVER)
    assert (endings.plies_to_win(boards) > 10).tolist() == [False, True, False]
    assert not endings.solve(pack_boards([chess.Board()])[0], NEVER)
