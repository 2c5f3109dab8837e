import chess
import numpy as np
import pytest

from tests.support import SeededRandom, play
from tree_builder.deadline import NEVER, Deadline
from tree_builder.evaluation import network as net
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.exchange import wins_at_least
from tree_builder.evaluation.odds import Calibration
from tree_builder.evaluation.ordering import next_move, start_moves
from tree_builder.evaluation.quiescence import quiesce
from tree_builder.evaluation.search import alpha_beta, search_boards
from tree_builder.evaluation.searcher import FORCED_WIN, UNBOUNDED, WIN, evaluate, new_searcher, set_root
from tree_builder.evaluation.values import to_values
from tree_builder.evaluation.weights import SHIPPED_WEIGHTS, WeightsError, load_network, load_valuation, save_valuation
from tree_builder.rules.convert import pack_boards, pack_move, unpack_move
from tree_builder.rules.move_lists import list_choices

NETWORK = load_network()


def search(fen, depth, nodes=10**7):
    search_memory = new_searcher(NETWORK)
    (score,) = search_boards(search_memory, pack_boards([chess.Board(fen)]), np.array([depth]), nodes)
    return score, str(unpack_move(search_memory[0]["best_move"]))


def random_boards(seed):
    _, _, history = play(SeededRandom(seed), SeededRandom(seed + 9), full_turn_limit=60)
    return [history.truth_board_before_move(turn) for turn in history.turns()]


def plain_score(board, weights=NETWORK[0]):
    """The network's slow, obvious counterpart."""
    halves = []
    for viewer in (board.turn, not board.turn):
        seen = board if viewer else board.mirror()
        seen = seen.transform(chess.flip_horizontal) if chess.square_file(seen.king(chess.WHITE)) > 3 else seen
        active = [384 * (not piece.color) + 64 * (piece.piece_type - 1) + at for at, piece in seen.piece_map().items()]
        sums = weights["hidden_bias"] + weights["hidden_weights"][active].sum(axis=0)
        halves.append(np.clip(sums / net.HIDDEN_UNIT, 0, 1) ** 2)
    phase = (len(board.piece_map()) - 1) // 4
    output = np.sum(halves * weights["output_weights"][phase]) + weights["output_bias"][phase] / net.HIDDEN_UNIT
    return output / net.OUTPUT_UNIT * net.CENTIPAWNS_PER_OUTPUT


@pytest.mark.parametrize("seed", range(3))
def test_incremental_scores_match_the_plain_network(seed):
    boards = random_boards(seed)
    packed, sums = pack_boards(boards), np.zeros((len(boards), 2, net.HIDDEN), np.int16)
    for viewer in (0, 1):
        net.refresh(NETWORK[0], packed[0], viewer, sums[0, viewer])
    for ply in range(1, len(boards)):
        earlier = max(ply - 1 - ply % 3, 0)
        net.update(NETWORK[0], packed[earlier], packed[ply], sums[earlier], sums[ply])
        assert net.network_score(NETWORK[0], packed[ply], sums[ply]) == pytest.approx(plain_score(boards[ply]), abs=1.1)


def test_the_shipped_network_is_small_and_counts_material():
    assert SHIPPED_WEIGHTS.stat().st_size < 5_000_000
    level, _ = search(chess.STARTING_FEN, 0)
    knight_up, _ = search(chess.STARTING_FEN.replace("rnb", "r1b"), 0)
    queen_up, _ = search(chess.STARTING_FEN.replace("bqk", "b1k"), 0)
    assert abs(level) < 100 < 200 < knight_up < queen_up


@pytest.mark.parametrize(
    ("fen", "depth", "score", "move"),
    [
        ("4k3/8/8/8/8/8/4R3/K7 w - -", 3, WIN, "e2e8"),
        ("4k3/3P4/8/8/8/8/8/K6r w - -", 3, WIN, "d7e8q"),
        ("8/8/8/8/8/8/4R3/K7 w - -", 3, UNBOUNDED, "None"),
        ("8/8/8/8/8/8/4R3/K7 b - -", 3, -UNBOUNDED, "None"),
        ("6k1/5ppp/8/8/8/8/8/K3R3 w - -", 2, WIN - 2, "e1e8"),
        ("4R1k1/5ppp/8/8/8/8/8/K7 b - -", 0, 1 - WIN, "None"),
        ("r5k1/5ppp/8/8/8/8/4R3/1K2R3 w - -", 5, WIN - 4, "e2e8"),
    ],
)
def test_king_captures_are_scored_by_their_distance(fen, depth, score, move):
    assert search(fen, depth) == (score, move)


def test_stalemate_is_no_escape():
    assert search("7k/5Q2/6K1/8/8/8/8/8 b - -", 4)[0] < -300


def test_quiescence_sees_a_hanging_queen_and_search_sees_a_fork():
    assert search("rnb1kbnr/pppp1ppp/8/4p1q1/4P3/5N2/PPPP1PPP/RNBQKB1R w KQkq -", 0)[0] > 400
    assert search("q3k3/5ppp/8/3N4/8/8/5PPP/6K1 w - -", 4)[1] == "d5c7"


def test_any_position_of_a_random_game_can_be_searched():
    boards = pack_boards(random_boards(5))
    scores = search_boards(new_searcher(NETWORK), boards, np.full(len(boards), 4), 10**8)
    assert len(scores) == len(boards)
    assert (np.abs(scores) <= WIN).all()


def test_the_node_limit_leaves_unfinished_boards_out():
    search_memory, boards = new_searcher(NETWORK), pack_boards([chess.Board()] * 2)
    assert len(search_boards(search_memory, boards, np.array([1, 30]), 5000)) == 1
    assert search_memory[0]["nodes"] < 5500


def test_recursive_kernels_have_one_specialisation():
    search_memory = new_searcher(NETWORK)
    search_boards(search_memory, pack_boards([chess.Board()]), np.array([2]), 10**6)
    alpha_beta(search_memory[0], 0, 2, -UNBOUNDED, UNBOUNDED)
    quiesce(search_memory[0], 0, -UNBOUNDED, UNBOUNDED)
    assert len(alpha_beta.signatures) == len(quiesce.signatures) == 1


@pytest.mark.parametrize(
    ("fen", "move", "net_gain"),
    [
        ("4k3/8/8/3p4/8/8/8/3RK3 w - -", "d1d5", 100),
        ("4k3/8/4p3/3p4/8/8/8/3RK3 w - -", "d1d5", -400),
        ("3rk3/8/8/3p4/8/8/3R4/3RK3 w - -", "d2d5", 100),
        ("8/8/4k3/3p4/8/8/3R4/3RK3 w - -", "d2d5", 100),
        ("4k3/8/4p3/8/8/2N5/8/4K3 w - -", "c3d5", -330),
    ],
)
def test_static_exchange(fen, move, net_gain):
    board, packed = pack_boards([chess.Board(fen)])[0], pack_move(chess.Move.from_uci(move))
    assert wins_at_least(board, packed, net_gain)
    assert not wins_at_least(board, packed, net_gain + 1)


def test_values_rise_with_the_score_from_zero_to_one():
    scores = np.array([0, 100, 1000, net.SCORE_LIMIT, WIN - 8, WIN - 2, WIN, UNBOUNDED])
    values = to_values(scores, 500.0)
    assert (values[0], values[-1]) == (0.5, 1)
    assert (np.diff(values) > 0).all()
    assert to_values(-scores, 500.0) == pytest.approx(1 - values)


def test_a_network_of_version_1_scores_as_it_did(tmp_path):
    random = np.random.default_rng(0)
    shapes = {"hidden_weights": (768, 256), "hidden_bias": (256,), "output_weights": (8, 2, 256), "output_bias": (8,)}
    stored = {field: random.integers(-40, 41, shape).astype(net.NETWORK[field].base) for field, shape in shapes.items()}
    np.savez(tmp_path / "old.npz", version=1, **stored)
    search_memory = new_searcher(load_network(tmp_path / "old.npz"))
    for board in random_boards(0)[:20]:
        set_root(search_memory[0], pack_boards([board])[0])
        assert evaluate(search_memory[0], 0) == pytest.approx(plain_score(board, stored), abs=1.1)


def test_a_patient_search_stops_between_iterations():
    search_memory = new_searcher(NETWORK)
    search_memory["patience"] = 500
    assert len(search_boards(search_memory, pack_boards([chess.Board()]), np.array([30]), 10**6)) == 1
    assert 500 <= search_memory[0]["nodes"] < 5000


@pytest.mark.parametrize("seed", range(2))
def test_the_stages_offer_every_move_once_with_the_tables_first(seed):
    searcher, packed = new_searcher(NETWORK)[0], pack_boards(random_boards(seed))
    choices = list_choices(packed)
    for board, moves in zip(packed, np.split(choices.moves, choices.offsets[1:-1]), strict=True):
        set_root(searcher, board)
        start_moves(searcher["frames"][0], int(moves[-1]))
        offered = [next_move(searcher, 0, index) for index in range(len(moves))]
        assert (offered[0], offered[-1], sorted(offered)) == (moves[-1], 0, sorted(moves))


def test_weights_survive_a_round_trip_and_bad_files_are_named(tmp_path):
    path = tmp_path / "network.npz"
    valuation = load_valuation()._replace(residual=np.arange(net.HIDDEN) % 3, calibration=Calibration(-0.25, 1, 2))
    save_valuation(valuation, path)
    assert load_network(path) == valuation.network != valuation.chess
    assert load_valuation(path).calibration == (-0.25, 1, 2)
    np.savez(path, **{**np.load(path), "version": 3, "calibration": [-250, 1500]})
    assert load_valuation(path).calibration == (-0.25, 1.5, 0)
    for falling in (Calibration(0, -1), Calibration(0, 1, -0.1)):
        save_valuation(valuation._replace(calibration=falling), path)
        with pytest.raises(WeightsError, match="does not rise"):
            load_network(path)
    np.savez(path, version=5)
    with pytest.raises(WeightsError, match="format version 5"):
        load_network(path)
    path.write_text("not a network")
    with pytest.raises(WeightsError, match=r"network\.npz is damaged"):
        load_network(path)


def test_a_batch_of_searches_keeps_its_order_and_stops_at_the_deadline():
    mate, mated = "6k1/5ppp/8/8/8/8/8/R3K3 w - -", "R5k1/5ppp/8/8/8/8/8/4K3 b - -"
    boards, depths = pack_boards(map(chess.Board, [chess.STARTING_FEN, mate, mated] * 5)), np.full(15, 6)
    scores = Evaluator(load_network(), 500.0).search(boards, depths, NEVER)
    assert np.trunc(scores / FORCED_WIN).tolist() == [0, 1, -1] * 5
    assert not len(Evaluator(load_network(), 500.0).search(boards, depths, Deadline(lambda: 0.0)))
