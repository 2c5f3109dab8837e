"""What a study found, as the data that `tune --json` prints."""

from collections.abc import Sequence
from typing import Any

from matches.arena.incidents import summed
from matches.arena.statistics import Z_95
from matches.training.tuning.folder import Outcome, Study
from matches.training.tuning.model import Game, Regression
from matches.training.tuning.space import Axis, values_at
from matches.training.tuning.winner import shows_effect, winning_levels

REPORT_VERSION = 2


class Effects:
    """The model of some of a study's games."""

    def __init__(self, axes: Sequence[Axis], games: Sequence[Game]) -> None:
        regression = Regression(axes, games)
        self._axes, self.curves, self._times = axes, regression.strengths(), regression.times()

    def of(self, index: int) -> dict[str, Any]:
        axis, curve = self._axes[index], self.curves[index]
        rows = zip(axis.values, curve.elo.tolist(), (Z_95 * curve.errors).tolist(), self._times[index], strict=True)
        values = [
            {
                "value": value,
                "elo": round(elo, 1),
                "elo_interval": [round(elo - margin, 1), round(elo + margin, 1)],
                "time": round(float(time), 3),
            }
            for level, (value, elo, margin, time) in enumerate(rows)
            if level != axis.start
        ]
        return {"shown": shows_effect(curve), "values": values}


def flattened(settings: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """A settings file's values by parameter, with those of an opponent's table as `opponents.NAME.KEY`."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        inner = prefix if key == "tuning" else f"{prefix}{key}."
        flat |= flattened(value, inner) if isinstance(value, dict) else {prefix + key: value}
    return flat


def _changes(study: Study, winner: dict[str, Any]) -> dict[str, Any]:
    start = flattened(study.start) | {axis.name: axis.values[axis.start] for axis in study.axes}
    return {
        name: {"value": value, "start": start[name], "default": study.defaults.get(name)}
        for name, value in (start | winner).items()
        if value != study.defaults.get(name) or value != start[name]
    }


def findings(study: Study, outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """What the search found. `confirmed` adds the fresh games."""
    games = [outcome.game for outcome in outcomes if outcome.counts]
    against = {name: [game for game in games if game.opponent == name] for name in study.opponents}
    overall = Effects(study.axes, games)
    each = {name: overall if own == games else Effects(study.axes, own) for name, own in against.items() if own}
    effects = {
        axis.name: {
            "start": axis.values[axis.start],
            **overall.of(index),
            "by_opponent": {name: own.of(index) for name, own in each.items()},
            **study.mechanisms.get(axis.name, {}),
        }
        for index, axis in enumerate(study.axes)
    }
    winner = {}
    if not study.ablate:
        winner = values_at(
            study.axes, winning_levels(study.axes, overall.curves, [own.curves for own in each.values()])
        )
    for name, value in winner.items():
        effects[name]["shown"] |= value != effects[name]["start"]
    ours, theirs = summed(each.our_incidents for each in outcomes), summed(each.their_incidents for each in outcomes)
    return {
        "version": REPORT_VERSION,
        "ablate": study.ablate,
        "games": len(outcomes),
        "left_out": len(outcomes) - len(games),
        "opponents": {
            name: {"games": len(own), "points": sum(game.points for game in own)} for name, own in against.items()
        },
        "budget": {key: study.plan[key] for key in ("seconds_per_turn", "rollouts_per_turn")},
        "forfeits": ours.forfeits + theirs.forfeits,
        "mishaps": {"tuned": ours._asdict(), "opponents": theirs._asdict()},
        "effects": effects,
        "settings": winner,
        "changes": _changes(study, winner),
        "gain_shown": False,
        "confirmation": None,
    }


def differs_from_the_defaults(found: dict[str, Any]) -> bool:
    return any(change["value"] != change["default"] for change in found["changes"].values())


def confirmed(found: dict[str, Any], match: dict[str, Any] | None) -> dict[str, Any]:
    """`match` is the report of the winner's match against the defaults. The defaults cannot gain on themselves."""
    is_shown = match is not None and match["score_interval"][0] > 0.5 and differs_from_the_defaults(found)
    return found | {"gain_shown": is_shown, "confirmation": match}
