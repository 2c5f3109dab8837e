"""What to tune, against whom, and on what budget: the optional TOML file of `barreleye tune`."""

from pathlib import Path
from typing import Annotated, Any

import click
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from bot.retired import RETIRED
from bot.settings import Settings
from bot.toml_files import SettingsError, nearest, parse_toml, validated
from bot.tunables import MECHANISMS, PARAMETERS, as_settings, value_of
from matches.support.identity import FOLDER_SETTINGS
from matches.support.progress import say
from matches.training.tuning.search import SELF_PLAY
from matches.training.tuning.space import Axis, choice_axis, grid, number_axis

PLAN_VERSION = 2
MOST_VALUES = 32
# The paper's learners are there to be compared with, and would hide what the others do. Few bots have a book.
DEFAULT_SETTINGS = [
    name for name, each in PARAMETERS.items() if each.is_setting and name not in ("learner", "book_visits")
]


def _tunable(name: str) -> str:
    if name not in PARAMETERS:
        raise ValueError(f"it is no parameter that can be tuned; the nearest is {nearest(name, PARAMETERS)!r}")
    return name


def _valid_values(table: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """Checks the values, and converts them as a settings file would, so that 0 and 0.0 are one value."""
    checked: dict[str, list[Any]] = {}
    for name, values in table.items():
        for value in values:
            try:
                settings = Settings(**as_settings({name: value}))
            except ValidationError as error:
                raise ValueError(f"{name} cannot be {value!r}: {error.errors()[0]['msg']}") from None
            checked.setdefault(name, []).append(value_of(settings, name))
    return checked


Name = Annotated[str, AfterValidator(_tunable)]
Values = Annotated[list[Any], Field(min_length=1, max_length=MOST_VALUES)]


class Plan(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    version: int = Field(default=PLAN_VERSION, ge=1, le=PLAN_VERSION)
    settings: list[Name] | None = None
    values: Annotated[dict[Name, Values], AfterValidator(_valid_values)] = {}
    opponents: list[str] = Field(default=[SELF_PLAY], min_length=1, max_length=32)
    seconds_per_turn: float = Field(default=0.2, gt=0, le=30)
    rollouts_per_turn: int | None = Field(default=None, ge=1)
    turn_limit: int = Field(default=100, ge=1)
    adjudicate: bool = True

    def axes(self, start: Settings) -> list[Axis]:
        unlisted = () if self.values else DEFAULT_SETTINGS
        names = [*(unlisted if self.settings is None else self.settings), *self.values]
        return _varying([self._axis(name, value_of(start, name)) for name in dict.fromkeys(names)])

    def ablation_axes(self, start: Settings) -> list[Axis]:
        """The axes of an ablation: every mechanism that is on at the start, or those that the plan names."""
        off = {mechanism.parameter: mechanism.off for mechanism in MECHANISMS.values()}
        if self.values:
            raise click.ClickException("--ablate only switches mechanisms off, so its plan can have no [values]")
        if strays := [name for name in self.settings or () if name not in off]:
            raise click.ClickException(f"{strays[0]} switches no mechanism off; `tune --list` shows those that do")
        return _varying(
            [
                choice_axis(name, [off[name]], value_of(start, name))
                for name in dict.fromkeys(off if self.settings is None else self.settings)
            ]
        )

    def _axis(self, name: str, start: Any) -> Axis:
        """A parameter's axis. The default is among its values, unless the plan lists them."""
        parameter, listed = PARAMETERS[name], self.values.get(name)
        if parameter.choices:
            return choice_axis(name, listed or list(parameter.choices), start)
        spread = grid(parameter.low, parameter.high, parameter.log, isinstance(parameter.default, int))
        return number_axis(name, listed or [*spread, parameter.default], start, parameter.log)

    def short_game(self) -> dict[str, Any]:
        """Overrides the settings of Barreleye in every game of the study."""
        budget = {"seconds_per_turn": self.seconds_per_turn, "rollouts_per_turn": self.rollouts_per_turn}
        return budget | dict.fromkeys(["seed", *FOLDER_SETTINGS, "log_level"])


def _varying(axes: list[Axis]) -> list[Axis]:
    if not (varying := [axis for axis in axes if len(axis.values) > 1]):
        raise click.ClickException("the plan leaves nothing to vary: it names no value but those of the start")
    return varying


def _migrated(plan: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had the length of a trial, and any version may name a parameter that has gone since."""
    if plan.get("version", 1) == 1:
        if plan.pop("rounds", None) is not None:
            say("The plan's `rounds` is dropped: --budget gives the number of games")
        plan["version"] = PLAN_VERSION
    for key, kind in (("settings", list), ("values", dict)):
        if isinstance(names := plan.get(key), kind) and (gone := [name for name in RETIRED if name in names]):
            say(f"The plan's {', '.join(gone)} is dropped: it no longer shapes play")
            kept = [name for name in names if name not in gone]
            plan[key] = kept if kind is list else {name: names[name] for name in kept}
    return plan


def read_plan(path: Path | None) -> Plan:
    try:
        return validated(path, _migrated(parse_toml(path)), Plan) if path else Plan()
    except SettingsError as error:
        raise click.ClickException(str(error)) from None
