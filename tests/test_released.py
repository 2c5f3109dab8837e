"""What users stored with each release opens as it is. No test here edits such a file."""

import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from bot.book.file import load_book
from bot.retired import RETIRED
from bot.settings import load_settings
from matches.cli import main
from matches.games.replay.reading import read_game
from matches.training.network import calibration as chances
from matches.training.network import residual
from matches.training.network.value_parts import PART_VERSION
from matches.training.tuning.plan import read_plan
from opponent_models.model_file import load_fit
from tests.killing import visible
from tree_builder.evaluation.weights import load_valuation
from tree_builder.files import read_arrays

RELEASED = Path(__file__).parent / "released"
FIRST, SECOND = "4927932", "33c0f38"
each_release = pytest.mark.parametrize("release", [FIRST, SECOND])
second_release = pytest.mark.parametrize("release", [SECOND])


@pytest.fixture
def copy(tmp_path, monkeypatch, release):
    """The current folder, for a command that may write."""
    monkeypatch.chdir(shutil.copytree(RELEASED / release, tmp_path / "copy"))
    return Path.cwd()


def invoke(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def run(*arguments):
    outcome = invoke(*arguments, "--json")
    assert outcome.exit_code == 0, outcome.stderr
    return json.loads(outcome.stdout)


@pytest.mark.parametrize("path", sorted(RELEASED.rglob("games/*.json")), ids=lambda path: "-".join(path.parts[-4::3]))
def test_a_game_opens_with_every_move(path):
    assert len(read_game(path).plies) == sum(map(len, json.loads(path.read_text())["taken_moves"].values())) > 20


@pytest.mark.parametrize(("release", "turns"), [(FIRST, 26), (SECOND, 17)])
def test_a_decision_record_opens_whole_and_is_reviewed(copy, turns):
    stored, record = json.loads(Path("record.json").read_text())["barreleye"], read_game(Path("record.json")).record
    assert len(record.turns) == turns and record.model_dump(mode="json", exclude_unset=True) == stored
    assert invoke("review", "record.json", "--max-boards", 20, "--out", "review.html").exit_code == 0
    assert read_game(Path("record.json")).record.opponent in Path("review.html").read_text(encoding="utf-8")


@each_release
def test_a_match_and_a_studys_match_are_reported(copy):
    match, confirmation = run("report", "match"), run("report", *copy.glob("study/match-*"))
    assert (match["players"], match["wins"], match["losses"]) == (["barreleye:quick.toml"], 2, 0)
    assert (confirmation["draws"], confirmation["unreadable"]) == (2, 0)


@each_release
def test_the_command_that_made_a_match_reports_it_without_a_game_being_played(copy, release):
    report = run("match", "barreleye:quick.toml", "attacker", "--games", 2, "--out", "match", "--workers", 1)
    assert (report["games"], report["wins"]) == (2, 2)
    assert visible(copy) == visible(RELEASED / release)


@each_release
def test_the_settings_and_the_tuning_plan_load(copy):
    quick, best = load_settings("quick.toml"), tomllib.loads(Path("study/best.toml").read_text())
    assert (quick.rollouts_per_turn, quick.record_dir.name) == (40, "records")
    assert len(best) == 3 and best.items() <= load_settings("study/best.toml").model_dump().items()
    plan = read_plan(Path("plan.toml"))
    assert (list(plan.settings), list(plan.opponents)) == (["model_trust", "bound_width"], ["attacker"])


@second_release
def test_a_file_with_every_key_keeps_its_values(copy, caplog):
    settings, typed = load_settings("every-key.toml"), tomllib.loads(Path("every-key.toml").read_text())
    rival, loaded = settings.against("Rival 2.0"), settings.model_dump(mode="json")
    assert {key for key in typed if loaded.get(key) != typed[key]} <= {"network", "opponents", *RETIRED}
    files = [Path(each).resolve() for each in (rival.network, rival.opponent_model, rival.book)]
    assert files == [copy / "value/network.npz", copy / "trout.npz", copy / "attacker.book"]
    assert not rival.defence and "opponents.Rival 2.0.initiative" in caplog.text


@each_release
def test_a_fitted_model_loads_with_every_weight(release):
    fit = load_fit(path := RELEASED / release / "trout.npz")
    for name in ("weights", "hidden"):
        stored, loaded = np.load(path)[name], getattr(fit.moves, name)
        if release == SECOND:  # The 13 rows for each of its two plans are added up.
            stored = np.concatenate([stored[:6768], stored[6768:6781] + stored[6781:6794], stored[6794:]])
        assert stored.any() and np.array_equal(loaded[loaded != 0], stored[stored != 0])


@pytest.mark.parametrize(("release", "rollouts"), [(FIRST, 120), (SECOND, 16)])
def test_a_book_is_extended(copy, release, rollouts, monkeypatch):
    monkeypatch.setenv("BARRELEYE_CONFIG", "quick.toml")
    options = ["--rollouts", rollouts + 1, "--checks", 0, "--workers", 1]
    assert run("book", "--opponent", "attacker", "--out", "attacker.book", *options)["rollouts"] == rollouts + 1
    before, after = load_book(RELEASED / release / "attacker.book"), load_book(copy / "attacker.book")
    assert before.rollouts == rollouts and set(before.states) <= set(after.states)
    assert sum(entry.visits for color in ("white", "black") for entry in after.states[f"{color},-"]) > rollouts - 1


@second_release
def test_scored_positions_are_trained_on(copy, release, monkeypatch):
    monkeypatch.setenv("STOCKFISH_EXECUTABLE", "absent, so that nothing can be scored again")
    assert "Its error on held-out positions is 0." in invoke("train", "--positions", 1000, "--epochs", 1).stdout
    assert visible(copy).items() > visible(RELEASED / release).items()


@second_release
def test_labels_and_games_give_the_network_beside_them_but_are_not_pooled_with_another_bots(copy, release):
    labels, game = (
        read_arrays(copy / f"value/{name}-00000.npz", PART_VERSION, "", ValueError) for name in ("labels", "games")
    )
    network = load_valuation(copy / "value/network.npz")
    assert network.residual.any()
    assert residual.fit_residual([residual.check_labels(labels)])[0] == pytest.approx(network.residual, abs=1)
    assert chances.fit_calibration([chances.check_game(game)]) == pytest.approx(network.calibration, abs=0.001)

    refusal = invoke("train", "--value", "--labels", 1000, "--games", 2, "--out", "value")
    assert "version of the bot" in refusal.stderr and visible(copy) == visible(RELEASED / release)
