import functools

import numpy as np
import pytest

from matches.experiments.paper.checks import random_tree
from tree_builder.games import Game
from tree_builder.games.best_response import optimal_value
from tree_builder.games.catalogue import load_game
from tree_builder.games.enumeration import NotEnumerableError
from tree_builder.games.equilibrium import equilibrium, exploitability
from tree_builder.games.exact import policy_value, solve
from tree_builder.games.graph import seat_environment
from tree_builder.mdp.tree import state_count


@functools.cache
def graph_of(name):
    return load_game(name).unfold(trusted=True).graph


def against_uniform(graph, seat):
    return seat_environment(graph, seat, graph.probabilities)


@pytest.mark.parametrize("prefix", ["", "openspiel:"])
@pytest.mark.parametrize(
    ("name", "seat", "known"),
    [("kuhn_poker", 0, 0.5), ("kuhn_poker", 1, 5 / 12), ("leduc_poker", 0, 2.0875), ("leduc_poker", 1, 383 / 144)],
)
def test_best_responses_to_uniform_play_have_the_known_values(prefix, name, seat, known):
    assert optimal_value(against_uniform(graph_of(prefix + name), seat)) == pytest.approx(known, abs=1e-12)


def test_openspiels_python_games_load():
    assert optimal_value(against_uniform(graph_of("openspiel:python_kuhn_poker"), 0)) == pytest.approx(0.5)


def test_a_simultaneous_game_is_refused_with_a_name_that_loads():
    with pytest.raises(ValueError, match="turn_based_simultaneous_game") as refusal:
        load_game("openspiel:matrix_rps")
    assert optimal_value(against_uniform(graph_of(str(refusal.value).split("'")[1]), 1)) == pytest.approx(0)


@pytest.mark.parametrize(("name", "states"), [("kuhn_poker", 6), ("kuhn_poker_5", 10), ("leduc_poker", 144)])
@pytest.mark.parametrize("seat", [0, 1])
def test_poker_has_the_known_number_of_decision_states(name, states, seat):
    assert state_count(solve(against_uniform(graph_of(name), seat)).tree) == 1 + states


@pytest.mark.parametrize("seed", range(10))
def test_the_pruned_search_agrees_with_the_backup_of_the_whole_tree(seed):
    graph = graph_of("leduc_poker") if seed < 4 else random_tree(seed, (2, 2), actions=3).unfold(trusted=True).graph
    weights = np.random.default_rng(seed).random(len(graph.children)) ** 3
    counts = graph.nodes["edge_count"][graph.nodes["edge_count"] > 0]
    probabilities = weights / np.repeat(np.add.reduceat(weights, np.cumsum(counts) - counts), counts)
    environment = seat_environment(graph, seed % 2, probabilities)
    tree, values = solve(environment)
    assert optimal_value(environment) == pytest.approx(values.of_state[0])
    assert policy_value(environment, tree, values.policy) == pytest.approx(values.of_state[0])


@pytest.mark.parametrize(("name", "value"), [("kuhn_poker", -1 / 18), ("leduc_poker", -0.0856)])
def test_the_equilibrium_holds_a_best_response_to_the_value_of_the_game(name, value):
    graph = graph_of(name)
    probabilities = equilibrium(graph)
    assert 0 <= exploitability(graph, probabilities) < 5e-4
    assert optimal_value(seat_environment(graph, 0, probabilities)) == pytest.approx(value, abs=5e-4)


def plain_rbt(random):
    """A random game by the rules as written. Returns each decision's action count and choice, and X's payoff."""
    windows = [{0, 1, 3, 4}, {1, 2, 4, 5}, {3, 4, 6, 7}, {4, 5, 7, 8}]
    lines = [set(map(int, line)) for line in ("012", "345", "678", "036", "147", "258", "048", "246")]
    marks, known, decisions = [set(), set()], [set(), set()], []

    def pick(options):
        decisions.append((len(options), int(random.integers(len(options)))))
        return options[decisions[-1][1]]

    for turn in range(9):
        seat, sign = turn % 2, (-1) ** turn
        window = pick([window for window in windows if window - marks[seat] - known[seat]]) if turn else set()
        known[seat] |= window & marks[1 - seat]
        free = sorted(set(range(9)) - marks[seat] - known[seat])
        winning = [square for square in free if any(line <= marks[seat] | {square} for line in lines)]
        square = pick([square for square in winning if square in window] or free)
        if square in marks[1 - seat] or square in winning:
            return decisions, -sign if square in marks[1 - seat] else sign
        marks[seat].add(square)
    return decisions, 0


def test_the_rbt_graph_follows_the_rules():
    graph, random, payoffs = graph_of("rbt"), np.random.default_rng(0), set()
    for _ in range(1500):
        decisions, payoff = plain_rbt(random)
        node = 0
        for count, choice in decisions:
            assert graph.nodes["edge_count"][node] == count
            node = graph.children[graph.nodes["first_edge"][node] + choice]
        assert graph.payoffs[:, node].tolist() == [payoff, -payoff]
        payoffs.add(payoff)
    assert payoffs == {-1, 0, 1}


def test_a_game_without_end_is_not_enumerated():
    def rules(referee):
        while referee.choose(None, [True, False]):
            pass
        return 0

    with pytest.raises(NotEnumerableError, match="too large"):
        Game(rules, (0, 1)).unfold()


def test_actions_may_not_depend_on_what_is_hidden():
    with pytest.raises(ValueError, match="offers both"):
        Game(lambda referee: referee.choose("nothing", range(referee.chance({1: 1, 2: 1}))), (0, 1)).unfold()


@pytest.mark.parametrize(
    ("name", "message"),
    [("go_fish", "no game named"), ("openspiel:nope", "no game named"), ("openspiel:matrix_rps", "not a turn-based")],
)
def test_a_game_that_cannot_be_played_is_refused_by_name(name, message):
    with pytest.raises(ValueError, match=message):
        load_game(name)
