import contextlib
import random

import chess
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reconchess import LocalGame
from reconchess.utilities import move_actions

from bot.toolkit import Tracker, knowledge
from tests.bot.toolkit.test_tracker import seen, started

CHEAP = {"opponent_model": "uniform", "max_boards": 300, "rollouts_per_turn": 5}
# From these, a few random turns meet castling, en passant, promotion and the last piece.
STARTS = [
    chess.STARTING_FEN,
    "r3k2r/1P4P1/8/8/8/8/1p4p1/R3K2R w KQkq -",
    "4k3/p1p1p1p1/8/1P1P1P2/1p1p1p2/8/P1P1P1P1/4K3 w - -",
    "rn2k3/8/8/8/8/8/8/RN2K3 w Qq -",
    "8/8/3k4/8/2Q5/8/8/4K2R w K -",
]
JUNK = ["e4", -1, 64, 2**70, 1.5, float("nan"), [1], (1, 2, 3), {"a": 1}, np.zeros(2), chess.Move(99, 0), chess.Board]
JUNK += [chess.Move(8, 16, chess.KING), chess.Move(8, 16, drop=1), [(0, "K")], [(0, chess.Piece(9, True))], object()]
SENSE, MOVE, REPLY = "handle_sense_result", "handle_move_result", "handle_opponent_move_result"
uci = chess.Move.from_uci


def true_calls(start, color, chance, turns):
    """What the arbiter tells one side of a random game."""
    game = LocalGame(seconds_per_player=None)
    game.board = chess.Board(start)
    game.start()
    while not game.is_over() and game.board.fullmove_number <= turns:
        is_ours, lost = game.turn == color, game.opponent_move_results()
        sensed = game.sense(chance.choice([*game.sense_actions(), None]))
        requested, taken, capture = game.move(chance.choice([*game.move_actions(), None]))
        game.end_turn()
        if is_ours:
            yield REPLY, (lost is not None, lost)
            yield SENSE, (sensed,)
            yield MOVE, (requested, taken, capture is not None, capture)


def near_miss(name, ours, chance):
    """Arguments of the right types, which may or may not be possible."""
    if name == REPLY:
        return True, chance.choice([*chess.SquareSet(ours.occupied), chance.randrange(64)])
    if name == SENSE:
        board = ours.copy()
        for square in chance.sample(chess.SQUARES, chance.randrange(20)):
            if not ours.piece_at(square):
                board.set_piece_at(square, chess.Piece(chance.randint(1, 6), not ours.turn))
        return (seen(board, chance.randrange(64)),)
    any_move = chess.Move(chance.randrange(64), chance.randrange(64))
    requested = chance.choice([*move_actions(ours), any_move])
    capture = chance.choice([None, requested.to_square, requested.to_square ^ 8])
    return requested, chance.choice([requested, requested, None, any_move]), capture is not None, capture


def our_pieces(tracker, color):
    board = tracker.boards(1)[0][0]
    board = board.transform(lambda mask: mask & board.occupied_co[color])
    board.turn, board.ep_square = color, None
    return board


@contextlib.contextmanager
def following(boards):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(knowledge, "MOST_BOARDS_FOLLOWED", boards)
        yield


games = given(st.sampled_from(STARTS), st.booleans(), st.integers(0, 2**32), st.sampled_from([0, 2000]))
quick = settings(max_examples=25, deadline=None, derandomize=True)


@quick
@games
def test_a_true_game_is_accepted_and_junk_on_the_way_changes_nothing(start, color, seed, followed):
    chance, (tracker, undisturbed) = random.Random(seed), [started(color, start, **CHEAP) for _ in range(2)]
    with following(followed):
        for name, arguments in true_calls(start, color, chance, turns=8):
            place = chance.randrange(len(arguments))
            with pytest.raises(ValueError):
                getattr(tracker, name)(*arguments[:place], chance.choice(JUNK), *arguments[place + 1 :])
            for each in (tracker, undisturbed):
                getattr(each, name)(*arguments)
            assert tracker.chances() == undisturbed.chances()


@quick
@games
def test_whatever_is_accepted_leaves_sound_boards(start, color, seed, followed):
    chance, tracker = random.Random(seed), started(color, start, **CHEAP)
    with following(followed), contextlib.suppress(RuntimeError):  # which follows the king's capture
        for name, nothing in [(REPLY, (False, None)), (SENSE, ([],)), (MOVE, (None, None, False, None))] * 6:
            before, ours = tracker.chances(), our_pieces(tracker, color)
            for arguments in [*(near_miss(name, ours, chance) for _ in range(2)), nothing]:
                try:
                    getattr(tracker, name)(*arguments)
                    break
                except ValueError:
                    assert arguments is not nothing and tracker.chances() == before
            for board, _ in tracker.boards(20):
                assert [len(board.pieces(chess.KING, side)) for side in chess.COLORS] == [1, 1]
                assert not board.pawns & chess.BB_BACKRANKS
                assert not board.occupied_co[chess.WHITE] & board.occupied_co[chess.BLACK]


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        (MOVE, (uci("d1e1"), uci("d1e1"), False, None), "d1e1 cannot be requested"),
        (MOVE, (uci("e4e5"), uci("e4e5"), False, None), "e4e5 cannot be requested"),
        (MOVE, (uci("e2e4"), uci("d2d4"), False, None), "e2e4 end as d2d4"),
        (MOVE, (uci("g1f3"), uci("g1f3"), True, chess.F3), "a capture on f3"),
        (MOVE, (uci("g1f3"), uci("g1f3"), False, chess.F3), "None when captured_opponent_piece is False"),
        (SENSE, (seen(chess.Board(None), chess.E2),), "nothing on d1, where we have Q"),
        (SENSE, (seen(chess.Board(None), chess.E7),), "fits none of the boards"),
        (SENSE, (seen(chess.Board("8/8/8/3kk3/8/8/8/8"), chess.E5),), "one king"),
        (SENSE, (seen(chess.Board(), chess.E5)[1:],), "all its neighbours"),
        (REPLY, (True, chess.E2), "before the game's first move"),
        ("handle_game_start", ("white", chess.Board(), "rival"), "color"),
        ("handle_game_start", (chess.WHITE, chess.STARTING_FEN, "rival"), "chess.Board"),
        ("handle_game_start", (chess.WHITE, chess.Board(None), "rival"), "no king"),
        ("handle_game_start", (chess.WHITE, chess.Board(), 7), "opponent_name"),
        ("boards", ("3",), "limit"),
        ("ranked_senses", ("1",), "seconds"),
        ("ranked_moves", (float("nan"),), "seconds"),
    ],
)
def test_an_impossible_argument_is_named_and_the_turn_goes_on(name, arguments, message):
    tracker = started(chess.WHITE, **CHEAP)
    with pytest.raises(ValueError, match=message):
        getattr(tracker, name)(*arguments)
    tracker.handle_sense_result(seen(chess.Board(), chess.E7))
    assert tracker.boards(2) == [(chess.Board(), 1.0)]


@pytest.mark.parametrize(("square", "message"), [("e4", "no piece on"), ("e8", "our king"), ("e7", "can have")])
def test_an_impossible_capture_is_named(square, message):
    with pytest.raises(ValueError, match=message):
        started(**CHEAP).handle_opponent_move_result(True, chess.parse_square(square))


def test_no_turn_follows_the_capture_of_the_king():
    tracker = started(chess.WHITE, "4k3/8/8/8/8/8/8/K3R3 w - -", **CHEAP)
    tracker.handle_move_result(uci("e1e8"), uci("e1e8"), True, chess.E8)
    with pytest.raises(RuntimeError, match="took the king"):
        tracker.handle_opponent_move_result(False, None)


def test_settings_of_another_type_are_refused():
    with pytest.raises(ValueError, match="Settings"):
        Tracker({"seed": 1})
