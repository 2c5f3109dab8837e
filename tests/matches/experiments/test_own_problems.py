import contextlib
import dataclasses
import pickle
import random
from fractions import Fraction

import numpy as np
import pytest

from matches.experiments import learn
from matches.experiments.learners import KNOWN_LEARNERS
from matches.experiments.problem import pose
from tree_builder.games import Game
from tree_builder.games.catalogue import load_game


def signalling(referee):
    """Seat 1 speaks twice of a coin that it sees, and seat 0 guesses the coin from the second word."""
    coin = referee.chance({"heads": 1, "tails": 1})
    referee.choose(coin, ["heads", "tails"], seat=1)
    word = referee.choose("again", ["heads", "tails"], seat=1)
    if referee.choose(word, ["leave", "guess"]) == "leave":
        return 0.3
    return float(referee.choose("which", ["heads", "tails"]) == coin)


def liar(history, actions):
    if len(history) == 1:
        return "tails" if history == ("heads",) else "heads"
    return {history[1]: 9, history[0]: 1}


AGAINST_THE_LIAR = {("heads",): "guess", ("tails",): "guess", ("heads", "which"): "tails", ("tails", "which"): "heads"}


@pytest.mark.parametrize("learner", KNOWN_LEARNERS)
def test_every_learner_returns_the_best_response_to_an_own_opponent(learner):
    result = learn(Game(signalling, (0, 1)), learner, opponent=liar, episodes=3000, constant=1.0)
    assert result.optimal_value == pytest.approx(0.9) == result.policy_value
    assert result.policy == AGAINST_THE_LIAR
    assert [point.episodes for point in result.curves] == [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 3000]
    assert result.curves[0].value_gap > 0.1 and result.curves[-1].value_gap == pytest.approx(0)
    assert result.curves[-1].regret == pytest.approx(3000 * (0.9 - result.mean_payoff), abs=70)


@pytest.mark.parametrize("learner", ["ucb-t", "random"])
def test_a_sampled_game_has_a_policy_and_an_own_opponent_too(learner):
    result = learn(Game(signalling, (0, 1), enumerable=False), learner, opponent=liar, episodes=300, constant=1.0)
    assert pickle.loads(pickle.dumps(result)).policy == AGAINST_THE_LIAR
    assert result.curves[-1] == (300, None, None, result.mean_payoff)


def test_a_checkpoint_is_what_a_shorter_run_ends_on():
    long, short = (learn("kuhn_poker", "lucb-t", episodes=episodes, seed=2) for episodes in (700, 200))
    assert long.curves[: len(short.curves)] == [pytest.approx(point) for point in short.curves]
    stopped = learn("kuhn_poker", "lucb-t", epsilon=0.5, width="tuned")
    assert stopped.stopped and stopped.curves[-1].episodes == stopped.episodes > stopped.curves[-2].episodes


def test_the_returned_policy_is_worth_the_value_reported():
    result = learn("leduc_poker", seat=1, episodes=3000)
    leduc = load_game("leduc_poker")

    def against_uniform(referee):
        class Uniform:
            chance = referee.chance

            def choose(self, observation, actions, seat):
                if seat == 0:
                    return referee.chance(dict.fromkeys(actions, 1))
                seen.append(observation)
                return result.policy.get(tuple(seen), actions[0])

        seen = []
        return -leduc.rules(Uniform())

    exact = pose(dataclasses.replace(leduc, rules=against_uniform), 0, "uniform").optimal_value
    assert exact == pytest.approx(result.policy_value)


def test_a_view_of_rbt_offers_the_actions_of_its_node():
    graph, view = load_game("rbt").unfold()
    assert view(0) == (((".........", ()),), list(range(9)))
    assert view(graph.nodes["view_number"][1]).actions[0] == (0, 1, 3, 4)
    for node in np.random.default_rng(0).choice(graph.nodes[graph.nodes["player"] >= 0], 300):
        assert len(view(node["view_number"]).actions) == node["edge_count"]


@pytest.mark.parametrize(
    ("opponent", "message"),
    [
        (lambda history, actions: "bluff", r"returned 'bluff': it should be one of \['call', 'raise'\]"),
        (lambda history, actions: dict.fromkeys(actions, 0), "one positive"),
        (lambda history, actions: [0.5, 0.5], "a mapping"),
        (lambda history, actions: {actions[0]: random.random(), actions[1]: 1}, "two answers"),
        ("best", "no opponent named"),
    ],
)
def test_a_faulty_opponent_is_explained(opponent, message):
    with pytest.raises(ValueError, match=message):
        learn("kuhn_poker", opponent=opponent, episodes=1)


def forever(referee):
    while True:
        with contextlib.suppress(Exception):
            referee.choose(0, "ab")


def hidden_order(referee):
    return referee.choose("same", referee.chance({(0, 1): 1, (1, 0): 1}))


@pytest.mark.parametrize("enumerable", [True, False])
@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (forever, "limit of 10,000 draws and decisions"),
        (lambda referee: referee.choose(0, range(10**12)), "limit of 1,000,000 actions"),
        (lambda referee: None, "returned None as the payoff"),
        (lambda referee: "10", "returned '10' as the payoff"),
        (lambda referee: (1, 0, 0), r"returned \(1, 0, 0\) as the payoff"),
        (lambda referee: (1, float("nan")), r"returned \(1, nan\) as the payoff"),
        (lambda referee: referee.choose([0], "ab"), "must be hashable"),
        (lambda referee: referee.choose(0, {0, 1}), "must be a list"),
        (lambda referee: referee.choose(0, []), "no action"),
        (lambda referee: referee.choose(0, "ab", seat=2), "a seat is 0 or 1"),
        (lambda referee: referee.chance([0.5, 0.5]), "needs a mapping"),
        (lambda referee: referee.chance({0.5: "heads"}), "finite weights"),
        (hidden_order, "offers both"),
    ],
)
def test_faulty_rules_are_explained(rules, message, enumerable):
    with pytest.raises(ValueError, match=message):
        learn(Game(rules, (0, 1), enumerable), episodes=20)


@pytest.mark.parametrize("enumerable", [True, False])
@pytest.mark.parametrize("payoff", [lambda won: np.array([won, 0.5]), np.bool_, np.array, Fraction])
def test_a_payoff_may_be_of_any_type_of_number(payoff, enumerable):
    game = Game(lambda referee: payoff(referee.choose("start", [0, 1])), np.array([0, 1]), enumerable)
    assert learn(game, episodes=50).policy == {("start",): 1}


def solo(referee):
    return referee.choose("start", [0, 1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Game((0, 1), solo), "a function of a referee"),
        (lambda: Game(lambda: 0, (0, 1)), "a function of a referee"),
        (lambda: Game(solo, (1, 0)), "payoff_range"),
        (lambda: Game(solo, 1), "payoff_range"),
        (lambda: learn(solo, episodes=1), "a name or a Game"),
        (lambda: learn(Game(solo, (0, 1)), seat=1, episodes=1), "seat 1 never chooses"),
        (lambda: learn(Game(solo, (0, 1)), opponent=liar, episodes=1), "never be asked"),
        (lambda: learn("kuhn_poker", opponent=solo, episodes=1), "not a function of a history"),
    ],
)
def test_a_problem_that_is_put_together_wrongly_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()
