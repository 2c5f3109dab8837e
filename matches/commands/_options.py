"""The command-line options that several commands share. This module is quick to import."""

import contextlib
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from matches.support.outputs import force_option

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

MAX_GAMES = 1_000_000
MAX_SECONDS = 1_000_000
SIDES_HELP = """\b
A side is [NAME=]BOT[:SETTINGS], where BOT is one of
  barreleye, random, attacker, trout, oracle, raider, skulker, trickster
  barreleye@REVISION, for a git revision
  FILE.npz, a stand-in for the player that `barreleye fit` fitted
  a file or module, as rc-bot-match takes
The other side is told NAME, or without one the name of the bot's class"""


class Number(click.FloatRange):
    """A range that also refuses NaN."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        return self.fail("nan is not a number.", param, ctx) if math.isnan(number) else number


DURATION = Number(0, MAX_SECONDS, min_open=True)


def combined(*options: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def game_options(seconds: float, increment: float) -> Decorator:
    return combined(
        click.option("--seconds", type=DURATION, default=seconds, help="Each side's clock at the start."),
        click.option("--increment", type=Number(0, MAX_SECONDS), default=increment, help="Seconds added each turn."),
        click.option("--turn-limit", type=click.IntRange(1), help="Draw a game after this many turns by each side."),
        click.option("--setup-seconds", type=DURATION, default=60, help="Limit on each call that is off the clock."),
        click.option("--seed", default=0, help="Decides every game's seeds."),
        click.option("--json", "as_json", is_flag=True, help="Print the report as JSON."),
    )


executor_options = combined(
    click.option("--workers", type=click.IntRange(1, 1024), show_default="one a core", help="Jobs run at once."),
    click.option("--scheduler", metavar="ADDRESS", help="Use the workers of this Dask scheduler, not local processes."),
)
contest_options = combined(
    click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        required=True,
        help="Folder for the games. The same command resumes there.",
    ),
    force_option,
    executor_options,
    game_options(seconds=900, increment=5),
    click.option("--adjudicate", is_flag=True, help="Stop a game once both bots agree on who will win it."),
)


@contextlib.contextmanager
def plain_errors(interrupted: str) -> Iterator[None]:
    """Turns Ctrl-C and a failure of the system, such as a full disk, into a message."""
    try:
        yield
    except KeyboardInterrupt:
        click.echo(f"\n{interrupted}", err=True)
        raise click.exceptions.Exit(130) from None
    except OSError as error:
        raise click.ClickException(str(error)) from None
