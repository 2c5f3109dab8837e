"""Trees of several turns, against a slow solver that lists every board and tries every action after every history."""

import collections
import functools

import chess
import numpy as np
import pytest
from reconchess.utilities import capture_square_of_move, revise_move

from bot.budget import Budget
from bot.chooser import Chooser
from bot.parts import assemble, make_evaluator
from bot.planning.learning import expansions, named_learner
from opponent_models.catalogue import load_opponent
from tests.support import candidates_of, first_move, quick_settings
from tree_builder.deadline import NEVER, Deadline
from tree_builder.evaluation.weights import Valuation, load_valuation, save_valuation
from tree_builder.mdp.census import census
from tree_builder.mdp.later import LaterTurns
from tree_builder.mdp.policies import Policies
from tree_builder.mdp.tree import action_count, children
from tree_builder.rules.convert import pack_boards, unpack_board, unpack_move
from tree_builder.rules.move_lists import list_choices
from tree_builder.rules.senses import INNER_SQUARES, WINDOWS
from tree_builder.turns.builder import Preferences, TurnTree
from tree_builder.turns.expansion import Expander
from tree_builder.turns.rollouts import Rollouts
from tree_builder.turns.rows import useful_requests
from tree_builder.turns.tuning import TreeTuning

EVALUATOR = make_evaluator(quick_settings())
UNIFORM = load_opponent("uniform", EVALUATOR, 55.0).foresee(NEVER)
EVERY_BOARD = TreeTuning(expansion_parents=48, expansion_boards=400)
# The king must defend the rook. On c3 it stands where any step of Black's king uncovers a check.
AMBUSH = "8/8/p7/1p6/8/1P2k2r/PK1R3P/8 w - -"
# In plain chess a quiet move is as good as a check here, but it leaves several checks to be looked for at once.
QUEENS = "8/3q2p1/8/4kp2/2Q5/K7/4P2P/8 w - -"
# A king and a knight that may be on either of two squares, against a king.
KNIGHT_NEAR = ("7k/8/8/8/3n4/8/8/K7 w - -", "7k/8/8/1n6/8/8/8/K7 w - -")
# Three turns are listed in a moment only if both sides have few moves.
BARE_KINGS = ("8/8/8/8/8/k7/8/K7 w - -", "8/8/8/8/8/8/8/K1k5 w - -")
ENDINGS = {1: KNIGHT_NEAR, 2: KNIGHT_NEAR, 3: BARE_KINGS}


def new_turn(findings=None):
    return TurnTree(EVALUATOR, Preferences(per_bit=0, move_noise=0), np.random.default_rng(0), findings)


@functools.cache
def cells(fen):
    """By request. They come from the tree's own table, since a leaf's value is not what is tested."""
    turn, boards = new_turn(), pack_boards([chess.Board(fen)])
    turn.rows_of(boards)
    return dict(zip(map(unpack_move, useful_requests(boards[0])), turn.table.cells["value"].tolist(), strict=False))


def made(fen, request):
    """The move taken, where it captured, and the next board; or None for the board if it took the king."""
    board = chess.Board(fen)
    taken = (request and revise_move(board, request)) or None
    square = capture_square_of_move(board, taken)
    board.push(taken or chess.Move.null())
    return taken, square, board.epd() if board.king(board.turn) is not None else None


@functools.cache
def sequels(fen, request):
    """What we learn, the board of our next turn, and its chance."""
    taken, captured, after = made(fen, request)
    replies = (
        [made(after, unpack_move(move)) for move in list_choices(pack_boards([chess.Board(after)])).moves]
        if after
        else []
    )
    return [((taken, captured, lost), board, 1 / len(replies)) for _, lost, board in replies if board]


@functools.cache
def seen(fen, sense):
    return frozenset(chess.Board(fen).piece_map(mask=int(WINDOWS[sense])).items())


def outcomes(belief, sense):
    groups = collections.defaultdict(dict)
    for fen, weight in belief.items():
        groups[seen(fen, sense)][fen] = weight
    return frozenset(frozenset(group.items()) for group in groups.values())


class SlowSolver:
    """A belief maps boards to the chance of reaching them. A move is worth its cells, less the cost of blindness."""

    def __init__(self, paid_back):
        self.paid_back = paid_back  # to every move, by turn

    def move(self, belief, request, turn):
        value = sum(weight * cells(fen)[request] for fen, weight in belief.items())
        if turn == len(self.paid_back):
            return value
        later = collections.defaultdict(collections.Counter)
        for fen, weight in belief.items():
            for news, board, chance in sequels(fen, request):
                later[news][board] += weight * chance
        for boards in later.values():
            value += max(self.senses(boards, turn + 1).values())
            value -= sum(weight * max(cells(fen).values()) for fen, weight in boards.items())
        return value + self.paid_back[turn] * sum(belief.values())

    @functools.cache  # noqa: B019
    def moves(self, belief, turn):
        return {request: self.move(dict(belief), request, turn) for request in cells(min(belief)[0])}

    def senses(self, belief, turn):
        return {
            sense: sum(max(self.moves(group, turn).values()) for group in outcomes(belief, sense))
            for sense in INNER_SQUARES.tolist()
        }


def expanded_everywhere(fens, horizon):
    turn = new_turn()
    root, later = (
        turn.add_sense_state(*candidates_of(fens)[:2]),
        LaterTurns(turn, Expander(turn, UNIFORM, EVERY_BOARD).grow, horizon, 0.03, 10**7),
    )
    action = 0
    while action < action_count(turn.tree):
        if len(turn.members(turn.tree.actions[action]["state"])) and later.is_open(action):
            later.expand(action, NEVER)
        action += 1
    values = turn.table.cells["value"].astype(np.float32)
    return turn, root, later, Policies(turn, root, lambda: later.values.of_state).best(values)


def paid_back(turn, later):
    """By turn: the known reward of an expanded move, once what full sight would get below it is added again."""
    return [float(turn.tree.actions["reward"][each["action"][0]] + each["full_sight"][0]) for each in later._expansions]


@pytest.mark.parametrize("horizon", [1, 2, 3])
def test_the_best_policy_and_its_value_are_those_of_a_slow_solver(horizon):
    turn, root, later, best = expanded_everywhere(ENDINGS[horizon], horizon)
    solver, belief = SlowSolver(paid_back(turn, later)), dict.fromkeys(ENDINGS[horizon], 0.5)
    senses, sense = solver.senses(belief, 0), best.values.policy[root]
    assert best.value == pytest.approx(max(senses.values()), abs=1e-5)
    assert senses[turn.tree.actions[sense]["label"]] == pytest.approx(best.value, abs=1e-5)
    for state in children(turn.tree, sense).tolist():
        members = turn.members(state)
        boards = [unpack_board(board).epd() for board in turn.boards[members["row"]]]
        moves = solver.moves(frozenset(zip(boards, members["probability"].tolist(), strict=True)), 0)
        first, count = turn.tree.states[state][["first_action", "action_count"]].item()
        for action in range(first, first + count):
            assert best.values.of_action[action] == pytest.approx(moves[unpack_move(turn.request(action))], abs=1e-5)


def test_the_policies_of_a_tree_are_counted_with_the_share_that_a_rollout_informs():
    turn = new_turn()
    root = turn.add_sense_state(*candidates_of(KNIGHT_NEAR)[:2])
    # One sense tells the two boards apart, and on each the king has three steps and the pass.
    assert census(turn, root) == (pytest.approx(np.log10(16)), None)
    turn.table.cells["step"][0] = 1
    assert census(turn, root).informed == pytest.approx(1 / 4)


def test_a_first_expansion_neither_favours_nor_punishes_its_move():
    turn = new_turn()
    root, later = (
        turn.add_move_state(*candidates_of([AMBUSH])[:2]),
        LaterTurns(turn, Expander(turn, UNIFORM).grow, 2, 0.03, 10**6),
    )
    policies, values = Policies(turn, root, lambda: later.values.of_state), turn.table.cells["value"].astype(np.float32)
    moves = turn.tree.states[root]["action_count"]
    before = policies.best(values).values.of_action[:moves].copy()
    assert not later.expand(int(before.argmax()), Deadline(lambda: 0.0))
    assert later.expand(int(before.argmax()), NEVER) and len(children(turn.tree, int(before.argmax())))
    assert policies.best(values).values.of_action[:moves] == pytest.approx(before, abs=1e-6)


def checks_after(fen, move):
    board = chess.Board(fen)
    board.push(move)
    return sum(map(board.gives_check, board.legal_moves))


def test_two_turns_see_the_checks_that_one_turn_walks_into(tmp_path):
    # The residual knows such ambushes too, so this network has only its chess.
    save_valuation(Valuation(load_valuation().chess), network := tmp_path / "chess.npz")
    one, two = (
        unpack_move(first_move(QUEENS, 2000, whim=0.0, model_trust=0.0, horizon=each, network=network).action)
        for each in (1, 2)
    )
    assert checks_after(QUEENS, one) >= 3
    assert checks_after(QUEENS, two) <= 1


@pytest.mark.parametrize("horizon", [2, 3])
@pytest.mark.parametrize("name", ["shared", "even", "ucb-t", "lucb-t"])
def test_every_learner_reaches_the_best_policy(name, horizon):
    tuning = {"expansion_cost": 15, "expansion_spread": 0.3, "expansion_boards": 400, "episodes_per_rollout": 1}
    settings = quick_settings(learner=name, horizon=horizon, model_trust=0.0, tolerance=1e-4, tuning=tuning)
    turn, fens = new_turn(), ENDINGS[horizon]
    root = turn.add_move_state(*candidates_of(fens)[:2])
    # A search would replace the cells that the slow solver reads.
    rollouts, later = Rollouts(turn, EVALUATOR, settings.rollout_depths), expansions(settings, turn, UNIFORM)
    learner = named_learner(settings, turn, rollouts, np.random.default_rng(0), later=later)
    learner._roll_out = lambda searched, *_: turn.table.cells["value"][searched]
    learner.learn(root, Budget(8000))
    moves = SlowSolver([0.0] * (horizon - 1)).moves(frozenset(dict.fromkeys(fens, 0.5).items()), 0)
    chosen = learner.options(1)[0].action
    assert moves[unpack_move(turn.request(chosen))] == max(moves.values()) > sorted(moves.values())[-2]
    assert len(children(turn.tree, chosen))


def test_the_next_turn_starts_from_what_was_found_below_the_move_played():
    turn, root, _, best = expanded_everywhere(KNIGHT_NEAR, 2)
    move = best.values.policy[children(turn.tree, best.values.policy[root])[0]]
    sense = turn.tree.states[children(turn.tree, move)[0]]["first_action"]
    rows = np.concatenate([turn.members(state)["row"] for state in children(turn.tree, sense)])
    fresh, heir, nodes = new_turn(), new_turn(turn.below(move)), int(EVALUATOR.search_memory["nodes"][0])
    heir.rows_of(turn.boards[rows])
    assert EVALUATOR.search_memory["nodes"][0] == nodes
    fresh.rows_of(turn.boards[rows])
    assert EVALUATOR.search_memory["nodes"][0] > nodes
    assert np.array_equal(heir.table.cells, fresh.table.cells)


@pytest.mark.parametrize("learner", ["shared", "ucb-t"])
def test_a_planner_hands_its_subtree_to_the_next_turn_only_past_a_horizon_of_one(learner):
    def boards_handed_on(horizon):
        chooser = Chooser(
            quick_settings(horizon=horizon, learner=learner), chess.Board(KNIGHT_NEAR[0]), chess.WHITE, 0, {}
        )
        chooser.driver.opponent_moved(None)
        chooser.driver.sensed([])
        chooser.move(Budget(1500))
        return len(chooser.parts.planner._known_scores)

    assert boards_handed_on(2) > boards_handed_on(1) == 0


def test_a_tree_stops_growing_at_its_limit(monkeypatch):
    monkeypatch.setattr("bot.planning.learning.MOST_LATER_ACTIONS", 1)
    _, opponent, belief, planner = assemble(quick_settings(horizon=3), chess.Board(), chess.WHITE, 0)
    planner.skip_sense(belief.candidates, opponent.foresee(NEVER))
    planner.choose_move(belief.candidates, Budget(1500))
    tree = planner._turn.tree
    assert (tree.actions["first_child"][: tree.states[0]["action_count"]] >= 0).sum() == 1
