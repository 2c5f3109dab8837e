"""Lays out what a study found for a reader, in a terminal or on its page."""

import json
from collections.abc import Iterator
from typing import Any

from matches.arena.incidents import Incidents, incident_text
from matches.arena.statistics import elo_of
from matches.support.pages import Block, Heading, Interval, Table
from matches.support.text import counted
from matches.training.tuning.findings import differs_from_the_defaults
from matches.training.tuning.search import SELF_PLAY

NO_EFFECT = "no effect shown"
LEGEND = (
    "Elo is the gain over the start, with its 95% interval; one interval in twenty misses by chance. Time is the"
    " processor time of a turn, as a multiple of the start's."
)


def _typed(value: Any) -> str:
    """A value as it is written in a settings file."""
    return "unset" if value is None else json.dumps(value, ensure_ascii=False)


def conclusion(found: dict[str, Any]) -> str:
    if found.get("ablate"):
        return "What switching off each mechanism does."
    if found["gain_shown"]:
        return "A gain over the defaults is shown."
    if not differs_from_the_defaults(found):
        return "No gain is shown: the defaults stand."
    if not (match := found["confirmation"]):
        return "No gain is shown: the winner has not yet played the defaults."
    if match["score_interval"][1] < 0.5:
        return "No gain is shown: the winner is weaker than the defaults."
    return "No gain over the defaults is shown."


def _search_lines(found: dict[str, Any]) -> Iterator[str]:
    if "trials" in found:
        yield f"An earlier release played {counted(found['trials'], 'trial')}, and pruned {found['pruned']}."
        if found["best_trial"] is not None:
            yield f"Trial {found['best_trial']} had the best score, which owes something to luck."
        return
    rollouts, seconds = found["budget"]["rollouts_per_turn"], found["budget"]["seconds_per_turn"]
    budget = f"{rollouts} rollouts a turn, where no value pays for its time" if rollouts else f"{seconds:g} s a turn"
    parts = [
        f"{own['games']} in self-play"
        if name == SELF_PLAY
        else f"{own['games']} against {name} ({own['points']:g} points)"
        for name, own in found["opponents"].items()
    ]
    yield f"{counted(found['games'], 'game')} at {budget}: {', '.join(parts)}."
    if found["left_out"]:
        yield f"Left out: {counted(found['left_out'], 'game')} in which an opponent forfeited or its engine died."
    if not found["ablate"]:
        moved = sum(change["value"] != change["start"] for change in found["changes"].values())
        yield f"The search moved {moved} of {counted(len(found['effects']), 'parameter')} away from the start."


def facts(found: dict[str, Any]) -> list[str]:
    """What the conclusion rests on, and what went wrong in those games."""
    lines = list(_search_lines(found))
    incidents = (Incidents(**counts) for counts in found["mishaps"].values())
    if in_search := incident_text(zip(["the tuned bot", "its opponents"], incidents, strict=True)):
        lines.append(f"In the search {in_search}.")
    if match := found["confirmation"]:
        elo, low, high = (f"{elo_of(score):+.0f}" for score in (match["score"], *match["score_interval"]))
        lines.append(
            f"In {match['games']} fresh games against the defaults the winner scored +{match['wins']} ={match['draws']}"
            f" -{match['losses']}: Elo {elo}, with a 95% interval of [{low}, {high}]."
        )
        sides = map(Incidents, match["forfeits"], match["errors"], match["dead_engines"])
        if in_match := incident_text(zip(["the winner", "the defaults"], sides, strict=True)):
            lines.append(f"In the fresh games {in_match}.")
    return lines


def _interval(value: dict[str, Any], reach: float) -> Interval:
    low, high = value["elo_interval"]
    return Interval(value["elo"], low, high, reach)


def _effect_table(effects: list[dict[str, Any]], heads: list[str], labels: list[list[str]], reach: float) -> Table:
    """A row for each value of each effect, after its labels. Several opponents also get a column each."""
    opponents = list(effects[0]["by_opponent"]) if len(effects[0]["by_opponent"]) > 1 else []
    cells: list[list[object]] = []
    for effect in effects:
        columns = [effect, *(effect["by_opponent"][name] for name in opponents)]
        for values in zip(*(column["values"] for column in columns), strict=True):
            overall, *each = (_interval(value, reach) for value in values)
            cells.append([overall, f"{values[0]['time']:.2f}", *each])
    rows = [[*label[:1], *row, *label[1:]] for label, row in zip(labels, cells, strict=True)]
    against = ["in self-play" if name == SELF_PLAY else f"against {name}" for name in opponents]
    return Table([*heads[:1], "Elo", "time", *against, *heads[1:]], rows, cards=bool(opponents or heads[1:]))


def _ablation_blocks(found: dict[str, Any], reach: float) -> Iterator[Block]:
    effects = sorted(found["effects"].items(), key=lambda item: item[1]["values"][0]["elo"])
    labels = []
    for name, effect in effects:
        [off] = effect["values"]
        verdict = NO_EFFECT if not effect["shown"] else "worth having" if off["elo"] < 0 else "better without"
        labels.append([effect["mechanism"], verdict, f"{name} = {_typed(off['value'])}"])
    yield _effect_table([effect for _, effect in effects], ["without", "verdict", "switched off by"], labels, reach)


def _verdict_on(name: str, found: dict[str, Any]) -> str:
    effect = found["effects"][name]
    if found["settings"][name] != effect["start"]:
        return f"moved from {_typed(effect['start'])} to {_typed(found['settings'][name])}"
    reason = "no value gains more than noise would" if effect["shown"] else NO_EFFECT
    return f"{reason}, so it stays at {_typed(effect['start'])}"


def _search_blocks(found: dict[str, Any], reach: float) -> Iterator[Block]:
    for name, effect in found["effects"].items():
        yield Heading(f"{name}: {_verdict_on(name, found)}")
        yield _effect_table([effect], ["value"], [[_typed(each["value"])] for each in effect["values"]], reach)


def _trial_blocks(found: dict[str, Any]) -> Iterator[Block]:
    rows = []
    for trial in found["all_trials"]:
        settings = ", ".join(f"{name} = {_typed(value)}" for name, value in trial["settings"].items())
        score = f"{trial['score']:.1%}" if trial["games"] else "-"
        rows.append([trial["number"], trial["state"], trial["games"], score, settings])
    yield Heading("Trials")
    yield Table(["trial", "state", "games", "score", "settings"], rows, cards=True)


def study_page(found: dict[str, Any]) -> tuple[str, list[Block]]:
    blocks: list[Block] = list(facts(found))
    if found["changes"]:
        whose, keys = (
            ("start", ["start", "default"]) if found.get("ablate") else ("winner", ["value", "start", "default"])
        )
        rows = [[name, *(_typed(change[key]) for key in keys)] for name, change in found["changes"].items()]
        blocks += [
            Heading(f"The {whose} beside the defaults"),
            Table(["parameter", whose, *keys[1:]], rows, cards=True),
        ]
    if "trials" in found:
        blocks += _trial_blocks(found)
    elif found["games"] > found["left_out"]:
        bounds = (
            bound for effect in found["effects"].values() for each in effect["values"] for bound in each["elo_interval"]
        )
        blocks += [LEGEND, *(_ablation_blocks if found["ablate"] else _search_blocks)(found, max(map(abs, bounds)))]
    return conclusion(found), blocks
