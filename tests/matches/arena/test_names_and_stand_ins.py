import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from bot.settings import load_settings
from matches.arena.hosts import SideError
from matches.arena.sides import load_sides, parse_side
from matches.arena.workers.payloads import pack, unpack
from matches.cli import main
from matches.support.identity import differences
from opponent_models.model_file import SHIPPED_MODEL
from tests.matches.arena.scripted_bots import write_bot

RELEASED = Path(__file__).parents[2] / "released" / "4927932"
TABLES = """\
opponent_model = "shipped.npz"
record_dir = "all"
[opponents."Big Fish"]
opponent_model = "trout.npz"
book = "attacker.book"
record_dir = "fish"
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("trout.npz", "attacker.book"):
        shutil.copy(RELEASED / name, name)
    shutil.copy(SHIPPED_MODEL, "shipped.npz")
    Path("mine.toml").write_text(TABLES)


def test_a_bot_is_told_the_given_name_or_else_the_class_of_a_stand_in_or_any_other_side():
    listener = write_bot(
        Path("listener.py"),
        handle_game_start="self.told = arguments[2]",
        handle_game_end="print(self.told, file=open('told', 'a'))",
    )
    line = f"tournament {listener} fish=random fish=random trout.npz --gauntlet --games 1 --turn-limit 3 --workers 1"
    outcome = CliRunner().invoke(main, f"{line} --out out --json", catch_exceptions=False)
    assert Path("told").read_text().split() == ["fish", "fish", "StandIn"]
    assert json.loads(outcome.stdout)["games"] == 3
    last = json.loads(Path("out/results/00005.json").read_text())
    assert (last["forfeit"], last["black"]["turns"], last["black"]["errors"]) == (None, 3, 0)


def test_a_stand_in_has_its_file_and_no_settings_but_its_own(monkeypatch):
    monkeypatch.setenv("BARRELEYE_CONFIG", "mine.toml")
    Path("seeded.toml").write_text("seed = 1")
    plain, seeded = parse_side("trout.npz"), parse_side("fish=trout.npz:seeded.toml")
    assert dict(plain.environment)["BARRELEYE_CONFIG"] == "" and seeded.settings_text == "seed = 1"
    shutil.copy("shipped.npz", "trout.npz")
    (change,) = differences(seeded.description(), parse_side("fish=trout.npz:seeded.toml").description())
    assert "fitted file" in change


@pytest.mark.parametrize(
    ("name", "message"), [("absent.npz", "no fitted file"), ("text.npz", r"^text.npz: \S*text.npz")]
)
def test_a_file_that_is_no_fit_is_refused_in_a_line(name, message):
    Path("text.npz").write_text("hello")
    with pytest.raises(SideError, match=message):
        load_sides([name])


def test_the_files_of_an_opponents_table_are_part_of_a_side():
    before = parse_side("barreleye:mine.toml").description()
    shutil.copy("shipped.npz", "trout.npz")
    (change,) = differences(before, parse_side("barreleye:mine.toml").description())
    assert "opponent_model trout.npz" in change


def test_a_fit_and_the_files_of_every_table_reach_a_worker(tmp_path):
    payload = pack(parse_side("fish=trout.npz:mine.toml"))
    for name in ("trout.npz", "shipped.npz", "attacker.book"):
        Path(name).unlink()
    side = unpack(payload, tmp_path / "run", tmp_path / "job")
    anyone, fish = map(load_settings(side.settings_path).against, (None, "big fish"))
    arrived = dict(side.environment)["BARRELEYE_FIT"], fish.opponent_model, fish.book, anyone.opponent_model
    sent = RELEASED / "trout.npz", RELEASED / "trout.npz", RELEASED / "attacker.book", SHIPPED_MODEL
    assert [Path(file).read_bytes() for file in arrived] == [file.read_bytes() for file in sent]
    assert [payload.record_dirs[each.record_dir.name].name for each in (anyone, fish)] == ["all", "fish"]
    assert side.told_name == "fish"
