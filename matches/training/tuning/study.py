"""Runs a study in its folder: plays the games that it lacks, confirms the winner, and writes what was found."""

import contextlib
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from bot.settings import Settings
from bot.tunables import MECHANISMS
from matches.arena import report
from matches.arena.contest import run_contest
from matches.arena.folder import FolderError, claimed_folder
from matches.arena.incidents import incident_text, summed
from matches.arena.workers.executor import Executor
from matches.arena.workers.jobs import Workers
from matches.support.outputs import changing, claimed
from matches.support.pages import as_page
from matches.support.progress import progress_bar, say
from matches.support.text import counted, printable
from matches.support.user_settings import as_toml
from matches.training.tuning.findings import confirmed, differs_from_the_defaults, findings, flattened
from matches.training.tuning.folder import (
    BEST,
    BEST_FILE,
    PAGE,
    PAGE_FILE,
    Outcome,
    Study,
    StudyFolder,
    confirmation_name,
    defaults_of,
    outcome_of,
)
from matches.training.tuning.page import conclusion, facts, study_page
from matches.training.tuning.plan import Plan
from matches.training.tuning.players import Players
from matches.training.tuning.search import Search
from matches.training.tuning.space import Axis
from matches.training.tuning.trials import trial_findings

MOST_FRESH_GAMES = 400  # unless more are asked for


class Options(NamedTuple):
    """The options of `barreleye tune`."""

    out: Path
    budget: int
    games: int | None
    ablate: bool
    seed: int
    force: bool
    executor: Executor

    @property
    def fresh_games(self) -> int:
        return 0 if self.ablate else self.games or min(self.budget + self.budget % 2, MOST_FRESH_GAMES)


def _study(plan: Plan, axes: list[Axis], ablate: bool, start: dict[str, Any]) -> Study:
    names = [axis.name for axis in axes]
    mechanisms = {
        each.parameter: {"mechanism": name, "description": each.description}
        for name, each in MECHANISMS.items()
        if ablate and each.parameter in names
    }
    defaults = defaults_of([*flattened(start), *names])
    return Study(
        plan=plan.model_dump(), ablate=ablate, axes=axes, mechanisms=mechanisms, start=start, defaults=defaults
    )


def play_games(
    search: Search,
    numbers: list[int],
    players: Players,
    workers: Workers,
    folder: StudyFolder,
    ended: Callable[[Outcome], None],
) -> None:
    """A game is dealt when a worker is free for it, from the games that have ended by then, and saved as it ends."""
    for deal, game in workers.run((deal, players.job(deal)) for deal in map(search.deal, numbers)):
        folder.add(deal, game)
        players.release(deal)
        outcome = outcome_of(deal, game.result)
        search.add([outcome.game] * outcome.counts)
        ended(outcome)


def _forecast(searching: int, confirming: int, seconds: float, workers: int) -> str:
    minutes = (searching + confirming) * seconds / max(workers, 1) / 60
    length = f"{minutes / 60:.1f} hours" if minutes > 100 else counted(max(round(minutes), 1), "minute")
    then = f", then up to {confirming} fresh ones" if confirming else ""
    return f"{counted(searching, 'game')} to play{then}: about {length} on {counted(max(workers, 1), 'worker')}."


def _search(options: Options, study: Study, players: Players, folder: StudyFolder) -> None:
    stored = folder.outcomes(study)
    if not (numbers := [number for number in range(1, options.budget + 1) if number not in stored]):
        return
    outcomes = list(stored.values())
    search = Search(study.axes, study.plan["opponents"], options.seed, options.ablate)
    search.add(outcome.game for outcome in outcomes if outcome.counts)
    troubled = [each for each in outcomes if any(each.our_incidents) or any(each.their_incidents)]

    def show(outcome: Outcome, bar: "tqdm[Any]") -> None:
        if any(outcome.our_incidents) or any(outcome.their_incidents):
            troubled.append(outcome)
        ours, theirs = (
            summed(each.our_incidents for each in troubled),
            summed(each.their_incidents for each in troubled),
        )
        bar.set_postfix_str(incident_text([("the tuned bot", ours), ("its opponents", theirs)]), refresh=False)
        bar.update()

    with options.executor.open() as workers:
        seconds = statistics.fmean(each.seconds for each in outcomes) if outcomes else players.usual_seconds()
        say(_forecast(len(numbers), options.fresh_games, seconds, workers.count))
        with progress_bar(len(stored) + len(numbers), len(stored)) as bar:
            play_games(search, numbers, players, workers, folder, lambda outcome: show(outcome, bar))


def _findings_in(folder: StudyFolder, study: Study) -> dict[str, Any]:
    found = findings(study, list(folder.outcomes(study).values()))
    return confirmed(found, folder.confirmation_report(confirmation_name(found["settings"])))


def run_study(options: Options, plan: Plan, start: Settings) -> dict[str, Any]:
    axes = plan.ablation_axes(start) if options.ablate else plan.axes(start)
    with contextlib.ExitStack() as stack:
        players = Players(plan, start, axes, options.seed, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        identity = players.identity()
        study = _study(plan, axes, options.ablate, identity["start"])
        description = study.model_dump(mode="json") | identity | {"seed": options.seed}
        folder = stack.enter_context(claimed_folder(StudyFolder(options.out), description, options.force))
        page = stack.enter_context(claimed(options.out / PAGE_FILE, PAGE, options.force))
        best = None if options.ablate else stack.enter_context(claimed(options.out / BEST_FILE, BEST, options.force))

        def write(found: dict[str, Any]) -> dict[str, Any]:
            comments = "".join(f"# {printable(line)}\n" for line in [*facts(found), conclusion(found)])
            settings = as_toml({"version": start.version} | players.settings_with(found["settings"]))
            with changing(options.out) as change:
                change.write(page, as_page(*study_page(found)))
                if best:
                    change.write(best, (comments + settings).encode())
            return found

        _search(options, study, players, folder)
        found = write(_findings_in(folder, study))
        if options.ablate or not (options.games or differs_from_the_defaults(found)):
            return found
        played = (found["confirmation"] or {}).get("games", 0)
        contest, games = players.confirmation(found["settings"]), max(options.fresh_games, played)
        out = options.out / confirmation_name(found["settings"])
        standings = run_contest(
            contest, games, out, options.executor, lambda each: report.match_line(each, None), force=options.force
        )
        return write(confirmed(found, report.match_json(standings, None)))


def read_study(path: Path) -> dict[str, Any]:
    """What a study of any release has found so far. It plays nothing and writes nothing."""
    folder = StudyFolder(path)
    try:
        description = folder.stored_description()
    except ValueError as error:
        raise FolderError(f"{folder.description_file} {error}") from None
    if description is None:
        raise FolderError(f"{path} holds no study")
    if description["version"] == 1:
        return trial_findings(folder, description)
    try:
        return _findings_in(folder, Study.model_validate(description))
    except (ValueError, LookupError, TypeError):
        raise FolderError(f"{folder.description_file} is damaged") from None
