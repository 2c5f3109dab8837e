import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from bot.settings import Settings, load_settings
from bot.tunables import MECHANISMS, PARAMETERS
from matches.cli import main
from matches.training.tuning.plan import Plan
from matches.training.tuning.players import Players
from matches.training.tuning.search import Deal
from opponent_models.model_file import SHIPPED_MODEL
from tests.matches.arena.scripted_bots import wait_for, write_bot

RELEASED = Path(__file__).parents[3] / "released"
QUICK = "rollouts_per_turn = 10\nturn_limit = 2\n"


def run(*arguments):
    return CliRunner().invoke(main, ["tune", *map(str, arguments)], catch_exceptions=False)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_killed_study_resumes_moves_extends_and_writes_settings_that_load(tmp_path, monkeypatch):
    starts, hung, home = tmp_path / "starts", tmp_path / "hung", tmp_path / "home"
    hang_in_second_game = f"""
if hasattr(self, "began"): return
self.began = True
with open({str(starts)!r}, "a") as file: file.write("x")
if os.path.getsize({str(starts)!r}) == 2: open({str(hung)!r}, "w"); time.sleep(600)
assert os.path.getsize({str(starts)!r}) != 1
"""
    rival = write_bot(tmp_path / "rival.py", handle_opponent_move_result=hang_in_second_game)
    home.mkdir()
    monkeypatch.chdir(home)
    monkeypatch.setenv("BARRELEYE_CONFIG", "start.toml")
    shutil.copy(SHIPPED_MODEL, "model.npz")
    Path("start.toml").write_text('whim = 0.01\nopponent_model = "model.npz"')
    Path("plan.toml").write_text(
        f'settings = ["tolerance", "repetition_cost"]\nopponents = ["barreleye", "{rival}"]\n{QUICK}'
    )
    command = ["--workers", "1", "--games", "2", "--plan", "plan.toml", "--out", "out"]
    with subprocess.Popen([sys.executable, "-m", "matches", "tune", "--budget", "4", *command]) as tune:
        try:
            wait_for(hung.exists)
        finally:
            tune.kill()
    assert json.loads(run("--show", "out", "--json").stdout)["games"] == 3

    monkeypatch.chdir(home.rename(tmp_path / "moved"))
    resumed = run(*command, "--budget", 5, "--json")
    report = json.loads(resumed.stdout)
    assert "2 games to play, then up to 2 fresh ones: about 1 minute on 1 worker" in resumed.stderr
    assert (report["games"], report["confirmation"]["games"], starts.read_text()) == (5, 2, "xxx")
    assert json.loads(run("--show", "out", "--json").stdout) == report
    best = load_settings("out/best.toml")
    assert (best.whim, best.tolerance, Path(best.opponent_model).parent.name) == (
        0.01,
        report["settings"]["tolerance"],
        "moved",
    )
    for name in ("best.toml", "report.html"):
        assert "No gain" in (text := Path("out", name).read_text()) and "its opponents had 1 forfeit" in text
    assert "seed: 0 there, 1 here" in run(*command, "--seed", 1).stderr

    Path("out/best.toml").write_text(edited := Path("out/best.toml").read_text().replace("0.01", "0.02"))
    assert "best.toml has been edited" in run(*command).stderr and Path("out/best.toml").read_text() == edited
    Path("out/deals/00002.json").write_text("[]")
    assert "00002.json is missing or damaged" in run("--show", "out").stderr


def test_an_ablation_replaces_an_old_study_whole_and_gives_one_table(tmp_path):
    out = shutil.copytree(RELEASED / "33c0f38/study", tmp_path / "study")
    (out / "notes.txt").write_text("mine")
    (tmp_path / "plan.toml").write_text(QUICK)
    command = ["--ablate", "--budget", 2, "--workers", 1, "--plan", tmp_path / "plan.toml", "--out", out]
    before = contents(out)
    assert "`tune --show` prints them" in run(*command).stderr and contents(out) == before
    table = run(*command, "--force").stdout
    assert all(f"\n{name} " in table for name in MECHANISMS) and "error" not in table and "forfeit" not in table
    left = {path.name for path in out.iterdir()} - {"logs"}
    assert left == {"study.json", "report.html", "deals", "games", "results", "notes.txt"}


def test_each_side_is_given_its_own_values_and_no_table_undoes_them(tmp_path):
    table = {"seconds_per_turn": 9.0, "whim": 0.1, "horizon": 2, "tuning": {"repetition_cost": 0.001}}
    start, plan = Settings(opponents={"Barreleye": table}), Plan(values={"whim": [0], "repetition_cost": [0]})
    players = Players(plan, start, plan.axes(start), 0, tmp_path)
    white, black = players.job(Deal(2, "barreleye", False, [0, 1], [1, 0])).sides
    ours, theirs = (load_settings(side.game_settings).against("Barreleye") for side in (black, white))
    assert (ours.whim, ours.tuning.repetition_cost, ours.horizon) == (0, PARAMETERS["repetition_cost"].default, 2)
    assert (theirs.whim, theirs.tuning.repetition_cost, theirs.seconds_per_turn) == (
        Settings().whim,
        0,
        plan.seconds_per_turn,
    )


@pytest.mark.parametrize(("release", "scores"), [("4927932", [0.75, 1]), ("33c0f38", [0.5, 0.5])])
def test_a_released_study_is_shown_untouched(release, scores):
    study = RELEASED / release / "study"
    before = contents(study)
    found = json.loads(run("--show", study, "--json").stdout)
    assert (found["trials"], found["confirmation"]["draws"], found["gain_shown"]) == (2, 2, False)
    assert [trial["score"] for trial in found["all_trials"]] == scores
    assert Settings(**found["settings"]) == load_settings(study / "best.toml")
    assert "model_trust = 0.884, bound_width = 0.0286" in run("--show", study).stdout
    assert contents(study) == before


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("study.sqlite", "no database" * 100, "is damaged: file is not a database"),
        ("study.json", "[1]", "study.json is damaged"),
        ("study.json", '{"version": 2}', "study.json is damaged"),
        ("study.json", '{"version": 3}', "has format version 3"),
    ],
)
def test_a_damaged_study_is_named(tmp_path, name, text, message):
    shutil.copytree(RELEASED / "4927932/study", tmp_path, dirs_exist_ok=True)
    (tmp_path / name).write_text(text)
    assert message in run("--show", tmp_path).stderr


def test_options_that_cannot_go_together_are_refused(tmp_path):
    assert "holds no study" in run("--show", tmp_path).stderr
    assert "--budget does not go with --show" in run("--show", tmp_path, "--budget", 5).stderr
    assert "--ablate has none" in run("--ablate", "--games", 4, "--out", tmp_path).stderr
    assert "give --out" in run().stderr


def test_the_list_names_all_that_can_be_tuned():
    listed = run("--list").stdout
    assert all(f"\n{name} " in listed for name in [*PARAMETERS, *MECHANISMS])
