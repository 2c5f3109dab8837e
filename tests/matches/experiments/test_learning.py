import json
import re
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from matches.cli import main
from matches.experiments import learn
from matches.experiments.baselines.enumerated import policy_table
from matches.experiments.baselines.optimism import OUTCOME, least_mean
from matches.experiments.learners import KNOWN_LEARNERS
from matches.experiments.measures import regret
from matches.experiments.paper.checks import accuracy, proven_stops
from matches.experiments.paper.jobs import start, tuned_constant
from matches.experiments.problem import pose
from tree_builder.games import Game


@pytest.mark.parametrize("learner", ["ucb-t", "lucb-t"])
@pytest.mark.parametrize("seat", [0, 1])
def test_kuhn_is_learned_to_within_five_percent(learner, seat):
    found = accuracy("kuhn_poker", "uniform", learner, seat, episodes=20_000, seeds=50)
    assert np.mean(found["gaps"]) <= 0.05 * found["optimal_value"]


def test_the_proven_width_stops_on_a_policy_within_epsilon():
    assert max(proven_stops(epsilon=0.2, seeds=25)["gaps"]) <= 0.2


@pytest.mark.parametrize("learner", KNOWN_LEARNERS)
def test_every_learner_finds_a_good_policy_on_kuhn(learner):
    results = [learn("kuhn_poker", learner, episodes=30_000, seed=seed) for seed in range(5)]
    assert np.median([result.policy_value for result in results]) > 0.4


@pytest.mark.parametrize("learner", [name for name, entry in KNOWN_LEARNERS.items() if entry.stops])
def test_learners_with_a_stopping_rule_stop(learner):
    result = learn("kuhn_poker", learner, epsilon=0.3, width="tuned", constant=1.0, episodes=10**6)
    assert result.stopped
    assert result.optimal_value - result.policy_value <= 0.3


@pytest.mark.parametrize("learner", ["lucb-t", "lucb-t-uniform", "mccfr", "lucb"])
def test_a_run_does_not_depend_on_where_it_pauses(learner):
    problem = pose("kuhn_poker", 1, "uniform")
    (whole, run_whole), (paused, run_paused) = start(problem, learner, 3), start(problem, learner, 3)
    run_whole(999)
    for until in range(3, 1000, 3):
        run_paused(until)
    assert np.array_equal(whole.visits, paused.visits)


def test_regret_from_true_gaps_agrees_with_the_payoffs():
    problem = pose("leduc_poker", 1, "uniform")
    player, run = start(problem, "random", 0)
    run(200_000)
    assert regret(problem, player) == pytest.approx(200_000 * problem.optimal_value - player.total_payoff, rel=0.02)


@pytest.mark.parametrize(("seat", "policies"), [(0, 27), (1, 64)])
def test_kuhn_has_the_known_number_of_policies(seat, policies):
    assert len(policy_table(pose("kuhn_poker", seat, "uniform").solved.tree)) == policies


@pytest.mark.parametrize("mean", [0.05, 0.5, 0.97, 1.0])
@pytest.mark.parametrize("radius", [0.001, 0.1, 2.0])
def test_the_least_mean_of_a_coin_lies_on_the_edge_of_the_ball(mean, radius):
    grid = np.linspace(1e-9, 1 - 1e-9, 100_001)
    divergence = mean * np.log(mean / grid) + (1 - mean) * np.log(max(1 - mean, 1e-300) / (1 - grid))
    found = least_mean(np.array([(mean, 1.0), (1 - mean, 0.0)], OUTCOME), radius)
    assert found == pytest.approx(grid[divergence <= radius].min(), abs=1e-3)


def test_tuning_takes_the_cheapest_constant_and_among_equals_the_default():
    assert tuned_constant("uct", lambda constant: abs(constant - 1)) == pytest.approx(0.9)
    assert tuned_constant("uct", lambda constant: 0) == KNOWN_LEARNERS["uct"].constant


@pytest.mark.parametrize("learner", ["ucb-t", "uct", "on-path-flipping", "bpi-ucrl"])
def test_a_game_that_cannot_be_enumerated_is_sampled(learner):
    def rules(referee):
        coin = referee.chance({0: 1, 1: 3})
        return float(referee.choose(coin, [0, 1]) == coin)

    result = learn(Game(rules, (0, 1), enumerable=False), learner, episodes=400)
    assert (result.episodes, result.optimal_value, result.policy_value) == (400, None, None)
    assert result.mean_payoff > 0.75


def test_payoffs_outside_the_stated_range_are_refused():
    with pytest.raises(ValueError, match="outside payoff_range"):
        learn(Game(lambda referee: referee.choose(None, [0, 2]), (0, 1)), episodes=10)


def test_the_examples_in_the_docs_print_what_they_say(capsys):
    page = (Path(__file__).parents[3] / "docs" / "learners.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", page, re.S)
    assert len(examples) == 3
    for example in examples:
        exec(example, {})
        assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*  # (.*)", example)


def test_the_command_prints_the_policy_that_the_library_gives():
    arguments = ["learn", "kuhn_poker", "--episodes", "2000", "--policy"]
    policy, tree = (
        learn("kuhn_poker", episodes=2000).policy,
        json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)["policy"],
    )
    assert {(node["observation"], node["action"]) for node in tree} == {
        (str(seen[0]), str(action)) for seen, action in policy.items() if len(seen) == 1
    }
    lines = CliRunner().invoke(main, arguments).stdout.split("policy (observation -> action)\n")[1].splitlines()
    assert len(lines) == len(policy)
