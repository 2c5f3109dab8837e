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

EPILOG = """
A parameter has "no effect shown" unless some value stands out at the 95% level, allowing for how many values it has, or
the search moves it. A gain is shown only if the 95% interval of the fresh games lies above 50%, which equal bots manage
at most 2.5% of the time. Without --games, none are played if the winner is the defaults. --force deletes a study that
differs from the one asked for.

\b
A plan is a TOML file of up to 64 KB, in which every key is optional:
  version            The format, 2.
  settings           The parameters to tune, from --list. A number is tried
                     at nine values across its range, at its default and at
                     its start. By default they are all the settings in the
                     list but learner and book_visits, or none beside
                     [values].
  [values]           Parameters to try at just these values, up to 32 each,
                     and at their start.
  opponents          Sides, which take turns for two games each. Name one
                     twice for twice the games. A plain "barreleye" is
                     self-play, and the default.
  seconds_per_turn   Barreleye's time in every game, so that a slower value
                     pays for its time; 0.2 by default. At 0.1 the opponent
                     model's deep features are skipped on about half of the
                     turns, and at 0.2 on under a tenth.
  rollouts_per_turn  A work budget instead. It does not mind a busy machine,
                     but charges no value for its time. Below 100, parts of
                     the opponent model are skipped.
  turn_limit         Draws a game after that many turns; 100 by default.
  adjudicate         Stops a game once both sides agree on its winner; true
                     by default. A bot that gives no chance of winning, such
                     as a release before 0.3.0, is played to the end.

With several opponents, each effect is given for each and for all. A game of self-play tells about four times as much as
one against another bot of equal strength, and games against a bot that always loses tell nothing. A game in which
another bot forfeited, or its engine died, is left out.

With --ablate, each mechanism is off for one side of a game with a chance of a half. So a side keeps about three
quarters of them, and an effect is a mean over such bots. A plan's `settings` narrows it to the mechanisms that those
parameters switch off. Nothing is moved or confirmed.

\b
Keys of --json:
  version, ablate, budget
                   The format (2), whether it is an ablation, and the time
                   or work for a turn.
  games, left_out  The games of the search, and those left out.
  opponents        `games` and `points` by opponent.
  effects          By parameter: `start`, `shown`, and `values`, each with
                   `value`, `elo`, `elo_interval` and `time`. `by_opponent`
                   has `shown` and `values` for each. An ablation adds
                   `mechanism` and `description`.
  settings         The winner's value of each parameter that was searched.
  changes          `value`, `start` and `default` of all that differs from
                   the defaults or from the start, searched or not.
  gain_shown, confirmation
                   The verdict, and the report of the fresh match or null.
  forfeits         Those of either side in the search.
  mishaps          `forfeits`, `errors` and `dead_engines` of the `tuned`
                   side and of its `opponents`.

--show reads a study of any release, finished or not. One of format 1 kept its trials in study.sqlite, of up to 2 GB,
and cannot be extended. In place of the games and effects its JSON has `trials`, `pruned`, `best_trial`, `best_score`,
`tied_trials` and `all_trials`.
"""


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


@click.command(epilog=EPILOG)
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
