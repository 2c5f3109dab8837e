import chess
import numpy as np
import pytest
from reconchess.utilities import revise_move

from matches.experiments.benchmarks.belief_speed import unseen_boards
from tests.support import candidates_of
from tree_builder.deadline import NEVER, Deadline
from tree_builder.evaluation.evaluator import Evaluator
from tree_builder.evaluation.tuning import SEARCH_TUNING
from tree_builder.evaluation.weights import load_network
from tree_builder.mdp.policies import Policies
from tree_builder.mdp.tree import NO_NODE
from tree_builder.rules.convert import unpack_board, unpack_move
from tree_builder.rules.keys import checked
from tree_builder.rules.senses import INNER_SQUARES, WINDOWS
from tree_builder.turns.builder import Preferences, TurnTree
from tree_builder.turns.rollouts import Rollouts
from tree_builder.turns.sampling import Caution, draw, sample_boards, wary_of_checks

EVALUATOR = Evaluator(load_network(), 600.0)


def new_turn(per_bit=0.0):
    return TurnTree(EVALUATOR, Preferences(per_bit, move_noise=0.0), np.random.default_rng(0))


def actions(turn, state):
    first, count = turn.tree.states[state][["first_action", "action_count"]].item()
    return range(first, first + count)


def children(turn, action):
    child = int(turn.tree.actions[action]["first_child"])
    while child != NO_NODE:
        yield child
        child = int(turn.tree.states[child]["next_sibling"])


def moves_of(turn, state):
    return {str(unpack_move(turn.request(action))): action for action in actions(turn, state)}


def cell_values(turn):
    cells = turn.table.cells[: turn.table.used[0]["cells"]]
    return cells["value"][cells["source"]]


def test_the_tree_is_worth_the_best_of_all_senses_and_requests():
    boards = unseen_boards(40).boards
    boards["turn"] = chess.BLACK
    weights = np.random.default_rng(1).dirichlet(np.ones(len(boards)))
    turn = new_turn()
    root = turn.add_sense_state(boards, weights)
    weighted = cell_values(turn).reshape(len(boards), -1) * weights[:, np.newaxis]

    def plain_value(sense):
        seen = [str(unpack_board(board).piece_map(mask=int(WINDOWS[sense]))) for board in boards]
        return sum(weighted[np.array(seen) == outcome].sum(axis=0).max() for outcome in set(seen))

    best = Policies(turn, root).best(cell_values(turn).astype(np.float32))
    assert best.value == pytest.approx(max(map(plain_value, range(64))), abs=1e-6)
    assert 1 < len(actions(turn, root)) < len(INNER_SQUARES)
    for sense in actions(turn, root):
        assert turn.tree.states["probability"][list(children(turn, sense))].sum() == pytest.approx(1)


def test_requests_that_come_to_the_same_move_are_one_action():
    fens = ["7k/8/8/8/p7/8/8/R6K w - -", "7k/8/p7/8/8/8/8/R6K w - -"]
    turn = new_turn()
    state = turn.add_move_state(*candidates_of(fens)[:2])
    requests = moves_of(turn, state)
    assert {"a1a4", "a1a5", "a1a6"} <= set(requests)
    assert not {"a1a7", "a1a8"} & set(requests)
    outcomes = {
        tuple(revise_move(chess.Board(fen), chess.Move.from_uci(request)) for fen in fens)
        for request in set(requests) - {"None"}
    }
    assert len(outcomes) == len(requests) - 1


def test_a_sense_is_charged_for_the_bits_it_does_not_tell():
    fens = [f"{rank}/8/8/8/8/8/8/K7 w - -" for rank in ("k7", "1k6", "2k5", "7k")]
    turn = new_turn(per_bit=0.01)
    root = turn.add_sense_state(*candidates_of(fens)[:2])
    senses = turn.tree.actions[list(actions(turn, root))]
    assert senses["label"].tolist() == [chess.B7]
    fens.append("6k1/8/8/8/8/8/8/K7 w - -")
    root = turn.add_sense_state(*candidates_of(fens)[:2])
    rewards = dict(turn.tree.actions[list(actions(turn, root))][["label", "reward"]].tolist())
    assert rewards[chess.B7] == 0
    assert rewards[chess.G7] == pytest.approx(0.01 * (0.4 - 0.6 * np.log2(3)))


def test_a_new_root_reuses_the_rows_of_known_boards():
    boards, weights, _ = candidates_of([f"{rank}/8/8/8/8/8/8/K7 w - -" for rank in ("k7", "1k6", "2k5")])
    turn = new_turn()
    turn.add_sense_state(boards[:2], weights[:2])
    state = turn.add_move_state(boards[1:], weights[1:])
    assert turn.members(state)["row"].tolist() == [1, 2]
    assert turn.table.used[0]["rows"] == 3


def test_a_rollout_expects_the_best_reply_and_gives_way_to_the_deadline():
    turn = new_turn()
    state = turn.add_move_state(*candidates_of(["3qk3/8/8/8/8/8/8/R6K w - -"])[:2])
    cell = np.array([turn.tree.actions[moves_of(turn, state)["a1e1"]]["label"]])
    assert Rollouts(turn, EVALUATOR, [5])(cell, NEVER)[0] < 0.4
    assert not len(Rollouts(turn, EVALUATOR, [5])(cell, Deadline(lambda: 0)))


def test_a_draw_keeps_the_likely_boards_and_is_unbiased():
    weights, random = 0.7 ** np.arange(30.0), np.random.default_rng(0)
    totals = np.zeros(30)
    for _ in range(2000):
        places, drawn = draw(weights, 8, random)
        assert len(set(places.tolist())) == 8
        assert {0, 1, 2, 3} <= set(places.tolist())
        totals[places] += drawn
    assert totals / 2000 == pytest.approx(weights, abs=0.01)


def test_an_unlikely_check_is_drawn_more_often_and_keeps_its_weight():
    fens = [f"{row}/8/8/8/8/8/8/K7 w - -" for row in ("4k3", "3k4", "2k5", "5k2", "r3k3")]
    samples = [
        sample_boards(
            candidates_of(fens, [25, 25, 25, 24, 1]), 4, Caution(1.0, oversampling=8), np.random.default_rng(seed)
        )
        for seed in range(300)
    ]
    on_checks = np.array([weights @ checked(boards) for boards, weights in samples])
    assert np.mean(on_checks > 0) > 0.2
    assert on_checks.mean() == pytest.approx(0.01, abs=0.005)


def test_each_square_from_which_a_check_may_come_gets_its_part_of_the_share():
    fens = ["4k3/8/8/8/8/8/8/K7 w - -", "r3k3/8/8/8/8/8/8/K7 w - -", "4k3/8/8/8/8/1n6/8/K7 w - -"]
    belief = candidates_of(fens, [8000, 3000, 1])
    _, weights = sample_boards(belief, 3, wary_of_checks(belief, 1.0, 0.2, 1.0), np.random.default_rng(0))
    assert weights == pytest.approx(np.array([8, 3, 1]) / 12)


def values_by_move(fen):
    turn = new_turn()
    state = turn.add_move_state(*candidates_of([fen])[:2])
    cells = turn.table.cells
    return {move: cells["value"][turn.tree.actions[action]["label"]] for move, action in moves_of(turn, state).items()}


def test_a_board_full_of_queens_takes_a_bounded_number_of_nodes():
    before = int(EVALUATOR.search_memory["nodes"][0])
    values = values_by_move("rn2k1nr/qqqqqqq1/8/8/8/8/QQQQQQQ1/RN2K1NR w - -")
    assert len(values) < EVALUATOR.search_memory["nodes"][0] - before < SEARCH_TUNING.quiescence_nodes + 4 * len(values)
