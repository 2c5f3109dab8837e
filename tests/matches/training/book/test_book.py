import json
from pathlib import Path

import chess
import numpy as np
import pytest
from click.testing import CliRunner

from bot import Barreleye
from bot.book.file import Book, load_book
from bot.settings import Settings, SettingsError, load_settings
from matches.cli import main
from matches.commands.book import LEARNERS, _report, _verdict
from matches.sparring.habitual import Habitual
from matches.support.outputs import claimed
from matches.training.book.episode import Episode
from matches.training.book.explorer import Step
from matches.training.book.growth import GrowingBook
from matches.training.book.learning import followed_policy
from matches.training.book.preparation import BOOK
from opponent_models.model_file import blank_fit, save_fit
from tests.matches.arena.scripted_bots import write_bot
from tests.support import SeededRandom, play, quick_settings
from tree_builder.evaluation.weights import Valuation, load_network, save_valuation

SENSES, MOVES = ["b7", "e7"], ["e2e4", "d2d4", "c2c4"]


def run(*arguments):
    return CliRunner().invoke(main, ["book", "--workers", "1", *map(str, arguments)], catch_exceptions=False)


def toy_episode(policy, random):
    """Only the sense at e7 tells the two openings apart, and each has its own winning move."""
    opening, sense = random.choice(["pe5", "pd5"]), policy.get("white,-", SENSES[0])
    state = f"white,- {sense} {opening if sense == 'e7' else '-'}"
    won = policy.get(state, MOVES[0]) == {"pe5": "d2d4", "pd5": "c2c4"}[opening]
    steps = [Step(each, None if each in policy else offered) for each, offered in (("white,-", SENSES), (state, MOVES))]
    return Episode(steps, float(random.random() < (0.9 if won else 0.2)))


def grow(growing, batches, random):
    for _ in range(batches):
        policy = growing.next_policy()
        for _ in range(4):
            growing.learn(toy_episode(policy, random))
    return growing


@pytest.mark.parametrize("learner", LEARNERS)
def test_a_book_learns_the_best_policy_across_a_save(learner):
    random = np.random.default_rng(0)
    first = grow(GrowingBook(Book(recipe={}), learner), 10, random)
    resumed = GrowingBook(Book.model_validate_json(first.book().model_dump_json()), learner)
    assert resumed.value == pytest.approx(first.value)
    assert followed_policy(resumed.book(), 1) == followed_policy(first.book(), 1)

    book = grow(resumed, 250, random).book()
    assert followed_policy(book, 10) == {"white,-": "e7", "white,- e7 pe5": "d2d4", "white,- e7 pd5": "c2c4"}
    assert sum(entry.visits for entry in book.states["white,-"]) == book.rollouts == 1040
    assert resumed.value == pytest.approx(0.9, abs=0.05)


@pytest.fixture
def quick(tmp_path, monkeypatch):
    (tmp_path / "quick.toml").write_text("rollouts_per_turn = 30\nbook_visits = 2")
    monkeypatch.setenv("BARRELEYE_CONFIG", str(tmp_path / "quick.toml"))


@pytest.mark.usefixtures("quick")
def test_a_book_is_learned_extended_checked_and_played(tmp_path):
    out = tmp_path / "book.json"
    command = ["--opponent", "attacker", "--turns", 1, "--senses", 1, "--moves", 2, "--out", out]
    assert "has had 8 episodes" in run(*command, "--rollouts", 8, "--checks", 0).stdout
    report = json.loads(run(*command, "--rollouts", 24, "--checks", 6, "--json").stdout)
    assert (report["rollouts"], report["checks"], report["forfeited"]) == (24, 6, 0)
    assert report["bounds"][0] < report["value"] < report["bounds"][1] + 1e-9
    assert report["gain"] == pytest.approx(report["value"] - report["planner_value"], abs=2e-4)
    states = load_book(out).states
    assert [sum(entry.visits for entry in states[f"{color},-"]) for color in chess.COLOR_NAMES] == [12, 12]

    history = play(Barreleye(quick_settings(book=out, book_visits=2)), SeededRandom(), full_turn_limit=2)[2]
    sense, move = (action for state, action in followed_policy(load_book(out), 2).items() if state.startswith("white"))
    turn = history.first_turn()
    assert (chess.square_name(history.sense(turn)), str(history.requested_move(turn))) == (sense, move)

    saved, refusal = out.read_text(), run(*command, "--moves", 3)
    assert refusal.exit_code == 1 and "moves: 2 there, 3 here" in refusal.stderr
    assert out.read_text() == saved

    # A release may make a default of what the user had set.
    stored = json.loads(saved)
    stored["recipe"]["settings"] += f"model_trust = {Settings().model_trust}\n"
    out.write_text(json.dumps(stored))
    assert "has had 26 episodes" in run(*command, "--rollouts", 26, "--checks", 0).stdout

    with claimed(out, BOOK):
        assert "another command is writing" in run(*command, "--force").stderr
    assert "has had 2 episodes" in run(*command, "--moves", 3, "--rollouts", 2, "--checks", 0, "--force").stdout


def test_a_book_is_not_extended_with_another_network(tmp_path, monkeypatch):
    (tmp_path / "mine.toml").write_text('rollouts_per_turn = 10\nnetwork = "mine.npz"')
    monkeypatch.setenv("BARRELEYE_CONFIG", str(tmp_path / "mine.toml"))
    save_valuation(Valuation(network := load_network()), tmp_path / "mine.npz")
    command = ["--opponent", "model:passive", "--turns", 1, "--checks", 2, "--out", tmp_path / "book.json"]
    assert "No gain is shown" in run(*command, "--rollouts", 1).stdout
    network["output_bias"] += 1
    save_valuation(Valuation(network), tmp_path / "mine.npz")
    refusal = run(*command, "--rollouts", 2)
    assert refusal.exit_code == 1 and "\n  files network mine.npz" in refusal.stderr

    # The first release recorded a file's path, and no digest.
    stored = json.loads((tmp_path / "book.json").read_text())
    del stored["recipe"]["files"]
    (tmp_path / "book.json").write_text(json.dumps(stored))
    (other := tmp_path / "other").mkdir()
    (tmp_path / "mine.toml").write_text('rollouts_per_turn = 10\nnetwork = "other/mine.npz"')
    save_valuation(Valuation(load_network()), other / "mine.npz")
    assert "files network other/mine.npz" in run(*command, "--rollouts", 2).stderr
    (tmp_path / "mine.npz").replace(other / "mine.npz")
    assert "has had 2 episodes" in run(*command, "--rollouts", 2, "--checks", 0).stdout


def test_a_book_that_is_moved_with_its_model_is_extended(tmp_path, monkeypatch):
    def extend(folder, rollouts):
        monkeypatch.setenv("BARRELEYE_CONFIG", str(folder / "mine.toml"))
        options = ["--turns", 1, "--checks", 0, "--rollouts", rollouts, "--out", folder / "book.json"]
        return run("--opponent", f"model:{folder}/rival.npz", *options)

    (first := tmp_path / "first").mkdir()
    (first / "mine.toml").write_text('rollouts_per_turn = 10\nopponent_model = "rival.npz"')
    save_fit(blank_fit(), first / "rival.npz")
    assert extend(first, 1).exit_code == 0
    moved = first.rename(tmp_path / "Zoë's books")
    assert "has had 2 episodes" in extend(moved, 2).stdout
    (other := blank_fit()).moves.weights[0] = 1
    save_fit(other, moved / "rival.npz")
    assert "files opponent_model rival.npz" in extend(moved, 3).stderr


@pytest.mark.parametrize(
    ("followed", "interval", "verdict"),
    [
        (1, [0.01, 0.2], "helps"),
        (1, [-0.01, 0.2], "no gain"),
        (1, [-0.2, -0.01], "harms"),
        (1, None, "unchecked"),
        (0, [-0.1, 0.1], "unused"),
    ],
)
def test_only_a_book_that_is_shown_to_help_is_advised(followed, interval, verdict):
    checked = {"checks": 9, "value": 0.5, "bounds": [0, 1], "planner_value": 0.5, "gain": 0, "gain_interval": interval}
    figures = {"rollouts": 9, "states": 4, "followed": followed, **(checked if interval else {})}
    assert _verdict(figures) == verdict
    last_line = _report(figures | {"verdict": verdict}, Path("my.book")).splitlines()[-1]
    assert ("name it in the setting" in last_line) == (verdict == "helps")


@pytest.mark.usefixtures("quick")
def test_playing_on_scores_whole_games(tmp_path):
    command = ["--opponent", "model:passive", "--score", "play", "--turns", 1, "--rollouts", 2, "--checks", 0]
    assert json.loads(run(*command, "--out", tmp_path / "book.json", "--json").stdout)["learner_value"] == 1


@pytest.mark.usefixtures("quick")
def test_an_opponent_that_always_fails_or_does_not_exist_is_named(tmp_path):
    broken = write_bot(tmp_path / "broken.py", handle_game_start="1 / 0")
    for opponent, message in ((broken, "ZeroDivisionError"), ("model:unifrom", "the nearest is 'uniform'")):
        refusal = run("--opponent", opponent, "--out", tmp_path / "book.json")
        assert refusal.exit_code and message in refusal.stderr


def book_text(visits=50, **changes):
    states = {
        "white,-": [{"action": "b6", "visits": visits}],
        "white,- b6 pa7,pb7,pc7": [{"action": "h2h4", "visits": visits}, {"action": "a2a4", "value": 1, "visits": 1}],
    }
    return json.dumps({"version": 1, "recipe": {}, "states": states} | changes, indent=1)


@pytest.mark.parametrize(("visits", "followed"), [(50, True), (9, False)])
def test_the_bot_follows_only_what_is_well_sampled(tmp_path, visits, followed):
    (tmp_path / "book.json").write_text(book_text(visits), encoding="utf-8-sig", newline="\r\n")
    history = play(Barreleye(quick_settings(book=tmp_path / "book.json")), SeededRandom(), full_turn_limit=2)[2]
    assert (str(history.requested_move(history.first_turn())) == "h2h4") == followed
    assert history.has_move(history.last_turn(chess.WHITE))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        pytest.param(book_text(version=2), "format version 2", id="newer"),
        pytest.param(book_text()[:-20], "damaged", id="cut"),
        pytest.param("[" * 100_000, "damaged", id="deep"),
        pytest.param(book_text(states={"white,- b6 -": [{"action": "h2h4", "visits": 1}]}), "no rollout", id="orphan"),
        pytest.param(book_text(states={"white,-": [{"action": "z9", "visits": 1}]}), "damaged", id="no square"),
    ],
)
def test_a_damaged_or_newer_book_is_refused_by_name_and_kept(tmp_path, text, message):
    (tmp_path / "bad.json").write_text(text)
    (tmp_path / "mine.toml").write_text('book = "bad.json"')
    with pytest.raises(SettingsError, match=rf"bad\.json: .*{message}"):
        load_settings(tmp_path / "mine.toml")
    refusal = run("--opponent", "model:uniform", "--out", tmp_path / "bad.json")
    assert refusal.exit_code == 1 and "bad.json" in refusal.stderr and message in refusal.stderr
    assert (tmp_path / "bad.json").read_text() == text


def test_the_habitual_bot_keeps_to_its_habit():
    history = play(Habitual(quick_settings()), Habitual(quick_settings()), full_turn_limit=3)[2]
    assert " ".join(str(history.taken_move(turn)) for turn in history.turns()) == "d2d4 d7d5 g1f3 g8f6 g2g3 g7g6"
