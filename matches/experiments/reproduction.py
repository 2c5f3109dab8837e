"""Runs the experiments into a folder, and draws and sums up their results."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from matches.experiments.figures import FIGURES, draw_figures
from matches.experiments.paper.checks import check_jobs
from matches.experiments.paper.comparisons import curve_jobs, stopping_jobs
from matches.experiments.paper.jobs import Job, Row
from matches.experiments.paper.rbc import rbc_jobs
from matches.experiments.paper.store import result_of, stored_result
from matches.experiments.tables import summary
from matches.support.identity import PLAYING_PACKAGES, code_digest
from matches.support.outputs import HTML_COMMENT, Kind, changing, claimed, locked, read_at_most
from matches.support.progress import progress

EXPERIMENTS = {"checks": check_jobs, "stopping": stopping_jobs, "curves": curve_jobs, "rbc": rbc_jobs}
SUMMARY_FILE = "summary.md"
LARGEST_OUTPUT_MB = 16


def _is_headed_tables(path: Path) -> bool:
    return bool(re.fullmatch(rb"(## .*\n\n(\| .*\n)+\n?)+", read_at_most(path, LARGEST_OUTPUT_MB)))


def _is_plot(path: Path) -> bool:
    return b"Software\0Matplotlib" in read_at_most(path, LARGEST_OUTPUT_MB)


# The summary's name is stored in its last line, so it stays as earlier releases wrote it.
SUMMARY, FIGURE = Kind("a summary of studies", _is_headed_tables, HTML_COMMENT), Kind("a figure", _is_plot)


def reproduce(
    jobs: Sequence[Job], folder: Path, force: bool = False, other_experiments: Sequence[Sequence[Job]] = ()
) -> list[Path]:
    """Runs the jobs whose results are not yet in `folder`. Returns the summary's path and the figures'.

    These also show any of `other_experiments` that is complete there. An earlier summary's other figures go with it.
    """
    (runs := folder / "runs").mkdir(parents=True, exist_ok=True)
    rows: dict[str, list[Row]] = defaultdict(list)
    code = code_digest([*PLAYING_PACKAGES, "matches/experiments"])
    with contextlib.ExitStack() as stack:
        stack.enter_context(locked(runs / ".lock", f"another `barreleye reproduce` is running in {folder}"))
        complete = [
            experiment for experiment in other_experiments if all(stored_result(job, runs, code) for job in experiment)
        ]
        jobs = [*jobs, *(job for experiment in complete for job in experiment)]
        names = {job.function.__name__ for job in jobs}
        kinds = {SUMMARY_FILE: SUMMARY} | {name: FIGURE for name, (job, _) in FIGURES.items() if job in names}
        outputs = {name: stack.enter_context(claimed(folder / name, kind, force)) for name, kind in kinds.items()}
        for job in (bar := progress(jobs, unit=" jobs")):
            bar.set_postfix_str(" ".join(map(str, [job.function.__name__, *job.arguments.values()][:4])))
            rows[job.function.__name__].append(result_of(job, runs, code, force))
        with changing(folder) as change:
            for name, (shown, _) in FIGURES.items():
                was_run = any(runs.glob(f"{shown}_*.json")) and (folder / SUMMARY_FILE).exists()
                if was_run and name not in outputs and not FIGURE.objection(folder / name):
                    change.remove(folder / name)
            for name, content in (draw_figures(rows) | {SUMMARY_FILE: summary(rows).encode()}).items():
                change.write(outputs[name], content)
    return [folder / name for name in outputs]
