"""Every setting, declared once, and the TOML file that overrides them."""

import logging
import os
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationInfo

from bot.book.file import load_book
from bot.levels import FULL_STRENGTH, LEVELS
from bot.names import folded
from bot.retired import drop_retired
from bot.toml_files import SettingsError, parse_toml, validated
from bot.tuning import Tuning
from opponent_models.catalogue import MIXTURE, check_model_name, is_model_file
from tree_builder.evaluation.weights import load_network
from tree_builder.tuning import Tunable

__all__ = ["Settings", "SettingsError", "load_settings"]

CONFIG_VARIABLE = "BARRELEYE_CONFIG"
# A match runner sets this for each game, so that seeded games repeat with no settings file of their own.
SEED_VARIABLE = "BARRELEYE_SEED"
SETTINGS_VERSION = 1

logger = logging.getLogger(__name__)


def _expanded(path: str | Path) -> Path:
    if "\0" in str(path):
        raise SettingsError("a path cannot hold a null character")
    try:
        return Path(path).expanduser()
    except RuntimeError:
        raise SettingsError(f"{path} starts in the home of an unknown user; ~/ is your own") from None


def _beside_the_file(value: Any, info: ValidationInfo) -> Any:
    folder = info.context["folder"] if info.context else Path()
    return folder / _expanded(value) if isinstance(value, str) else value


def _naming_a_model(name: str, info: ValidationInfo) -> str:
    return check_model_name(str(_beside_the_file(name, info)) if is_model_file(name) else name)


def _holding_a_network(path: Path) -> Path:
    load_network(path)
    return path


def _holding_a_book(path: Path) -> Path:
    load_book(path)
    return path


def _fit_for_writing(folder: Path) -> Path:
    """Checks that the folder can be made and written. It is made only when it is first needed."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not nearest.is_dir():
        raise ValueError(f"{nearest} is not a folder")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise ValueError(f"{nearest} is read-only")
    return folder


def _ascending(depths: list[int]) -> list[int]:
    if depths != sorted(set(depths)):
        raise ValueError("each depth must be greater than the one before")
    return depths


def _overrides(table: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
    """An opponent's table is checked as a file of its own would be."""
    if misplaced := sorted(table.keys() & {"version", "opponents"}):
        raise ValueError(f"{misplaced[0]} cannot be set for one opponent")
    checked = Settings.model_validate(table, context=info.context)
    return {key: getattr(checked, key) for key in table}


def _one_table_each(tables: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    names: dict[str, str] = {}
    for name in tables:
        if (first := names.setdefault(folded(name), name)) != name:
            raise ValueError(f"{first!r} and {name!r} are the same opponent, since letter case does not count")
    return tables


Tables = Annotated[dict[str, Annotated[dict[str, Any], AfterValidator(_overrides)]], AfterValidator(_one_table_each)]
FilePath = Annotated[Path, BeforeValidator(_beside_the_file)]
Folder = Annotated[FilePath, AfterValidator(_fit_for_writing)]
Depths = Annotated[list[Annotated[int, Field(ge=1, le=30)]], Field(min_length=1), AfterValidator(_ascending)]
LearnerName = Literal["shared", "even", "ucb-t", "lucb-t"]
DEPTH_SCHEDULES = (
    [2, 4, 6, 9, 12, 15, 18, 21],
    [2, 5, 8, 11, 14, 17, 20],
    [3, 5, 7, 9, 12, 15, 18, 21],
    [3, 6, 9, 12, 15, 18, 21],
    [4, 7, 10, 13, 16, 19, 22],
)


class Settings(BaseModel):
    """The defaults are for a tournament. Values are fractions of a win unless a unit is named."""

    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)

    version: int = Field(default=SETTINGS_VERSION, ge=1, le=SETTINGS_VERSION, description="The format of the file.")

    level: int = Field(
        default=FULL_STRENGTH,
        ge=1,
        le=FULL_STRENGTH,
        description="How well it plays. A level below 10 has a work budget, and ignores the clock.",
    )
    seconds_per_turn: float = Field(
        default=30.0, gt=0, description="The most time for a turn; the clock may allow less."
    )
    rollouts_per_turn: int | None = Field(default=None, ge=1, description="A work budget that replaces every time cap.")
    seed: int | None = Field(
        default=None, ge=0, description="Seeds all of the bot's chance. Unset, every game differs."
    )
    sense_share: Annotated[float, Tunable(0.05, 0.6)] = Field(
        default=0.22, gt=0, lt=1, description="The share of a turn's budget for choosing the sense."
    )
    memory_mb: int = Field(default=1500, ge=500, description="Bounds the whole process, by lowering `max_boards`.")
    fallback: bool = Field(default=True, description="Log an error in planning and play on. Off, the error is raised.")
    log_level: Literal["info", "warning", "error"] | None = Field(
        default=None, description="`info` logs a line a turn."
    )
    record_dir: Folder | None = Field(default=None, description="A folder for a decision record of each game.")
    rivals_dir: Folder | None = Field(
        default=None, description="A folder for what it learns of each opponent, by name."
    )

    book: Annotated[FilePath, AfterValidator(_holding_a_book)] | None = Field(
        default=None, description="A file from `barreleye book`, which the first turns follow."
    )
    book_visits: Annotated[int, Tunable(2, 100, log=True)] = Field(
        default=10, ge=1, description="The rollouts that an action needs before the book is trusted."
    )

    opponent_model: Annotated[str, AfterValidator(_naming_a_model)] = Field(
        default=MIXTURE,
        description="`mixture`, `fitted`, `softmax`, `uniform`, `attacker`, `passive`, `FILE.npz` or `module:Class`.",
    )
    temperature: Annotated[float, Tunable(20, 300, log=True)] = Field(
        default=55.0, gt=0, le=2000, description="Of the softmax model, in centipawns."
    )
    defence: Annotated[bool, Tunable(choices=(True, False))] = Field(
        default=True, description="Expect the moves that we would miss."
    )
    max_boards: int = Field(default=500_000, ge=1, le=20_000_000, description="The most boards that the belief keeps.")
    modelled_boards: Annotated[int, Tunable(100, 10_000, log=True)] = Field(
        default=2000, ge=1, description="The likeliest boards whose moves the model weighs."
    )

    network: Annotated[FilePath, AfterValidator(_holding_a_network)] | None = Field(
        default=None, description="A file from `barreleye train`, instead of the shipped network."
    )
    value_scale: Annotated[float, Tunable(200, 1500, log=True)] = Field(
        default=500.0, ge=50, le=5000, description="The centipawns that are worth a value of 0.82."
    )
    rating_edge: Annotated[float, Tunable(-300, 600)] = Field(
        default=150.0, ge=-400, le=800, description="How many Elo stronger we take ourselves to be. More risks less."
    )

    horizon: Annotated[int, Tunable(choices=(1, 2, 3))] = Field(
        default=1, ge=1, le=3, description="The most turns of ours that the tree grows to."
    )
    tree_boards: Annotated[int, Tunable(100, 5000, log=True)] = Field(
        default=2000, ge=1, le=5000, description="The most boards that a tree is built on."
    )
    boards_per_rollout: Annotated[float, Tunable(0.1, 10, log=True)] = Field(
        default=3.0, gt=0, le=100, description="Sizes the tree from the budget."
    )
    flattening: Annotated[float, Tunable(0.4, 1)] = Field(
        default=1.0, gt=0, le=1, description="The power to which planning raises the belief's weights."
    )
    danger_share: Annotated[float, Tunable(0, 0.3)] = Field(
        default=0.05, ge=0, le=0.5, description="The least weight for checks, against an opponent of a weak type."
    )
    information_value: Annotated[float, Tunable(0, 0.06)] = Field(
        default=0.014, ge=0, le=0.2, description="The worth of each bit that a sense tells."
    )
    whim: Annotated[float, Tunable(0, 0.08)] = Field(
        default=0.03, ge=0, le=0.1, description="The largest random bias between moves. It fades after the opening."
    )

    learner: Annotated[LearnerName, Tunable(choices=get_args(LearnerName))] = Field(
        default="shared", description="`shared`, its unguided yardstick `even`, or the paper's `ucb-t` or `lucb-t`."
    )
    rollout_depths: Annotated[Depths, Tunable(choices=DEPTH_SCHEDULES)] = Field(
        default=[3, 6, 9, 12, 15, 18, 21], description="The search depth of each step of rollouts."
    )
    model_trust: Annotated[float, Tunable(0, 1)] = Field(
        default=0.5, ge=0, le=1, description="How far to count on the expected loss of their reply."
    )
    self_play_share: Annotated[float, Tunable(0, 0.7)] = Field(
        default=0.3, ge=0, lt=1, description="The most of a budget for working out how they would sense and reply."
    )
    bound_width: Annotated[float, Tunable(0.02, 0.4, log=True)] = Field(
        default=0.18, gt=0, le=1, description="How wrong a value may be before its first rollout."
    )
    bound_decay: Annotated[float, Tunable(0.2, 1)] = Field(
        default=0.5, gt=0, le=1, description="What each rollout leaves of that width."
    )
    tolerance: Annotated[float, Tunable(1e-4, 0.05, log=True)] = Field(
        default=0.001, ge=1e-5, le=1, description="Learning stops when no policy can gain more."
    )

    tuning: Tuning = Field(default=Tuning(), description="The internal parameters that `barreleye tune` has set.")
    opponents: Tables = Field(default={}, description="By an opponent's name, the keys that differ against it.")

    @property
    def work_budget(self) -> int | None:
        """The rollouts for a turn: the lesser of `rollouts_per_turn` and the level's. None if the clock decides."""
        level = LEVELS.get(self.level)
        return min(level.rollouts, self.rollouts_per_turn or level.rollouts) if level else self.rollouts_per_turn

    def against(self, opponent_name: str | None) -> "Settings":
        """The settings of a game with that opponent, however its name is spelled. They hold no tables."""
        wanted = None if opponent_name is None else folded(opponent_name)
        table = next((table for name, table in self.opponents.items() if folded(name) == wanted), {})
        if "tuning" in table:
            table = table | {"tuning": self.tuning.model_copy(update=table["tuning"].given())}
        return self.model_copy(update=table | {"opponents": {}}) if self.opponents else self


def load_settings(path: str | Path | None = None) -> Settings:
    """The settings in a TOML file: `path`, or else the one that BARRELEYE_CONFIG names, or else the defaults."""
    path = path or os.environ.get(CONFIG_VARIABLE)
    if not path:
        return Settings()
    values = parse_toml(file := _expanded(path))
    if dropped := drop_retired(values):
        logger.warning("%s: dropped %s, which no longer shapes play", path, ", ".join(map(repr, dropped)))
    return validated(file, values, Settings, tables="opponents")


def game_seed(settings: Settings) -> int | None:
    """The setting `seed`, or else BARRELEYE_SEED unless that is empty."""
    text = os.environ.get(SEED_VARIABLE, "").strip()
    if settings.seed is not None or not text:
        return settings.seed
    try:
        return Settings(seed=int(text)).seed
    except ValueError:
        raise SettingsError(f"bad value {text!r} for {SEED_VARIABLE}: it should be a whole number from 0 up") from None
