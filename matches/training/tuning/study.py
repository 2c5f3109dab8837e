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
from matches.arena.incidents import blame, summed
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
from matches.training.tuning.page import conclusion, facts, study_sheet
from matches.training.tuning.plan import Plan
from matches.training.tuning.players import Players
from matches.training.tuning.search import Search
from matches.training.tuning.space import Axis
from matches.training.tuning.trials import trial_findings

MOST_FRESH_GAMES = 400  # unless more are asked for


class Order(NamedTuple):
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


def _search(order: Order, study: Study, players: Players, folder: StudyFolder) -> None:
    stored = folder.outcomes(study)
    if not (numbers := [number for number in range(1, order.budget + 1) if number not in stored]):
        return
    outcomes = list(stored.values())
    search = Search(study.axes, study.plan["opponents"], order.seed, order.ablate)
    search.add(outcome.game for outcome in outcomes if outcome.counts)
    troubled = [each for each in outcomes if any(each.our_mishaps) or any(each.their_mishaps)]

    def show(outcome: Outcome, bar: "tqdm[Any]") -> None:
        if any(outcome.our_mishaps) or any(outcome.their_mishaps):
            troubled.append(outcome)
        ours, theirs = summed(each.our_mishaps for each in troubled), summed(each.their_mishaps for each in troubled)
        bar.set_postfix_str(blame([("the tuned bot", ours), ("its opponents", theirs)]), refresh=False)
        bar.update()

    with order.executor.open() as workers:
        seconds = statistics.fmean(each.seconds for each in outcomes) if outcomes else players.usual_seconds()
        say(_forecast(len(numbers), order.fresh_games, seconds, workers.count))
        with progress_bar(len(stored) + len(numbers), len(stored)) as bar:
            play_games(search, numbers, players, workers, folder, lambda outcome: show(outcome, bar))


def _findings_in(folder: StudyFolder, study: Study) -> dict[str, Any]:
    found = findings(study, list(folder.outcomes(study).values()))
    return confirmed(found, folder.confirmation_report(confirmation_name(found["settings"])))


def run_study(order: Order, plan: Plan, start: Settings) -> dict[str, Any]:
    axes = plan.ablation_axes(start) if order.ablate else plan.axes(start)
    with contextlib.ExitStack() as stack:
        players = Players(plan, start, axes, order.seed, Path(stack.enter_context(tempfile.TemporaryDirectory())))
        identity = players.identity()
        study = _study(plan, axes, order.ablate, identity["start"])
        description = study.model_dump(mode="json") | identity | {"seed": order.seed}
        folder = stack.enter_context(claimed_folder(StudyFolder(order.out), description, order.force))
        page = stack.enter_context(claimed(order.out / PAGE_FILE, PAGE, order.force))
        best = None if order.ablate else stack.enter_context(claimed(order.out / BEST_FILE, BEST, order.force))

        def write(found: dict[str, Any]) -> dict[str, Any]:
            comments = "".join(f"# {printable(line)}\n" for line in [*facts(found), conclusion(found)])
            settings = as_toml({"version": start.version} | players.settings_with(found["settings"]))
            with changing(order.out) as change:
                change.write(page, as_page(*study_sheet(found)))
                if best:
                    change.write(best, (comments + settings).encode())
            return found

        _search(order, study, players, folder)
        found = write(_findings_in(folder, study))
        if order.ablate or not (order.games or differs_from_the_defaults(found)):
            return found
        played = (found["confirmation"] or {}).get("games", 0)
        contest, games = players.confirmation(found["settings"]), max(order.fresh_games, played)
        out = order.out / confirmation_name(found["settings"])
        standings = run_contest(
            contest, games, out, order.executor, lambda each: report.match_line(each, None), force=order.force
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
