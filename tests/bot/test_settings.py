from pathlib import Path

import pytest

from bot import Barreleye
from bot.parts import board_limit
from bot.settings import Settings, SettingsError, game_seed, load_settings


@pytest.fixture
def config(tmp_path, monkeypatch):
    path = tmp_path / "mine.toml"
    monkeypatch.setenv("BARRELEYE_CONFIG", str(path))
    return path


def test_without_a_file_the_defaults_apply():
    assert load_settings() == Settings()
    assert Settings().seed is None


@pytest.mark.parametrize(
    "text",
    [
        b"seconds_per_turn = 2\nseed = 7\n",
        b"\xef\xbb\xbfseconds_per_turn = 2.0\r\nseed = 7\r\n",
        b"# mine\n\n  seed=7  \r\tseconds_per_turn\t= 2",
        b"version = 1\nseconds_per_turn = 2\nseed = 7",
    ],
)
def test_a_file_overrides_the_defaults_however_it_was_saved(config, text):
    config.write_bytes(text)
    assert load_settings() == Settings(seconds_per_turn=2.0, seed=7)


def test_paths_are_relative_to_the_file(config):
    config.write_text('record_dir = "records"')
    assert load_settings().record_dir == config.parent / "records"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("secs_per_turn = 1", "unknown key 'secs_per_turn'; the nearest valid name is 'seconds_per_turn'"),
        ("HORIZON = 1", "unknown key 'HORIZON'; the nearest valid name is 'horizon'"),
        ("[barreleye]\nseed = 1", r"unknown table \[barreleye\]"),
        ("horizon = 4", "bad value 4 for horizon: it should be less than or equal to 3"),
        ("seed = true", "bad value True for seed"),
        ('seconds_per_turn = "1"', "bad value '1' for seconds_per_turn"),
        ("seconds_per_turn = nan", "for seconds_per_turn: it should be a finite number"),
        ("rollout_depths = [4, 2]", "for rollout_depths: each depth must be greater"),
        ('opponent_model = "unifrom"', "for opponent_model: .*the nearest is 'uniform'"),
        ('opponent_model = "no_such_module:Model"', "for opponent_model: .*cannot be imported"),
        ('opponent_model = "pathlib:Path"', "for opponent_model: .*not a class with a method probabilities"),
        ('learner = "shard"', "for learner: .*the nearest is 'shared'"),
        ('network = "absent.npz"', "for network: .*No such file"),
        ("version = 2", "newer format"),
        ("seed = ", "not valid TOML"),
        pytest.param("seed = " + "[" * 5000, "nested too deeply|not valid TOML", id="deep"),
        pytest.param("#" * 70_000, "larger than the 64 KB", id="large"),
    ],
)
def test_a_bad_file_is_refused_by_name_before_the_game(config, text, message):
    config.write_text(text)
    with pytest.raises(SettingsError, match=rf"mine\.toml: .*({message})"):
        Barreleye()


def test_a_missing_or_undecodable_file_is_named(config):
    with pytest.raises(SettingsError, match=r"mine\.toml: cannot read"):
        load_settings()
    config.write_text("seed = 1", encoding="utf-16")
    with pytest.raises(SettingsError, match=r"mine\.toml: not UTF-8"):
        load_settings()


def test_less_memory_means_fewer_boards():
    assert board_limit(Settings(memory_mb=500)) < board_limit(Settings()) == Settings().max_boards


def test_the_manual_lists_every_setting_with_its_default():
    manual = (Path(__file__).parents[2] / "docs/settings.md").read_text()
    for name, default in Settings().model_dump(mode="json").items():
        shown = "unset" if default is None else f"`{default}`".lower()
        assert f"| `{name}` | {shown} |" in manual


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('record_dir = "mine.toml"', "record_dir: .*mine.toml is not a folder"),
        ('record_dir = "mine.toml/records"', "record_dir: .*mine.toml is not a folder"),
        ('record_dir = "~records"', "record_dir: ~records starts in the home of an unknown user"),
        ('record_dir = "a\\u0000"', "record_dir: .*null character"),
        ('opponent_model = "~nobody-here/rival.npz"', "opponent_model: .*unknown user"),
    ],
)
def test_a_bad_path_is_refused_with_the_file_and_the_key(config, line, cause):
    config.write_text(line)
    with pytest.raises(SettingsError, match=rf"mine\.toml: bad value .* for {cause}"):
        Barreleye()


def test_a_settings_file_in_nobodys_home_is_named():
    with pytest.raises(SettingsError, match="~settings starts in the home"):
        load_settings("~settings")


@pytest.mark.parametrize(("text", "seed"), [("", None), (" ", None), ("0", 0), ("12\r\n", 12)])
def test_the_seed_may_come_from_the_environment(monkeypatch, text, seed):
    monkeypatch.setenv("BARRELEYE_SEED", text)
    assert (game_seed(Settings()), game_seed(Settings(seed=5))) == (seed, 5)


@pytest.mark.parametrize("text", ["-1", "1.5", "seven"])
def test_a_bad_seed_in_the_environment_is_refused_at_the_start(monkeypatch, text):
    monkeypatch.setenv("BARRELEYE_SEED", text)
    with pytest.raises(SettingsError, match=f"'{text}' for BARRELEYE_SEED"):
        Barreleye()


@pytest.mark.parametrize("key", ["initiative", "largest_gamble", "ponder", "threads"])
@pytest.mark.parametrize("table", ["", "tuning", "opponents.trout", "opponents.trout.tuning"])
def test_a_setting_whose_mechanism_has_gone_is_dropped_with_one_line(config, table, key, caplog):
    config.write_text(f"horizon = 2\n{table and f'[{table}]'}\n{key} = 0")
    assert load_settings().against("trout") == Settings(horizon=2)
    (line,) = caplog.messages
    assert f"dropped '{table}{table and '.'}{key}'" in line
    config.write_text("whim = 0.0")
    load_settings()
    assert len(caplog.messages) == 1
