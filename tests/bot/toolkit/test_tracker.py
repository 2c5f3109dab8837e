import re
import subprocess
import sys
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import chess
import pytest
from reconchess import Player, WinReason, load_player

from bot import Barreleye
from bot.toolkit import Tracker
from tests.support import SeededRandom, play, quick_settings

PROJECT = Path(__file__).parents[3]
BOT, NOTEBOOK, _ = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/toolkit.md").read_text(), re.S)


def started(color=chess.BLACK, fen=chess.STARTING_FEN, **changes):
    tracker = Tracker(quick_settings(**changes))
    tracker.handle_game_start(color, chess.Board(fen), "rival")
    return tracker


def seen(board, centre):
    return [(square, board.piece_at(square)) for square in chess.SquareSet(chess.BB_KING_ATTACKS[centre] | 1 << centre)]


class Obedient(Tracker, Player):
    def choose_sense(self, sense_actions, move_actions, seconds_left):
        assert self.ranked_senses() == self.ranked_senses()
        return self.ranked_senses()[0].action

    def choose_move(self, move_actions, seconds_left):
        assert self.ranked_moves() == self.ranked_moves()
        return self.ranked_moves()[0].action


def test_the_manuals_bot_is_short_and_wins(tmp_path, monkeypatch):
    (tmp_path / "curious.py").write_text(BOT)
    monkeypatch.syspath_prepend(tmp_path)
    _, curious = load_player(str(tmp_path / "curious.py"))
    assert len(BOT.splitlines()) < 40
    assert play(SeededRandom(1), curious(quick_settings()))[:2] == (chess.BLACK, WinReason.KING_CAPTURE)


def test_the_manuals_notebook_draws_the_likeliest_board_and_its_doubts():
    names = {}
    exec(NOTEBOOK, names)
    picture = ElementTree.fromstring(names["tracker"]._repr_svg_())
    assert len(picture.findall("{*}use")) == 32
    tints = [float(each.get("opacity")) for each in picture.findall("{*}rect") if each.get("fill") == "#f2683a"]
    assert len(tints) > 16
    assert min(tints) < 0.1 < 0.7 < max(tints)
    assert Tracker()._repr_svg_() is None


@pytest.mark.parametrize("color", chess.COLORS)
def test_its_first_choices_are_barreleyes(color):
    def actions(kind):
        players = [kind(quick_settings(opponent_model="uniform")), SeededRandom(2)]
        history = play(*players[:: 1 if color else -1], full_turn_limit=4)[2]
        return [(history.sense(turn), history.requested_move(turn)) for turn in history.turns(color)]

    assert actions(Obedient) == actions(Barreleye)


def test_boards_and_chances_agree_and_follow_a_sense():
    tracker, truth = started(), chess.Board()
    assert tracker.boards(5) == [(chess.Board(), 1.0)]
    truth.push_uci("e2e4")
    tracker.handle_opponent_move_result(False, None)
    boards = tracker.boards(100)
    weights = [weight for _, weight in boards]
    assert (len(boards), sum(weights), weights) == (21, pytest.approx(1), sorted(weights, reverse=True))
    assert tracker.boards(3) == boards[:3]
    for square, chances in tracker.chances().items():
        pieces = {board.piece_at(square) for board, _ in boards} - {None}
        plain = {piece: sum(weight for board, weight in boards if board.piece_at(square) == piece) for piece in pieces}
        assert chances == pytest.approx(plain)
    tracker.handle_sense_result(seen(truth, chess.E3))
    assert [(board.board_fen(), weight) for board, weight in tracker.boards(5)] == [(truth.board_fen(), 1.0)]


def test_boards_that_our_move_makes_equal_count_once():
    tracker = started(fen="k4r1r/6P1/8/8/8/8/8/1K6 w - -")
    tracker.handle_opponent_move_result(True, chess.H8)
    assert len(tracker.boards(9)) == 4
    move = chess.Move.from_uci("f8h8")
    tracker.handle_move_result(move, move, True, chess.H8)
    assert [weight for _, weight in tracker.boards(9)] == [pytest.approx(1)]


def test_a_move_comes_with_its_reply_and_its_chance_to_go_unseen():
    best, *others = started(chess.WHITE, "4k3/8/4p3/3q4/4P3/8/8/4K3 w - -").ranked_moves()
    assert (best.action.uci(), best.unseen, best.replies[0][0].uci()) == ("e4d5", 0, "e6d5")
    assert all(each.lower <= each.value <= min(each.upper, best.value) for each in others)
    assert any(each.unseen > 0 for each in others)
    assert started(chess.WHITE, "4k3/8/8/8/8/8/8/K3R3 w - -").ranked_moves()[0].replies == []


def test_a_call_out_of_turn_is_named_and_changes_nothing():
    with pytest.raises(RuntimeError, match="call handle_game_start"):
        Tracker().boards(1)
    tracker = started()
    with pytest.raises(RuntimeError, match="call handle_opponent_move_result"):
        tracker.ranked_moves()
    tracker.handle_opponent_move_result(False, None)
    with pytest.raises(RuntimeError, match="call handle_move_result"):
        tracker.handle_opponent_move_result(False, None)
    tracker.handle_sense_result([])
    with pytest.raises(RuntimeError, match="one sense"):
        tracker.handle_sense_result(seen(chess.Board(), chess.E3))
    with pytest.raises(RuntimeError, match="before handle_sense_result"):
        tracker.ranked_senses()
    with pytest.raises(ValueError, match="limit"):
        tracker.boards(0)
    with pytest.raises(ValueError, match="seconds"):
        tracker.ranked_moves(seconds=-1)
    assert len(tracker.boards(100)) == 21


def test_no_kernel_is_compiled_or_loaded_on_the_clock_whoever_the_opponent_is():
    script = """
        from tests.bot.toolkit.test_tracker import Obedient, SeededRandom, play, quick_settings
        from tree_builder.compile_cache import KernelCache

        tables = {"deep": {"horizon": 2, "opponent_model": "softmax"}, "paper": {"learner": "ucb-t"}}
        player = Obedient(quick_settings(rollouts_per_turn=10, max_boards=20, opponents=tables))
        KernelCache.load_overload = lambda self, *_: exit(self._name)
        for name in ("Deep", "Paper", "Other"):
            play(type(name, (SeededRandom,), {})(), player, full_turn_limit=5)
            player._repr_svg_()
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    result = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("color", chess.COLORS)
def test_a_tracker_from_a_recorded_game_is_the_one_that_played_it(tmp_path, color):
    class Noting(Tracker, SeededRandom):
        def __init__(self):
            Tracker.__init__(self, quick_settings())
            SeededRandom.__init__(self)
            self.held = []

        def choose_sense(self, *arguments):
            self.held.append(self.boards(5))
            return super().choose_sense(*arguments)

    players = [Noting(), SeededRandom(1)]
    history = play(*players[:: 1 if color else -1], full_turn_limit=3)[2]
    history.save(path := tmp_path / "game.json")
    (resaved := tmp_path / "resaved.json").write_text(path.read_text(), encoding="utf-8-sig")
    for turn, game in enumerate((history, path, str(resaved)), start=1):
        assert Tracker.from_game(game, color, turn, quick_settings()).boards(5) == players[0].held[turn - 1]
    with pytest.raises(ValueError, match="from 1 to 3"):
        Tracker.from_game(history, color, 4, quick_settings())
    path.write_text("{")
    with pytest.raises(ValueError, match="a file that holds one"):
        Tracker.from_game(path, color, 1)


@pytest.mark.parametrize("changes", [{}, {"fallback": True, "horizon": 2}, {"learner": "ucb-t"}], ids=str)
def test_a_copy_tries_a_line_and_leaves_the_original_alone(changes):
    tracker, board = started(whim=0.0, **changes), chess.Board()
    tracker.handle_opponent_move_result(False, None)
    senses, boards = tracker.ranked_senses(), tracker.boards(30)
    line = tracker.copy()
    assert (line.ranked_senses(), line.boards(30)) == (senses, boards)
    board.push_san("e4")
    line.handle_sense_result(seen(board, senses[0].action))
    move = line.ranked_moves()[0].action
    line.handle_move_result(None, None, False, None)
    line.handle_opponent_move_result(False, None)
    assert line.boards(30) != tracker.boards(30) == boards
    tracker.handle_sense_result(seen(board, senses[0].action))
    assert move in [each.action for each in tracker.ranked_moves()]
