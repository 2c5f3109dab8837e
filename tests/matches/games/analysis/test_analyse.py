import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from bot import Barreleye
from matches.commands.analyse import command
from matches.games.replay.reading import read_game
from tests.matches.games.review.conftest import SCRIPT, save_game
from tests.support import SeededRandom, play, quick_settings

# White's senses of its own corner show nothing of Black.
BLIND = ["b2 e2e4", "e3 a7a6", "b2 g1f3", "b2 h7h6", "g7 d2d4", "b2 a6a5"]


def run(*arguments):
    return CliRunner().invoke(command, [*map(str, arguments), "--rollouts", "120"], catch_exceptions=False)


def answer(game, color, turn, *options):
    return json.loads(run(game, "--color", color, "--turn", turn, "--json", *options).stdout)


@pytest.fixture
def game(tmp_path):
    return save_game(SCRIPT, tmp_path / "game.json")


def test_what_the_side_never_observed_changes_nothing_and_what_it_saw_does(tmp_path):
    def after(changes, *options):
        script = [changes.get(ply, line) for ply, line in enumerate(BLIND)]
        return answer(save_game(script, tmp_path / "game.json"), "white", 3, *options)

    found = after({})
    assert after({1: "g2 b8c6", 3: "d4 h7h6", 5: "e4 c6d4"}) == found != after({}, "--seed", 1)
    seen = after({3: "b2 g7g6"})
    assert seen["senses"] == found["senses"]
    assert seen["moves"] != found["moves"]


def test_options_are_best_first_and_moves_follow_the_sense_that_was_made(tmp_path):
    script = ["- e2e4", "- f7f6", "- d1h5"]
    blind, sighted = (
        answer(save_game([*script, f"{sense} a7a6"], tmp_path / "game.json"), "black", 2) for sense in ("-", "g5")
    )
    assert sighted["played"].items() >= {"sense": "g5", "move": "a7a6", "taken": "a7a6"}.items()
    assert blind["played"]["sense_as"] is None
    assert sighted["moves"][0]["action"] == "g7g6"
    assert {option["replies"][0]["action"] for option in sighted["moves"][1:]} <= {"h5e8", "h5f7"}
    assert sighted["after_sense"]["belief"]["boards"] < blind["after_sense"]["belief"]["boards"]
    for options in (blind["senses"], blind["moves"]):
        values = [option["value"] for option in options]
        assert values == sorted(values, reverse=True) != values[:1]
        assert all(option["lower"] <= option["value"] <= option["upper"] for option in options)
    assert all(0 <= option["unseen"] <= 1 for option in blind["moves"])


def test_without_a_seed_advice_has_no_noise(game, tmp_path, monkeypatch):
    unseeded, seeded = answer(game, "white", 1), answer(game, "white", 1, "--seed", 0)
    (config := tmp_path / "calm.toml").write_text("whim = 0.0")
    monkeypatch.setenv("BARRELEYE_CONFIG", str(config))
    assert answer(game, "white", 1, "--seed", 0) == unseeded != seeded


def test_a_first_turn_is_weighed_as_the_bot_weighed_it_even_with_no_history(tmp_path):
    settings = quick_settings(rollouts_per_turn=120, record_dir=tmp_path)
    play(SeededRandom(), Barreleye(settings), full_turn_limit=1)
    [path], [turn] = tmp_path.iterdir(), read_game(tmp_path).record.turns
    found = answer(path, "black", 1, "--seed", settings.seed)
    for options, choice in ((found["senses"], turn.sense), (found["moves"], turn.move)):
        assert [(each["action"], each["value"]) for each in options] == [(o.action, o.value) for o in choice.options]

    record = json.loads(path.read_text())["barreleye"]
    path.write_text(json.dumps({"barreleye": record}))
    assert answer(path, "black", 1, "--seed", settings.seed) == found
    assert "only black's observations" in run(path, "--color", "white", "--turn", 1).stderr
    record["turns"][0]["observed"] |= {"seen": None, "sense": None, "move": None}
    path.write_text(json.dumps({"barreleye": record}))
    assert "Black made no move" in run(path, "--color", "black", "--turn", 1).stdout


def test_the_opponents_table_applies(game, tmp_path, monkeypatch):
    (tmp_path / "mine.toml").write_text('[opponents.ADA]\nopponent_model = "uniform"')
    monkeypatch.setenv("BARRELEYE_CONFIG", str(tmp_path / "mine.toml"))
    assert answer(game, "black", 1)["moves"][0]["unseen"] is None
    assert answer(game, "white", 1)["moves"][0]["unseen"] is not None


def test_the_text_puts_the_advice_beside_what_was_played(game):
    text = run(game, "--color", "white", "--turn", 5).stdout
    assert "Barreleye would play Qf7xe8. White requested Qf7xe8." in text
    assert re.search(r"Qf7xe8 +[01]\.\d{3} .* <- played", text)
    assert "requested e4xd5, which failed" in run(game, "--color", "white", "--turn", 2).stdout


def test_an_action_that_comes_to_the_same_as_a_listed_one_is_shown_as_that(tmp_path):
    script = ["- e2e4", "- d7d5", "d6 e4d5", "- d8d3"]
    game = save_game(script, tmp_path / "game.json")
    assert answer(game, "black", 2)["played"].items() >= {"move": "d8d3", "move_as": "d8d5"}.items()
    assert re.search(r"  \w\d .* <- comes to the same as no sense", run(game, "--color", "white", "--turn", 1).stdout)


def test_a_request_that_was_cut_short_and_the_replies_are_written_with_their_captures(tmp_path):
    game = save_game(["- e2e4", "- d7d5", "d6 e4d5", "- d8d3"], tmp_path / "game.json")
    assert "requested Qd8-d3, which became Qd8xd5" in run(game, "--color", "black", "--turn", 2).stdout
    assert re.search(r"Kh1-g1 .* Ra1xg1", run("--fen", "7k/8/8/8/8/8/6PP/r6K w - -").stdout)


def test_a_mate_is_advised_and_a_pass_is_written_as_one():
    assert "would play Rf7-f8." in run("--fen", "6k1/5Rp1/3B2P1/4N3/8/7P/PP3P2/6K1 w - - 1 36").stdout
    assert re.search(r"\n  pass +0\.", run("--fen", "k7/8/8/8/8/8/8/7K w - -").stdout)


def test_an_action_that_the_papers_learner_never_tried_has_no_value(game, tmp_path, monkeypatch):
    (tmp_path / "mine.toml").write_text('learner = "ucb-t"')
    monkeypatch.setenv("BARRELEYE_CONFIG", str(tmp_path / "mine.toml"))
    arguments = [str(game), "--color", "black", "--turn", "2", "--rollouts", "6"]
    senses = json.loads(CliRunner().invoke(command, [*arguments, "--json"]).stdout)["senses"]
    assert {(each["value"] is None, each["rollouts"] == 0) for each in senses} == {(True, True), (False, False)}
    text = CliRunner().invoke(command, arguments).stdout
    assert all(bool(re.search(rf"  {each['action']} +not tried", text)) != bool(each["rollouts"]) for each in senses)


def test_the_manuals_board_is_analysed_as_typed():
    manual = (Path(__file__).parents[4] / "docs/losses.md").read_text()
    lines = run(*shlex.split(re.search(r"barreleye analyse (--fen .*)", manual)[1])).stdout.splitlines()
    assert lines[0] in manual
    assert lines[2].split() in [line.split() for line in manual.splitlines()]
    assert re.fullmatch(r"  [\w-]+ +0\.\d{3}  0\.\d\d to 0\.\d\d +\d+%  [\w-]+ \d+%", lines[3])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("GAME --color black --turn 5", "there is no turn 5: black had 4"),
        ("GAME --color black", "Give GAME with --color and --turn"),
        ("GAME --color black --turn 1 --fen 8", "Give GAME with --color and --turn"),
        ("absent.json --color black --turn 1", "absent.json: No such file"),
        ("--fen nonsense", "--fen: expected 8 rows"),
        ("--fen 8/8/8/8/8/8/8/K7", "Black has no king"),
        ("--fen k7/8/8/8/8/8/8/K7 --color black", "black is not the side to move"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(game, arguments, message):
    result = run(*(game if word == "GAME" else word for word in arguments.split()))
    assert result.exit_code
    assert message in result.stderr


def test_the_policy_is_a_tree_of_outcomes_with_its_challenger_and_its_count(game):
    found, text = answer(game, "black", 2), run(game, "--color", "black", "--turn", 2).stdout
    policy, chances = found["policy"], [outcome["chance"] for outcome in found["policy"]["outcomes"]]
    assert (policy["sense"], sum(chances)) == (found["senses"][0]["action"], pytest.approx(1, abs=0.001))
    assert chances == sorted(chances, reverse=True) and len(chances) > 1
    assert len({str(outcome["seen"]) for outcome in policy["outcomes"]}) == len(chances)
    assert all(outcome["next"] == [] and 0 < outcome["value"] < 1 for outcome in policy["outcomes"])
    assert found["log10_policies"] > len(chances) and 0 < found["informed_share"] < 0.2
    assert not any(outcome in policy["outcomes"] for outcome in found["challenger"]["outcomes"] if outcome["seen"])
    assert f"The policy: sense {policy['sense']}." in text and "The challenger may be up to" in text


def test_on_a_known_board_the_policy_starts_with_the_move():
    board = ["--fen", "7k/8/8/8/3n4/8/8/K7 w - -"]
    found, text = json.loads(run(*board, "--json").stdout), run(*board).stdout
    assert found["policy"]["sense"] is None
    assert re.search(r"The policy:\n +Ka1-\w\d, value 0\.\d{3}\n", text)


@pytest.mark.parametrize("learner", ["shared", "even", "ucb-t", "lucb-t"])
@pytest.mark.parametrize("horizon", [1, 2, 3])
def test_every_learners_policy_goes_no_deeper_than_the_horizon_and_past_one_turn(
    tmp_path, monkeypatch, learner, horizon
):
    def depth(policy):
        return 1 + max((depth(later) for outcome in policy["outcomes"] for later in outcome["next"]), default=0)

    (config := tmp_path / "deep.toml").write_text(
        f'horizon = {horizon}\nlearner = "{learner}"\n[tuning]\nexpansion_cost = 15'
    )
    monkeypatch.setenv("BARRELEYE_CONFIG", str(config))
    arguments = ["--fen", "7k/8/8/8/3n4/8/8/K7 w - -", "--rollouts", "900"]
    found = json.loads(CliRunner().invoke(command, [*arguments, "--json"], catch_exceptions=False).stdout)
    assert min(horizon, 2) <= depth(found["policy"]) <= horizon
    assert [outcome["move"] for outcome in found["policy"]["outcomes"]] == [found["moves"][0]["action"]]
    assert ("we lose nothing: sense" in CliRunner().invoke(command, arguments).stdout) == (horizon > 1)
