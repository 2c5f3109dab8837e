import itertools
import random
import re
from pathlib import Path

import pytest

from bot.settings import Settings, SettingsError, load_settings
from bot.tunables import MECHANISMS, PARAMETERS, as_settings, value_of
from bot.tuning import Tuning
from matches.experiments.benchmarks.self_play import self_play
from matches.support.user_settings import as_toml

PROJECT = Path(__file__).parents[2]


def settings_with(values):
    return Settings.model_validate(as_settings({"fallback": False} | values))


def nodes_searched(values, turns=8):
    *_, last = itertools.islice(self_play(settings_with({"rollouts_per_turn": 200} | values), seed=0), turns)
    return int(last.evaluator.search_memory["nodes"][0])


def extremes(parameter):
    return parameter.choices or [type(parameter.default)(end) for end in (parameter.low, parameter.high)]


def test_every_range_holds_its_default_and_only_valid_values():
    for name, parameter in PARAMETERS.items():
        default = parameter.default
        assert default in parameter.choices if parameter.choices else parameter.low <= default <= parameter.high, name
        assert parameter.description
        assert parameter.low > 0 or not parameter.log, name
        for value in (default, *extremes(parameter)):
            found = value_of(settings_with({name: value}), name)
            assert (found, type(found)) == (value, type(default)), name


def test_no_name_is_declared_twice():
    names = [name for model in (Settings, *Tuning.__bases__) for name in model.model_fields]
    assert len(names) == len(set(names))
    assert set(Tuning.model_fields) < set(PARAMETERS)


def test_every_parameter_is_read():
    files = [path for folder in ("bot", "opponent_models", "tree_builder") for path in (PROJECT / folder).rglob("*.py")]
    read = set(re.findall(r"(settings|tuning)\.(?=(\w+))", "".join(path.read_text() for path in files)))
    declared = {("settings" if each.is_setting else "tuning", name) for name, each in PARAMETERS.items()}
    assert declared - read == set()


def test_each_mechanism_has_a_parameter_of_its_own():
    assert len({each.parameter for each in MECHANISMS.values()}) == len(MECHANISMS)
    for _, name, off in MECHANISMS.values():
        assert value_of(settings_with({name: off}), name) != PARAMETERS[name].default


@pytest.mark.parametrize("seed", range(3))
def test_the_bot_plays_with_any_mechanisms_off(seed):
    off = random.Random(seed).sample(list(MECHANISMS.values()), len(MECHANISMS) // (1 + seed))
    assert nodes_searched({each.parameter: each.off for each in off}) not in (0, nodes_searched({}))


def test_a_tuned_bot_leaves_the_others_in_its_process_alone():
    before = nodes_searched({})
    assert nodes_searched({"boards_after_quiet_move": 6}) != before
    assert nodes_searched({}) == before


def test_a_tuning_table_is_written_as_it_was_given_and_an_opponents_adds_to_it(tmp_path):
    values = as_settings({"whim": 0.0, "repetition_cost": 0.0, "progress": False})
    values["opponents"] = {"trout": as_settings({"progress": True})}
    (tmp_path / "mine.toml").write_text(as_toml(values))
    settings = load_settings(tmp_path / "mine.toml")
    assert settings.model_dump(mode="json", exclude_unset=True) == values
    assert settings.against("trout").model_dump()["tuning"] == {"repetition_cost": 0.0, "progress": True}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[tuning]\nrepetition_cast = 0", r"in \[tuning\]: unknown key 'repetition_cast'.*'repetition_cost'"),
        ("[tuning]\nrepetition_cost = 2", r"in \[tuning\]: bad value 2 for repetition_cost: .* 0\.2"),
        ("[tuning]\nbelieved_boards = 1.5", r"bad value 1\.5 for believed_boards"),
        ("[tuning]\nwhim = 0", r"whim does not belong in \[tuning\]"),
        ("repetition_cost = 0", r"repetition_cost belongs in the table \[tuning\]"),
        ("tuning = 3", "tuning should be a table"),
        ("[opponents.trout.tuning]\nprogress = 3", r"in \[opponents\.trout\]: in \[tuning\]: bad value 3 for progress"),
    ],
)
def test_a_bad_tuning_table_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(SettingsError, match=cause):
        load_settings(tmp_path / "mine.toml")
