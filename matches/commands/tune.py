"""`barreleye tune`."""

import json
from pathlib import Path
from typing import Any

import click

from matches.commands._options import MAX_GAMES, executor_options, plain_errors
from matches.support.extras import needing
from matches.support.outputs import force_option
from matches.support.pages import Table, as_text

MOST_SEARCH_GAMES = 100_000


def _parameters(as_json: bool) -> str:
    from bot.tunables import MECHANISMS, PARAMETERS

    if as_json:
        tables: dict[str, Any] = {"parameters": PARAMETERS.items(), "mechanisms": MECHANISMS.items()}
        return json.dumps({key: {name: each._asdict() for name, each in table} for key, table in tables.items()})
    parameters = [
        [
            name,
            json.dumps(each.default),
            f"{len(each.choices)} choices" if each.choices else f"{each.low:g} to {each.high:g}",
            each.description,
        ]
        for name, each in PARAMETERS.items()
    ]
    mechanisms = [
        [name, f"{each.parameter} = {json.dumps(each.off)}", each.description] for name, each in MECHANISMS.items()
    ]
    blocks = [
        Table(["parameter", "default", "range", "meaning"], parameters),
        Table(["mechanism", "switched off by", "meaning"], mechanisms),
    ]
    return as_text("What `tune` can search, and what `tune --ablate` switches off.", blocks)


def _refuse_beside(option: str, allowed: set[str]) -> None:
    context = click.get_current_context()
    for other in context.command.params:
        if (
            other.name not in allowed
            and context.get_parameter_source(other.name or "") == click.core.ParameterSource.COMMANDLINE
        ):
            raise click.UsageError(f"{other.opts[0]} does not go with {option}, which plays no game")


def _advice(found: dict[str, Any], out: Path) -> str:
    from matches.training.tuning.folder import BEST_FILE, PAGE_FILE

    if found["ablate"]:
        return f"Wrote {out / PAGE_FILE}."
    use = (
        "Name the first in BARRELEYE_CONFIG to play by it"
        if found["gain_shown"]
        else "A larger --budget extends the search"
    )
    return f"Wrote {out / BEST_FILE} and {out / PAGE_FILE}. {use}."


@click.command()
@click.option(
    "--budget",
    type=click.IntRange(1, MOST_SEARCH_GAMES),
    default=1500,
    help="The games of the search, in all. A larger number extends a study.",
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Folder for the study. The same command resumes there.",
)
@click.option(
    "--plan",
    "plan_file",
    type=click.Path(path_type=Path),
    help="A TOML file that chooses the parameters, the opponents and the time for a turn.",
)
@click.option(
    "--games",
    type=click.IntRange(2, MAX_GAMES),
    show_default="as many as --budget, up to 400",
    help="Fresh games of the winner against the defaults.",
)
@click.option("--ablate", is_flag=True, help="Only measure: switch each mechanism off, and give one table.")
@click.option(
    "--show",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Print the study in that folder, and play nothing.",
)
@click.option("--list", "list_all", is_flag=True, help="Print every parameter and mechanism, and play nothing.")
@click.option("--seed", default=0, help="Decides every game's seeds and the values drawn.")
@force_option
@executor_options
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def command(
    budget: int,
    out: Path | None,
    plan_file: Path | None,
    games: int | None,
    ablate: bool,
    show: Path | None,
    list_all: bool,
    seed: int,
    force: bool,
    workers: int | None,
    scheduler: str | None,
    as_json: bool,
) -> None:
    """Measure what each parameter is worth, search for better values, and check them against the defaults.

    It starts from the settings in BARRELEYE_CONFIG, and writes best.toml and report.html.
    """
    if list_all:
        _refuse_beside("--list", {"list_all", "as_json"})
        click.echo(_parameters(as_json))
        return
    if ablate and games:
        raise click.UsageError("--games confirms a winner, and --ablate has none. Give its games with --budget")
    with plain_errors("Stopped. The same command resumes the study."):
        with needing("tune", "barreleye tune"):
            from matches.training.tuning.study import Options, read_study, run_study
        from matches.arena.workers.executor import Executor
        from matches.support.user_settings import user_settings
        from matches.training.tuning.page import study_page
        from matches.training.tuning.plan import read_plan

        if show:
            _refuse_beside("--show", {"show", "as_json"})
            found = read_study(show)
        elif out:
            options = Options(out, budget, games, ablate, seed, force, Executor(workers, scheduler))
            found = run_study(options, read_plan(plan_file), user_settings())
        else:
            raise click.UsageError("give --out, the folder for the study")
    click.echo(json.dumps(found) if as_json else as_text(*study_page(found)))
    if out:
        click.echo(f"\n{_advice(found, out)}", err=as_json)
