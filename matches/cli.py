"""The `barreleye` command."""

import errno
import importlib
import pkgutil
from typing import Any

import click

from matches import commands
from tree_builder.version import VERSION

EPILOG = """
`barreleye COMMAND --help` gives a command's options, limits and JSON keys.

\b
A command that reads several games says on standard error which files it
left out, and --json counts them:
  unreadable       Files that are no game, contradict themselves or pass a
                   limit. Each is named with the cause. The others go on,
                   and the exit status is 1.
  copies           Files of games that are counted from another file.
  without_history  Decision records with no true board. Only `report` counts
                   their games.
  skipped          Archives other than zip, broken links, and links back to
                   a folder that holds them.
"""


class LazyCommands(click.Group):
    """Imports only the subcommand that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(commands.__path__))
        return sorted(name for name in names if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{commands.__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        """A failure of the system, such as a full disk, is a message in every command."""
        try:
            return super().invoke(ctx)
        except OSError as error:
            if error.errno == errno.EPIPE:  # click ends quietly when the reader of its output has gone.
                raise
            raise click.ClickException(str(error)) from None


@click.group(
    cls=LazyCommands, epilog=EPILOG, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(VERSION)
def main() -> None:
    """Offline tools of Barreleye, a bot for Reconnaissance Blind Chess."""
