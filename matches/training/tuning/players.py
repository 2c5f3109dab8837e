"""Turns a study's values into sides and games: those of the search, and the match that confirms its winner."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bot import Barreleye
from bot.budget import ROLLOUTS_PER_SECOND
from bot.settings import Settings
from bot.tunables import as_settings
from matches.arena.contest import Contest, game_job
from matches.arena.hosts import Side
from matches.arena.results import Rules
from matches.arena.schedule import Fixture, derived_seed
from matches.arena.sides import load_sides
from matches.arena.workers.jobs import Job
from matches.support.identity import FILE_SETTINGS, FOLDER_SETTINGS, described, named_inputs
from matches.support.user_settings import as_toml
from matches.training.tuning.plan import Plan
from matches.training.tuning.search import SELF_PLAY, Deal
from matches.training.tuning.space import Axis, values_at
from tree_builder.files import replacing

# For the first estimate of a study's length: the plies of a game, and what a turn takes beyond its budget.
USUAL_PLIES, SECONDS_BESIDE_THE_BUDGET = 75, 0.005


def _portable(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings with files named without their folders, so that a study can be moved. Digests identify them."""
    portable = {key: _portable(value) if isinstance(value, dict) else value for key, value in settings.items()}
    paths = {key: value for key, value in settings.items() if key in (*FILE_SETTINGS, *FOLDER_SETTINGS)}
    return portable | {key: Path(path).name for key, path in paths.items() if isinstance(path, str)}


def _without(table: Mapping[str, Any], keys: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _without(value, keys[key]) if key in keys else value
        for key, value in table.items()
        if key not in keys or isinstance(keys[key], dict)
    }


class Players:
    """`start` supplies every setting that is not on an axis. Settings files are written to `scratch`."""

    def __init__(self, plan: Plan, start: Settings, axes: Sequence[Axis], seed: int, scratch: Path) -> None:
        self._plan, self._axes, self._seed, self._scratch = plan, axes, seed, scratch
        self._start = start.model_dump(mode="json", exclude_unset=True)
        self._rules = Rules(turn_limit=plan.turn_limit, adjudicate=plan.adjudicate)
        others = [name for name in dict.fromkeys(plan.opponents) if name != SELF_PLAY]
        ours, *theirs = load_sides(["defaults=barreleye", *others], self._write("defaults", plan.short_game()))
        self._defaults = dataclasses.replace(ours, told_name=Barreleye.__name__)
        self._opponents = dict(zip(others, theirs, strict=True))
        inputs = named_inputs(as_toml(self._start), scratch)
        self._inputs = tuple(each._replace(label=f"{place} {each.path.name}") for place, each in enumerate(inputs))

    def identity(self) -> dict[str, Any]:
        """What the games depend on besides the plan and the axes."""
        sides = {side.name: side.description() for side in [self._defaults, *self._opponents.values()]}
        return {"start": _portable(self._start), **described(self._inputs), "sides": sides}

    def settings_with(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return as_settings(self._start | dict(values))

    def usual_seconds(self) -> float:
        """A rough guess at the length of one game."""
        rollouts = self._plan.rollouts_per_turn
        turn = rollouts / ROLLOUTS_PER_SECOND if rollouts else self._plan.seconds_per_turn
        return min(USUAL_PLIES, 2 * self._plan.turn_limit) * (turn + SECONDS_BESIDE_THE_BUDGET)

    def job(self, deal: Deal) -> Job:
        """The job that plays a dealt game. Call `release` once the game has ended."""
        ours = self._side("tuned", f"{deal.number}-ours", values_at(self._axes, deal.ours))
        if deal.theirs is None:
            theirs = self._opponents[deal.opponent]
        else:
            theirs = self._side("tuned#2", f"{deal.number}-theirs", values_at(self._axes, deal.theirs))
        fixture = Fixture(deal.number, deal.number, int(not deal.is_white), int(deal.is_white))
        return game_job(fixture, Contest([ours, theirs], [], self._rules, self._seed))

    def release(self, deal: Deal) -> None:
        for whose in ("ours", "theirs"):
            (self._scratch / f"{deal.number}-{whose}.toml").unlink(missing_ok=True)

    def confirmation(self, winner: Mapping[str, Any]) -> Contest:
        """The winner's match against the defaults, on seeds that the search never used."""
        sides = [self._side("tuned", "winner", winner), self._defaults]
        return Contest(sides, [(0, 1)], self._rules, derived_seed(self._seed, 0))

    def _side(self, name: str, file: str, values: Mapping[str, Any]) -> Side:
        """A side with these values, which no opponent's table undoes. All such sides share one loaded host."""
        imposed = {**values, **self._plan.short_game()}
        settings = self.settings_with(imposed)
        tables = {whom: _without(table, as_settings(imposed)) for whom, table in settings.get("opponents", {}).items()}
        settings["opponents"] = tables or None
        path, text = str(self._write(file, settings)), as_toml(_portable(settings))
        return dataclasses.replace(
            self._defaults, name=name, game_settings=path, settings_text=text, inputs=self._inputs
        )

    def _write(self, name: str, settings: dict[str, Any]) -> Path:
        path = self._scratch / f"{name}.toml"
        with replacing(path) as file:
            file.write(as_toml(settings).encode())
        return path
