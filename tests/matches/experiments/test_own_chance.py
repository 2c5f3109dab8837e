import itertools
import os
import random

import numpy as np
import pytest

from matches.experiments import learn
from tree_builder.games import Game

RARE = 1e-9


def bandit(draw):
    """The best arm is worth 0.6."""
    return Game(lambda referee: float(draw() < referee.choose("start", [0.4, 0.6])), (0, 1))


def rarely(draw):
    return lambda: float(draw() < RARE)


@pytest.mark.parametrize(
    "draw",
    [
        random.random,
        itertools.cycle([0.0, 1.0]).__next__,
        iter(np.random.default_rng(0).random(5000) ** 50).__next__,
        rarely(random.random),
        rarely(np.random.random),
        rarely(random.Random(1).random),
        rarely(np.random.default_rng(1).random),
        rarely(lambda: random.Random().random()),
        rarely(lambda: np.random.default_rng().random()),
        rarely(lambda: int.from_bytes(os.urandom(8), "big")),
    ],
)
def test_rules_that_draw_for_themselves_get_no_exact_figure(draw):
    result = learn(bandit(draw), episodes=5)
    assert (result.optimal_value, result.policy_value, result.curves[-1].value_gap) == (None, None, None)


@pytest.mark.parametrize(
    "rules",
    [
        lambda referee, coin: referee.choose(coin(), [0, 1]),
        lambda referee, coin: referee.chance({0: 1, 1: 1 + coin()}),
        lambda referee, coin: referee.choose("any", [0, 1], seat=coin()),
        lambda referee, coin: coin() and referee.choose("any", [0, 1]),
    ],
    ids=["observation", "weights", "seat", "length"],
)
def test_own_chance_is_noticed_whatever_it_decides(rules):
    coin = itertools.cycle([0, 1]).__next__
    assert learn(Game(lambda referee: rules(referee, coin), (0, 1)), episodes=5).optimal_value is None


def test_a_generator_that_the_rules_seed_anew_is_no_chance():
    assert learn(bandit(lambda: np.random.default_rng(1).random()), episodes=5).optimal_value == 1


@pytest.mark.parametrize("source", [random, np.random, random.Random(1), np.random.default_rng(1)])
def test_the_seed_decides_what_the_rules_draw(source):
    game = Game(lambda referee: source.random(), (0, 1))
    first, second, again = (learn(game, episodes=3, seed=seed).mean_payoff for seed in (0, 1, 0))
    assert first == again != second


def test_a_noisy_game_is_learned_and_leaves_the_generator_as_it_was():
    state = random.getstate()
    result = learn(bandit(random.random), episodes=2000, constant=1.0)
    assert result.policy == {("start",): 0.6} and result.mean_payoff == pytest.approx(0.6, abs=0.04)
    assert random.getstate() == state


def test_seeding_keeps_two_generators_apart():
    one, other = random.Random(1), random.Random(2)
    assert learn(Game(lambda referee: one.random() == other.random(), (0, 1)), episodes=5).mean_payoff == 0


def test_an_opponent_that_draws_is_refused_however_rarely_it_shows():
    with pytest.raises(ValueError, match="return weights instead of drawing"):
        learn("kuhn_poker", opponent=lambda history, actions: actions[random.random() < RARE], episodes=1)
