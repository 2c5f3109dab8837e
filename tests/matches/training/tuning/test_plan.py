import click
import pytest

from bot.settings import Settings
from bot.tunables import MECHANISMS, PARAMETERS, as_settings, value_of
from matches.training.tuning.plan import Plan, read_plan


@pytest.fixture
def plan_of(tmp_path):
    def read(text):
        (tmp_path / "plan.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
        return read_plan(tmp_path / "plan.toml")

    return read


def test_every_parameter_has_an_axis_of_valid_values_that_starts_at_its_default():
    axes = Plan(settings=list(PARAMETERS)).axes(Settings())
    assert [axis.name for axis in axes] == list(PARAMETERS)
    for axis in axes:
        assert axis.values[axis.start] == PARAMETERS[axis.name].default
        assert [value_of(Settings(**as_settings({axis.name: each})), axis.name) for each in axis.values] == axis.values


def test_a_start_outside_the_range_is_on_the_axis_beside_the_default():
    [axis] = Plan(settings=["information_value"]).axes(Settings(information_value=0.2))
    assert axis.values[axis.start] == 0.2 and Settings().information_value in axis.values


def test_listed_values_replace_the_range(plan_of):
    [axis] = plan_of("[values]\nmodel_trust = [0, 1, 1.0]").axes(Settings())
    assert (axis.values, axis.start) == ([0, Settings().model_trust, 1], 1)


def test_an_ablation_leaves_out_what_is_off_already():
    names = [axis.name for axis in Plan().ablation_axes(Settings(whim=0))]
    assert set(names) == {each.parameter for each in MECHANISMS.values()} - {"whim"}
    with pytest.raises(click.ClickException, match="temperature switches no mechanism off"):
        Plan(settings=["temperature"]).ablation_axes(Settings())


def test_a_plan_of_version_1_says_what_it_drops(plan_of, capsys):
    assert plan_of('version = 1\nrounds = 3\nsettings = ["initiative", "whim"]') == Plan(settings=["whim"])
    said = capsys.readouterr().err
    assert "`rounds` is dropped" in said and "initiative is dropped" in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('settings = ["tolerence"]', "the nearest is 'tolerance'"),
        ("opponent = 2", "the nearest valid name is 'opponents'"),
        ("version = 3", "newer format"),
        ("version = 2\nrounds = 1", "unknown key 'rounds'"),
        ("[values]\nmodel_trust = [0.5, 7]", "model_trust cannot be 7"),
        ("[values]\nmodel_trust = 0.5", "should be a valid list"),
        ("[values]\nmodel_thrust = [0.5]", "the nearest is 'model_trust'"),
        pytest.param("turn_limit = " + "9" * 5000, "not valid TOML", id="endless number"),
        pytest.param("#" * 70_000, "larger than the 64 KB", id="too large"),
    ],
)
def test_a_bad_plan_is_refused_by_name(plan_of, text, message):
    with pytest.raises(click.ClickException) as refusal:
        plan_of(text)
    assert "plan.toml" in refusal.value.message and message in refusal.value.message
