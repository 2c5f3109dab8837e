"""`barreleye reproduce`."""

import importlib.util
import json
from pathlib import Path

import click

from matches.commands._options import plain_errors
from matches.support.extras import needing
from matches.support.outputs import force_option

EXPERIMENT_NAMES = ("checks", "stopping", "curves", "rbc")

EPILOG = """
It writes the figures, summary.md with every table and tuned constant, and a JSON file for each job. It refuses a job's
file that other code made. The summary and the figures change together, and show every experiment that is complete in
the folder at that size. It needs the extra `plots`, and the extra `openspiel` for the speed check.

Every learner, the paper's included, tries 1/9, 1/3, 1, 3 and 9 times its default constant on each game, on seeds that
no figure uses. Times are processor time, and a figure after ± is a standard error.
"""


@click.command(epilog=EPILOG)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the results and figures. The same command resumes there.",
)
@click.option("--quick", is_flag=True, help="Fewer episodes and seeds: under five minutes.")
@click.option(
    "--only",
    multiple=True,
    type=click.Choice(EXPERIMENT_NAMES),
    help="Run just this experiment; may be repeated. checks: default options against known answers. "
    "stopping: stopping times. curves: value gap and regret. rbc: positions from self-play.",
)
@force_option
@click.option("--json", "as_json", is_flag=True, help="Print the files written as a JSON object.")
def command(out: Path, quick: bool, only: tuple[str, ...], force: bool, as_json: bool) -> None:
    """Run the paper's comparisons over many seeds, and draw them."""
    with needing("plots", "barreleye reproduce"):
        importlib.import_module("matplotlib")
    from matches.experiments.reproduction import EXPERIMENTS, reproduce

    experiments = [name for name in EXPERIMENT_NAMES if name in only or not only]
    if "checks" in experiments and importlib.util.find_spec("pyspiel") is None:
        click.echo(
            "The speed check is left out. In Barreleye's folder, use uv run --extra openspiel, "
            "or run pip install '.[openspiel]'",
            err=True,
        )
    jobs = [job for name in experiments for job in EXPERIMENTS[name](quick)]
    others = [EXPERIMENTS[name](quick) for name in EXPERIMENT_NAMES if name not in experiments]
    try:
        with plain_errors("Stopped. The same command resumes."):
            summary, *figures = map(str, reproduce(jobs, out, force, others))
    except ValueError as error:
        raise click.ClickException(str(error)) from error
    written = json.dumps({"version": 1, "summary": summary, "figures": figures})
    click.echo(written if as_json else "\n".join([summary, *figures]))
