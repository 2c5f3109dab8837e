import logging
import math
import subprocess
import sys
import textwrap
from pathlib import Path

import chess
import pytest
from reconchess import WinReason, load_player
from reconchess.scripts.rc_playback import playback
from reconchess.utilities import move_actions

import bot.planning.planner
from bot import Barreleye
from bot.decision import Decision, Option
from bot.learners.shared.learner import SharedLearner
from matches.games.replay.reading import read_game
from tests.support import SeededRandom, play, quick_settings
from tree_builder.belief.belief import Belief
from tree_builder.rules.convert import pack_move, unpack_move
from tree_builder.turns.builder import TurnTree

PROJECT = Path(__file__).parents[2]


def actions_of(history, color):
    return [(history.sense(turn), history.requested_move(turn)) for turn in history.turns(color)]


class Script(SeededRandom):
    def __init__(self, moves):
        super().__init__()
        self.moves = iter(moves.split())

    def choose_move(self, move_actions, seconds_left):
        move = chess.Move.from_uci(next(self.moves, "0000"))
        return move if move in move_actions else None


def test_its_chance_of_winning_is_the_value_of_its_move_and_none_after_a_fallback(monkeypatch):
    player, decisions = Barreleye(quick_settings(fallback=True)), []
    choose = bot.planning.planner.Planner.choose_move

    def noting(*arguments):
        decisions.append(choose(*arguments))
        return decisions[-1]

    monkeypatch.setattr(bot.planning.planner.Planner, "choose_move", noting)
    play(player, Script(""), full_turn_limit=2)
    assert player.winning_chance == decisions[-1].options[0].value
    monkeypatch.setattr(bot.planning.planner.Planner, "choose_move", lambda *_: 1 / 0)
    play(player, Script(""), full_turn_limit=1)
    assert player.winning_chance is None


def test_reconchess_finds_the_player_through_bot_py():
    assert load_player(str(PROJECT / "bot.py")) == ("Barreleye", Barreleye)


@pytest.mark.parametrize("horizon", [1, 2])
@pytest.mark.parametrize("color", chess.COLORS)
def test_it_beats_a_random_mover(color, horizon):
    players = {color: Barreleye(quick_settings(horizon=horizon)), not color: SeededRandom(horizon)}
    assert play(players[chess.WHITE], players[chess.BLACK])[:2] == (color, WinReason.KING_CAPTURE)


@pytest.mark.parametrize(
    "changes", [{"learner": "even"}, {"rollouts_per_turn": None, "seconds_per_turn": 0.05}], ids=str
)
def test_it_wins_in_other_ways_of_spending_rollouts(changes):
    player = Barreleye(quick_settings(rollout_depths=[3, 6], **changes))
    assert play(player, Script(""))[:2] == (chess.WHITE, WinReason.KING_CAPTURE)


def test_openings_differ_from_game_to_game_and_the_noise_then_fades(monkeypatch):
    def opening(seed):
        history = play(Barreleye(quick_settings(seed=seed)), Script(""), full_turn_limit=3)[2]
        return tuple(move for _, move in actions_of(history, chess.WHITE))

    noises, build = [], TurnTree.__init__
    monkeypatch.setattr(
        TurnTree,
        "__init__",
        lambda *given: noises.append(given[2].move_noise) or build(*given),
    )
    assert len(set(map(opening, range(6)))) >= 3
    assert noises[-3] > noises[-2] > noises[-1] > 0


def test_it_looks_for_a_check_and_answers_it():
    fen = "r1bqkbnr/pppppppp/2n5/8/4N3/8/PPPPPPPP/R1BQKBNR w KQkq -"
    _, _, history = play(Script("e4f6"), Barreleye(quick_settings(rollouts_per_turn=300)), fen, full_turn_limit=1)
    assert history.taken_move(history.last_turn()).to_square == chess.F6


def test_a_seed_and_a_work_budget_repeat_the_game_whatever_the_clock():
    def game(seed, seconds):
        player = Barreleye(quick_settings(seed=seed))
        return actions_of(play(player, SeededRandom(3), seconds_per_player=seconds, full_turn_limit=8)[2], chess.WHITE)

    assert game(5, None) == game(5, 60)
    assert game(5, None) != game(6, None)


def test_every_action_is_the_root_action_of_the_learned_policy(monkeypatch):
    learned, learn = [], SharedLearner.learn

    def spy(self, root, budget):
        outcome = learn(self, root, budget)
        turn, action = self._shared, self.leader.values.policy[root]
        learned.append(turn.request(action) if len(turn.members(root)) else turn.tree.actions[action]["label"])
        return outcome

    player = Barreleye(quick_settings())
    monkeypatch.setattr(SharedLearner, "learn", spy)
    played = actions_of(play(player, SeededRandom(), full_turn_limit=6)[2], chess.WHITE)
    assert played == list(zip(learned[::2], map(unpack_move, learned[1::2]), strict=True))


def test_the_move_is_chosen_in_the_subtree_of_what_was_seen(monkeypatch):
    player = Barreleye(quick_settings())
    monkeypatch.setattr(TurnTree, "add_move_state", lambda *_: pytest.fail("the subtree was not kept"))
    history = play(SeededRandom(), player, full_turn_limit=1)[2]
    assert history.has_move(history.last_turn(chess.BLACK))


@pytest.mark.parametrize("seconds_left", [math.inf, 0.001, 0.0, -3.0])
def test_any_clock_gives_plain_permitted_actions(seconds_left):
    player, board = Barreleye(quick_settings(rollouts_per_turn=None, seconds_per_turn=0.02)), chess.Board()
    player.handle_game_start(chess.BLACK, board.copy(), "opponent")
    board.push_uci("e2e4")
    permitted = move_actions(board)
    player.handle_opponent_move_result(False, None)
    sense = player.choose_sense(list(chess.SQUARES), permitted, seconds_left)
    assert type(sense) is int
    seen = chess.SquareSet(chess.BB_KING_ATTACKS[sense] | 1 << sense)
    player.handle_sense_result([[square, board.piece_at(square)] for square in seen])
    assert player.choose_move(permitted, seconds_left) in permitted
    assert permitted == move_actions(board)


@pytest.mark.parametrize(
    ("owner", "method"),
    [
        (Belief, "opponent_moved"),
        (Belief, "sensed"),
        (Belief, "moved"),
        (bot.planning.planner.Planner, "choose_sense"),
        (bot.planning.planner.Planner, "choose_move"),
    ],
)
def test_an_error_costs_a_turn_and_not_the_game(owner, method, monkeypatch, caplog):
    forgiving, strict = Barreleye(quick_settings(fallback=True, max_boards=1000)), Barreleye(quick_settings())
    calls, original = [], getattr(owner, method)

    def faulty(*arguments):
        calls.append(method)
        if len(calls) == 3:
            raise MemoryError("planted")
        return original(*arguments)

    monkeypatch.setattr(owner, method, faulty)
    assert play(forgiving, Script("e7e6 a7a6"))[0] == chess.WHITE
    assert [record.exc_info[0] for record in caplog.records] == [MemoryError]
    calls.clear()
    with pytest.raises(MemoryError):
        play(strict, SeededRandom())


class FailingModel:
    def probabilities(self, boards, choices):
        raise ZeroDivisionError


def test_a_failing_opponent_model_is_replaced_by_uniform_moves(caplog):
    player = Barreleye(quick_settings(fallback=True, opponent_model=f"{__name__}:FailingModel"))
    assert play(player, Script(""))[0] == chess.WHITE
    assert {record.name for record in caplog.records} == {"bot.forgiving"}


def test_the_log_has_a_line_a_turn(caplog):
    with caplog.at_level(logging.INFO, "bot"):
        play(Barreleye(quick_settings()), Script(""), full_turn_limit=2)
    assert len(caplog.messages) == 3
    assert "white against 'Script', turn 2: sense" in caplog.messages[1]
    assert caplog.messages[2].endswith("drawn by turn_limit")


@pytest.mark.parametrize(("horizon", "rollouts", "games"), [(1, 10, 4), (3, 500, 1)])
def test_no_kernel_is_compiled_or_loaded_on_the_clock(horizon, rollouts, games):
    script = f"""
        from bot import Barreleye
        from tests.support import SeededRandom, play, quick_settings
        from tree_builder.compile_cache import KernelCache

        player = Barreleye(quick_settings(horizon={horizon}, max_boards=20, rollouts_per_turn={rollouts}))
        KernelCache.load_overload = lambda self, *_: exit(self._name)
        for seed in range({games}):
            play(SeededRandom(seed), player, full_turn_limit=30)
    """
    result = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)], cwd=PROJECT, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("color", chess.COLORS)
def test_rc_playback_leads_it_through_a_game_of_others(color, tmp_path):
    history = play(SeededRandom(1), SeededRandom(2), full_turn_limit=5)[2]
    playback(history, Barreleye(quick_settings(record_dir=tmp_path)), color)
    game = read_game(tmp_path)
    assert len(game.record.turns) == (5 if color else 4)
    for turn, ply in zip(game.record.turns, game.plies[not color :: 2], strict=True):
        assert turn.observed.sense == (None if ply.sense is None else chess.square_name(ply.sense))
        assert turn.move.options
        assert turn.move.belief.complete


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("P3k2p/8/8/8/8/8/8/p3K2P w - -", "a pawn stands on the first or last rank"),
        ("8/8/8/8/8/8/8/4K3 w - -", "Black has no king"),
        ("4k3/8/8/8/8/8/8/3KK3 w - -", "more than two kings"),
        ("4k3/8/8/8/QQQQQQQQ/QQQQQQQQ/8/4K3 w - -", "White has more than 16 pieces"),
        ("4k3/8/8/4P3/8/8/8/4K3 w - d6", "en passant"),
    ],
)
def test_an_impossible_start_is_refused_with_its_cause(fen, cause):
    with pytest.raises(ValueError, match=f"starting board is impossible: .*{cause}"):
        Barreleye(quick_settings(fallback=True)).handle_game_start(chess.WHITE, chess.Board(fen), "opponent")


def test_a_game_may_start_with_a_king_to_be_taken():
    winner, _, history = play(Barreleye(quick_settings()), SeededRandom(), "4k3/8/8/8/8/8/8/K3R3 w - -")
    assert (winner, history.num_turns()) == (chess.WHITE, 1)


def test_the_planner_is_told_of_a_move_from_the_book(monkeypatch):
    advice = [chess.E7, pack_move(chess.Move.from_uci("a2a3"))]
    player, skipped = Barreleye(quick_settings()), []
    booked = (Decision([Option(action, 0.5, 0, 1, 10)], "book", 0) for action in advice)
    monkeypatch.setattr("bot.chooser.advise", lambda *_: next(booked, None))
    monkeypatch.setattr(bot.planning.planner.Planner, "skip_move", lambda _: skipped.append(True))
    history = play(player, Script(""), full_turn_limit=2)[2]
    assert actions_of(history, chess.WHITE)[0] == (chess.E7, chess.Move.from_uci("a2a3"))
    assert skipped == [True]
