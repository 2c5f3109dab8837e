import chess
import numpy as np
import pytest

from matches.experiments.benchmarks.belief_speed import plain_expansion, unseen_boards
from opponent_models.single import Single
from opponent_models.uniform import Uniform
from tests.support import SeededRandom, candidates_of, play
from tree_builder.belief.belief import Belief
from tree_builder.belief.expansion import Limits, expand
from tree_builder.belief.observations import after_sense, to_move_result
from tree_builder.belief.tuning import BeliefTuning
from tree_builder.deadline import NEVER, Deadline
from tree_builder.rules.bitboards import NO_SQUARE
from tree_builder.rules.convert import pack_boards, pack_square, unpack_board
from tree_builder.rules.last_moves import without_last_moves
from tree_builder.rules.move_lists import list_choices
from tree_builder.rules.moves import play_each
from tree_builder.rules.senses import NOTHING_SEEN, to_sighting

ROOMY = Limits(boards=400_000, modelled=100)


def uniform():
    return Single("uniform", Uniform())


def new_belief(color, limits=ROOMY, fen=chess.STARTING_FEN):
    return Belief(chess.Board(fen), color, 1, limits, np.random.default_rng(0))


def weights_by_board(candidates):
    return dict(zip(map(np.void.tobytes, without_last_moves(candidates.boards)), candidates.weights, strict=True))


def holds(belief, board):
    return pack_boards([board])[0].tobytes() in weights_by_board(belief.candidates)


def window(board, square):
    return [(seen, board.piece_at(seen)) for seen in chess.SquareSet(chess.BB_KING_ATTACKS[square] | 1 << square)]


def follow(history, color, belief):
    """Yields the true board and the sense result after each sense."""
    for turn in history.turns(color):
        opening = turn == history.first_turn()
        belief.opponent_moved(NO_SQUARE if opening else pack_square(history.capture_square(turn.previous)), uniform())
        belief.sensed(to_sighting(history.sense_result(turn), not color))
        yield history.truth_board_before_move(turn), history.sense_result(turn)
        belief.moved(to_move_result(*history.move_result(turn)))


def test_expansion_gives_the_same_boards_as_python_chess():
    parents = unseen_boards(60)
    children, complete = expand(parents, NO_SQUARE, NOTHING_SEEN, uniform(), ROOMY, NEVER)
    expected = pack_boards(plain_expansion([unpack_board(board) for board in parents.boards]))
    assert complete
    assert sorted(map(np.void.tobytes, without_last_moves(children.boards))) == sorted(map(np.void.tobytes, expected))


@pytest.mark.parametrize("square", [chess.F1, chess.F2, chess.G2, chess.D4, chess.C3])
def test_expanding_with_a_sighting_is_expanding_and_then_filtering(square):
    parents = unseen_boards(200)
    everything = expand(parents, NO_SQUARE, NOTHING_SEEN, uniform(), Limits(10**5, 200), NEVER).candidates
    for truth in everything.boards[:: len(everything.boards) // 40]:
        sighting = to_sighting(window(unpack_board(truth), square), chess.WHITE)
        filtered = expand(parents, NO_SQUARE, sighting, uniform(), Limits(10**5, 200), NEVER).candidates
        assert weights_by_board(filtered) == pytest.approx(weights_by_board(after_sense(everything, 1, sighting)))


def test_equal_boards_are_merged_and_their_weights_added():
    kings = candidates_of(["7k/8/8/8/8/8/8/K7 w - -", "7k/8/8/8/8/8/8/2K5 w - -"], [3, 1])
    children = expand(kings, NO_SQUARE, NOTHING_SEEN, uniform(), ROOMY, NEVER).candidates
    on_b1 = pack_boards([chess.Board("7k/8/8/8/8/8/8/1K6 b - -")])[0].tobytes()
    assert len(children.boards) == 4 + 6 - 2
    assert weights_by_board(children)[on_b1] == pytest.approx(0.75 / 4 + 0.25 / 6)


def test_the_pool_grows_for_boards_with_very_many_moves():
    kings = [f"{file or ''}k{7 - file or ''}" for file in range(8)]
    parents = candidates_of([f"{rank}/8/8/1Q4Q1/3Q4/Q4Q2/2Q4Q/4K3 w - -" for rank in kings])
    choices = list_choices(parents.boards)
    boards = np.repeat(parents.boards, np.diff(choices.offsets))
    play_each(boards, choices.moves)
    children, complete = expand(parents, NO_SQUARE, NOTHING_SEEN, uniform(), ROOMY, NEVER)
    assert complete
    assert set(weights_by_board(children)) == {
        board.tobytes() for board in without_last_moves(boards) if board["colors"][0]
    }


def test_the_size_cap_drops_the_least_likely_boards():
    parents = unseen_boards(300)
    parents = parents._replace(weights=0.9 ** np.arange(300.0)[::-1])
    everything = weights_by_board(expand(parents, NO_SQUARE, NOTHING_SEEN, uniform(), ROOMY, NEVER).candidates)
    capped, complete = expand(parents, NO_SQUARE, NOTHING_SEEN, uniform(), Limits(200, 100), NEVER)
    assert not complete
    assert len(capped.boards) == 200
    kept = sum(everything[board] for board in weights_by_board(capped))
    assert kept > 0.95 * sum(sorted(everything.values())[-200:])


def test_a_passed_deadline_keeps_the_children_of_the_likeliest_boards():
    parents = unseen_boards(300)._replace(weights=np.arange(1.0, 301))
    children, complete = expand(parents, NO_SQUARE, NOTHING_SEEN, uniform(), ROOMY, Deadline(lambda: 0))
    likeliest = without_last_moves(parents.boards[[-1]])
    likeliest["turn"] = chess.BLACK
    assert not complete
    assert likeliest[0].tobytes() in weights_by_board(children)
    assert len(children.boards) < 1000


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("color", chess.COLORS)
def test_a_complete_belief_holds_the_true_board(seed, color):
    _, _, history = play(SeededRandom(seed), SeededRandom(seed + 100), full_turn_limit=5)
    belief = new_belief(color)
    for truth, _ in follow(history, color, belief):
        assert belief.complete
        assert (without_last_moves(belief.candidates.boards) == pack_boards([truth])).sum() == 1
        assert belief.candidates.weights.sum() == pytest.approx(1)


def test_it_starts_from_the_given_board_and_follows_en_passant():
    board = chess.Board("4k3/8/8/8/1p6/8/P7/4K3 w - -")
    belief = new_belief(chess.WHITE, fen=board.fen())
    belief.opponent_moved(NO_SQUARE, uniform())
    assert holds(belief, board)
    belief.moved(to_move_result(board.push_uci("a2a4"), board.peek(), None))
    board.push_uci("b4a3")
    belief.opponent_moved(chess.A4, uniform())
    assert without_last_moves(belief.candidates.boards) == pack_boards([board])


def test_boards_dropped_before_the_sense_come_back_if_they_fit_it():
    for move in chess.Board().legal_moves:
        board, belief = chess.Board(), new_belief(chess.BLACK, Limits(3, 100))
        board.push(move)
        belief.opponent_moved(NO_SQUARE, uniform())
        belief.sensed(to_sighting(window(board, move.to_square), chess.WHITE))
        assert holds(belief, board)
        assert belief.complete
        assert not belief.rebuilds


def test_a_dropped_true_board_is_found_again_from_later_senses():
    board, belief = chess.Board(), new_belief(chess.BLACK, Limits(5, 100))
    for move, sense in [("g1f3", chess.B7), ("f3h4", chess.B7), ("h4f5", chess.F5)]:
        board.push_uci(move)
        belief.opponent_moved(NO_SQUARE, uniform())
        belief.sensed(to_sighting(window(board, sense), chess.WHITE))
        assert holds(belief, board) or sense == chess.B7
        belief.moved(to_move_result(None, None, None))
        board.push(chess.Move.null())
    assert belief.rebuilds == 1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("memory", [6, 0], ids=["retracing", "repairing"])
def test_a_starved_belief_stays_consistent_with_what_is_known(seed, memory):
    _, _, history = play(SeededRandom(seed), SeededRandom(seed + 50), full_turn_limit=50)
    color = seed % 2 == 0
    belief = new_belief(color, Limits(3, 3, BeliefTuning(retrace_turns=memory)))
    for truth, seen in follow(history, color, belief):
        ours = truth.occupied_co[color]
        for board in map(unpack_board, belief.candidates.boards):
            assert board.turn == color
            assert board.piece_map(mask=board.occupied_co[color]) == truth.piece_map(mask=ours)
            assert board.castling_rights & ours == truth.castling_rights & ours
            assert all(board.piece_at(square) == piece for square, piece in seen)
            assert board.occupied.bit_count() == truth.occupied.bit_count()
            assert board.kings.bit_count() == 2
            assert not board.pawns & chess.BB_BACKRANKS
    assert belief.rebuilds
