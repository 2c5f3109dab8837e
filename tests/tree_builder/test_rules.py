import random

import chess
import numpy as np
import pytest
from reconchess import LocalGame
from reconchess.utilities import add_pawn_queen_promotion, move_actions, revise_move

from tree_builder.rules.board import board_key, in_check, same_board
from tree_builder.rules.convert import pack_boards, pack_line, pack_move, pack_square, unpack_board, unpack_move
from tree_builder.rules.last_moves import CAPTURED, PASSED, QUIET, UNKNOWN, last_move_kind, without_last_moves
from tree_builder.rules.move_lists import list_choices, requested_moves
from tree_builder.rules.moves import capture_square, from_square, play, taken_move, to_square
from tree_builder.rules.senses import INNER_SQUARES, agree_with, sense_label, to_sighting


def game_from(fen):
    game = LocalGame()
    game.board = chess.Board(fen)
    game.turn = game.board.turn
    game.start()
    return game


def play_on_both(game, boards, request):
    """Plays a request on the arbiter and on our record, checks that they agree, and returns the result."""
    taken = taken_move(boards[0], pack_move(request))
    captured = capture_square(boards[0], taken)
    play(boards[0], taken)
    _, expected_move, expected_square = game.move(request)
    game.end_turn()
    assert (unpack_move(taken), captured) == (expected_move, pack_square(expected_square))
    assert without_last_moves(boards) == pack_boards([game.board])
    return expected_move, expected_square


def random_positions(seed):
    """Yields the game and our record before each move of a random game, then plays that move on both."""
    chance, game = random.Random(seed), game_from(chess.STARTING_FEN)
    boards = pack_boards([game.board])
    while not game.is_over():
        yield game, boards
        play_on_both(game, boards, chance.choice([*game.move_actions(), None]))


@pytest.mark.parametrize("seed", range(12))
def test_random_games_match_the_arbiter(seed):
    for game, boards in random_positions(seed):
        board, requests = game.board, game.move_actions()
        promoted = {add_pawn_queen_promotion(board, request) for request in requests}
        assert sorted(requested_moves(boards[0])) == sorted(map(pack_move, [None, *promoted]))

        taken = [pack_move(revise_move(board, add_pawn_queen_promotion(board, request))) for request in requests]
        assert [taken_move(boards[0], pack_move(request)) for request in requests] == taken
        assert sorted(list_choices(boards).moves) == sorted({0, *taken})
        assert in_check(boards[0], int(board.turn)) == board.is_check()
        assert pack_boards([unpack_board(boards[0])]) == without_last_moves(boards)


def test_senses_tell_boards_apart_exactly_as_the_arbiter_does():
    seen = [(game.board.copy(stack=False), boards.copy()) for game, boards in random_positions(1)][::4]
    packed = np.concatenate([boards for _, boards in seen])
    for sense in range(64):
        results = [game_from(board.fen()).sense(sense) for board, _ in seen]
        black = [[(square, piece) for square, piece in result if piece and not piece.color] for result in results]
        for result, pieces in list(zip(results, black, strict=True))[::5]:
            agreeing = agree_with(packed, 0, to_sighting(result, chess.BLACK))
            assert agreeing.tolist() == [other == pieces for other in black]
        if sense in INNER_SQUARES:
            labels = [sense_label(board, 0, sense) for board in packed]
            assert [labels.index(label) for label in labels] == [black.index(pieces) for pieces in black]


def test_keys_are_equal_exactly_when_boards_are():
    boards = np.concatenate([boards.copy() for seed in range(3) for _, boards in random_positions(seed)])
    positions = {board.tobytes() for board in without_last_moves(boards)}
    assert len({board_key(board) for board in boards}) == len(positions) < len({board.tobytes() for board in boards})
    assert same_board(boards[0], boards[:1].copy()[0])
    assert not same_board(boards[0], boards[1])


def test_a_board_remembers_each_sides_last_move():
    moves = [chess.Move.from_uci(move) for move in ("e2e4", "d7d5", "e4d5", "0000")]
    black, white = pack_line(chess.Board(), moves)["last_moves"].T.tolist()
    assert list(map(last_move_kind, white)) == [UNKNOWN, QUIET, QUIET, CAPTURED, CAPTURED]
    assert list(map(last_move_kind, black)) == [UNKNOWN, UNKNOWN, QUIET, QUIET, PASSED]
    assert (from_square(white[-1]), to_square(white[-1])) == (chess.E4, chess.D5)


CASES = {
    "slider captures the first blocker": ("4k3/8/p7/8/p7/8/8/R3K3 w - -", "a1a8", "a1a4", "a4"),
    "double push onto a piece moves one square": ("4k3/8/8/8/4n3/8/4P3/K7 w - -", "e2e4", "e2e3", None),
    "double push through a piece fails": ("4k3/8/8/8/8/4n3/4P3/K7 w - -", "e2e4", None, None),
    "push onto a piece fails": ("4k3/8/8/8/8/4n3/4P3/K7 w - -", "e2e3", None, None),
    "pawn capture onto nothing fails": ("4k3/8/8/8/8/8/4P3/K7 w - -", "e2d3", None, None),
    "castling out of check": ("k3r3/8/8/8/8/8/8/4K2R w K -", "e1g1", "e1g1", None),
    "castling through check": ("k4r2/8/8/8/8/8/8/4K2R w K -", "e1g1", "e1g1", None),
    "castling into check": ("r3k3/8/8/8/8/8/8/2R1K3 b q -", "e8c8", "e8c8", None),
    "castling past an enemy piece fails and keeps the right": ("4k3/8/8/8/8/8/8/Rn2K3 w Q -", "e1c1", None, None),
    "en passant": ("4k3/8/8/3pP3/8/8/8/4K3 w - d6", "e5d6", "e5d6", "d5"),
    "en passant when pinned": ("k3r3/8/8/3pP3/8/8/8/4K3 w - d6", "e5d6", "e5d6", "d5"),
    "en passant in check": ("4k2R/8/8/8/3Pp3/8/8/4K3 b - d3", "e4d3", "e4d3", "d4"),
    "push to the last rank makes a queen": ("4k3/P7/8/8/8/8/8/4K3 w - -", "a7a8", "a7a8q", None),
    "capture on the last rank makes a queen": ("1r2k3/P7/8/8/8/8/8/4K3 w - -", "a7b8", "a7b8q", "b8"),
    "under-promotion": ("1r2k3/P7/8/8/8/8/8/4K3 w - -", "a7b8n", "a7b8n", "b8"),
    "pass clears en passant": ("4k3/8/8/3pP3/8/8/8/4K3 w - d6", None, None, None),
    "failed move clears en passant": ("4k3/8/8/3pP3/8/8/8/4K3 w - d6", "e5f6", None, None),
    "stalemate plays on": ("7k/5Q2/6K1/8/8/8/8/8 b - -", "h8g8", "h8g8", None),
    "bare kings play on": ("8/8/8/3k4/3K4/8/8/8 w - -", "d4d5", "d4d5", "d5"),
}


@pytest.mark.parametrize("case", CASES)
def test_rules_that_differ_from_chess(case):
    fen, request, taken, captured = CASES[case]
    game = game_from(fen)
    assert not game.is_over()
    result = play_on_both(game, pack_boards([game.board]), request and chess.Move.from_uci(request))
    assert result == (taken and chess.Move.from_uci(taken), captured and chess.parse_square(captured))


def test_repetition_plays_on_and_passes_advance_the_draw_counter():
    game = game_from(chess.STARTING_FEN)
    boards = pack_boards([game.board])
    for _ in range(100):
        assert not game.is_over()
        assert len(requested_moves(boards[0])) == len(move_actions(game.board)) + 1
        play_on_both(game, boards, None)
    assert game.is_over()
