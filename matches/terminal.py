"""Several lines of a bot's text, made safe to print."""

from matches.text import printable


def printable_lines(text: str) -> str:
    """For text of several lines, such as a traceback. All but the first are indented, so none passes for our own."""
    return "\n  ".join(map(printable, text.rstrip("\n").split("\n")))
