import csv
import json
import sys
from pathlib import Path
from unittest.mock import Mock
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from matches.cli import main


def run(line):
    return CliRunner().invoke(main, line.split())


def test_json_gives_exact_values_in_the_games_payoffs_and_repeats():
    line = "learn kuhn_poker --learner lucb-t --seat 1 --opponent uniform --episodes 20001 --seed 4 --json"
    found = json.loads(run(line).stdout)
    assert found["episodes"] == 20001
    assert found["optimal_value"] == pytest.approx(5 / 12, abs=1e-9) == found["policy_value"]
    assert json.loads(run(line).stdout) == found


def test_epsilon_runs_until_the_learner_stops():
    output = run("learn kuhn_poker --learner lucb-t --epsilon 0.8 --delta 0.1 --opponent equilibrium").stdout
    assert "(stopped)" in output
    assert "exploitability" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("poker", "kuhn_poker"),
        ("kuhn_poker --learner best", "lucb-t-uniform"),
        ("kuhn_poker --learner ucb-t --epsilon 0.1", "no stopping rule"),
        ("kuhn_poker --learner lucb-t --epsilon nan", "epsilon must be"),
        ("kuhn_poker --learner lucb-t --epsilon 1 --constant 1", "no constant"),
        ("kuhn_poker --learner uct --width proven", "no proven width"),
        ("leduc_poker --learner lucb", "every policy"),
    ],
)
def test_bad_arguments_are_explained(arguments, message):
    result = run(f"learn {arguments}")
    assert result.exit_code == 1
    assert message in result.stderr


@pytest.mark.parametrize(
    ("module", "line", "extra"),
    [
        ("pyspiel", "learn openspiel:kuhn_poker", "openspiel"),
        ("matplotlib", "reproduce --out unused", "plots"),
        ("matplotlib", "learn kuhn_poker --out unused.png", "plots"),
    ],
)
def test_a_missing_extra_is_named(monkeypatch, module, line, extra):
    monkeypatch.setitem(sys.modules, module, None)
    result = run(line)
    assert result.exit_code == 1
    assert f"pip install '.[{extra}]'" in result.stderr
    assert extra == "openspiel" or f"uv run --extra {extra}" in result.stderr


OWN = """\
from tree_builder.games import Game

def rules(referee):
    return float(referee.choose(None, "ab", seat=1) == referee.choose(None, "ab"))

game = Game(rules, (0, 1))
sampled = lambda: Game(rules, (0, 1), enumerable=False)
broken = Game(lambda referee: {}["missing"], (0, 1))
noisy = Game(lambda referee: print("drawing") or __import__("random").random(), (0, 1))
quits = Game(lambda referee: __import__("sys").exit(0), (0, 1))
mostly_b = lambda history, actions: {"a": 1, "b": 3}
"""


@pytest.fixture
def own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("pennies.py", "=$^$<b>.py"):
        Path(name).write_text(OWN, encoding="utf-8-sig", newline="\r\n")
    yield
    sys.modules.pop("pennies", None)


def test_an_own_game_runs_on_several_seeds_into_a_table_and_a_plot(own):
    line = "learn pennies:game --opponent =$^$<b>.py:mostly_b --episodes 300"
    found = json.loads(run(f"{line} --seed 4 --seeds 3 --json --out c.csv --out c.svg").stdout)
    assert (found["optimal_value"], [each["seed"] for each in found["runs"]]) == (0.75, [4, 5, 6])
    assert found["runs"][1:2] == json.loads(run(f"{line} --seed 5 --json").stdout)["runs"]
    with Path("c.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    points = [(each["seed"], point["regret"], point["value_gap"]) for each in found["runs"] for point in each["curves"]]
    assert [(int(row["seed"]), float(row["regret"]), float(row["value_gap"])) for row in rows] == points
    assert {row["opponent"] for row in rows} == {"'=$^$<b>.py:mostly_b"}
    assert ElementTree.parse("c.svg").getroot().tag.endswith("svg") and "value gap" in Path("c.svg").read_text()
    assert "±" in run(f"{line} --seeds 3").stdout


@pytest.mark.parametrize(
    "game",
    [
        "pennies:noisy",
        "openspiel:negotiation",
        "openspiel:misere(game=negotiation())",
        "openspiel:add_noise(game=chess(),epsilon=0.5,seed=1)",
    ],
)
def test_a_seed_of_a_sampled_game_gives_the_same_run_alone_as_among_others(own, game):
    line = f"learn {game} --learner random --episodes 10 --json"
    together, alone = run(f"{line} --seeds 2"), run(f"{line} --seed 1")
    first, second = json.loads(together.stdout)["runs"]
    assert [second] == json.loads(alone.stdout)["runs"] and first["mean_payoff"] != second["mean_payoff"]
    assert "has no exact values" in alone.stderr and second["optimal_value"] is None


def test_a_stop_between_two_files_leaves_both_as_they_were(own, monkeypatch):
    line, files = "learn kuhn_poker --out c.csv --out c.svg --episodes", [Path("c.csv"), Path("c.svg")]
    assert run(f"{line} 5").exit_code == 0
    before = [file.read_bytes() for file in files]
    monkeypatch.setattr("matches.experiments.curve_files.as_plot", Mock(side_effect=KeyboardInterrupt))
    assert run(f"{line} 10").exit_code == 130
    assert [file.read_bytes() for file in files] == before


def test_only_its_own_files_are_replaced(own):
    line = "learn pennies:sampled --episodes 5 --out c.csv --out c.PNG"
    assert [run(line).exit_code for _ in range(2)] == [0, 0]
    as_a_spreadsheet_saves_it = Path("c.csv").read_text().replace('"', "")
    Path("c.csv").write_text(as_a_spreadsheet_saves_it)
    assert "is not a table of curves" in run(line).stderr and Path("c.csv").read_text() == as_a_spreadsheet_saves_it
    assert "should end in one of .csv" in run("learn pennies:game --out pennies.py --force").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("absent:game", "No module named 'absent'"),
        ("absent.py:game", "No such file"),
        ("pennies:gmae", "pennies defines no 'gmae'"),
        ("pennies:rules", "is not a Game"),
        ("pennies:broken", 'pennies.py", line 8'),
        ("pennies:quits", "SystemExit"),
        ("pennies:game --opponent pennies:game", "is not a function of a history"),
    ],
)
def test_a_fault_in_an_own_module_is_named(own, arguments, message):
    result = run(f"learn {arguments}")
    assert result.exit_code == 1 and message in result.stderr
