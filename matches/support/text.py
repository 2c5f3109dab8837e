"""Text for a terminal. Whatever comes from a user's file is made safe to show."""

from collections.abc import Sequence

import click


def printable(value: object) -> str:
    """Escapes control characters, so that a name from a file cannot end a line or steer the terminal."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(value))


def printable_lines(text: str) -> str:
    """Makes several lines printable, such as a traceback. All but the first are indented, so none passes for ours."""
    return "\n  ".join(map(printable, text.rstrip("\n").split("\n")))


class PrintableError(click.ClickException):
    """An error whose message may quote a user's file or a bot's traceback."""

    def format_message(self) -> str:
        return printable_lines(self.message)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def aligned(rows: Sequence[Sequence[object]], right: Sequence[bool] | None = None) -> str:
    """A table. `right` says which columns are set to the right: by default, all but the first."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    right = right or [column > 0 for column in range(len(widths))]
    line = "  ".join(f"{{:{'>' if is_right else '<'}{width}}}" for is_right, width in zip(right, widths, strict=True))
    return "\n".join(line.format(*row).rstrip() for row in cells)
