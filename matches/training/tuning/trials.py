"""Reads a study of format 1, which played whole trials of one candidate each and kept them in Optuna's SQLite file."""

import contextlib
import json
import sqlite3
import statistics
import tomllib
from pathlib import Path
from typing import Any

from matches.arena.folder import FolderError
from matches.arena.incidents import summed
from matches.training.tuning.findings import confirmed, flattened
from matches.training.tuning.folder import TRIALS_FILE, StudyFolder, defaults_of

LARGEST_STUDY_MB = 2048


def _setting(stored: float, distribution: dict[str, Any]) -> Any:
    """A choice is stored as its place among JSON texts. A number was played with three digits."""
    if choices := distribution["attributes"].get("choices"):
        return json.loads(choices[int(stored)])
    rounded = float(f"{stored:.3g}")
    return int(rounded) if distribution["name"] == "IntDistribution" else rounded


def _read_trials(path: Path) -> list[dict[str, Any]]:
    if not (path.is_file() and path.stat().st_size <= LARGEST_STUDY_MB * 2**20):
        raise FolderError(f"{path} is missing, or is not a file of at most {LARGEST_STUDY_MB} MB")
    with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
        trials = {
            key: {"number": number, "state": state.lower(), "settings": {}, "points": {}}
            for key, number, state in database.execute("SELECT trial_id, number, state FROM trials ORDER BY number")
        }
        parameters = "SELECT trial_id, param_name, param_value, distribution_json FROM trial_params"
        for key, name, value, distribution in database.execute(parameters):
            trials[key]["settings"][name] = _setting(value, json.loads(distribution))
        for key, name, value in database.execute("SELECT trial_id, key, value_json FROM trial_user_attributes"):
            trials[key][name] = json.loads(value)
    return list(trials.values())


def _findings(folder: StudyFolder, start: dict[str, Any]) -> dict[str, Any]:
    trials = _read_trials(folder.path / TRIALS_FILE)
    incidents = [game for trial in trials for game in trial.pop("mishaps", {}).values()]
    ours, theirs = summed(game[0] for game in incidents), summed(game[1] for game in incidents)
    for trial in trials:
        points = list(trial.pop("points").values())
        trial |= {"games": len(points), "score": round(statistics.fmean(points), 4) if points else None}
    complete = [trial for trial in trials if trial["state"] == "complete"]
    none: dict[str, Any] = {"number": None, "score": None, "settings": {}}
    best = max(complete, key=lambda trial: trial["score"], default=none)
    defaults = defaults_of(winner := start | best["settings"])
    changes = {
        name: {"value": value, "start": start.get(name, defaults.get(name)), "default": defaults.get(name)}
        for name, value in winner.items()
    }
    found = {
        "version": 1,
        "trials": sum(trial["state"] in ("complete", "pruned") for trial in trials),
        "pruned": sum(trial["state"] == "pruned" for trial in trials),
        "forfeits": ours.forfeits + theirs.forfeits,
        "mishaps": {"trials": ours._asdict(), "opponents": theirs._asdict()},
        "best_trial": best["number"],
        "tied_trials": [trial["number"] for trial in complete if trial["score"] == best["score"]],
        "best_score": best["score"],
        "settings": best["settings"],
        "changes": changes,
        "all_trials": trials,
    }
    return confirmed(found, folder.confirmation_report(f"match-{best['number']}"))


def trial_findings(folder: StudyFolder, description: dict[str, Any]) -> dict[str, Any]:
    try:
        return _findings(folder, flattened(tomllib.loads(description["start"])))
    except (sqlite3.Error, ValueError, LookupError, TypeError, AttributeError) as error:
        raise FolderError(f"the study in {folder.path} is damaged: {error}") from None
