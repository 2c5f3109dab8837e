"""Text from a user's file, made safe to show."""


def printable(value: object) -> str:
    """A name from a file cannot end a line, steer the terminal or reverse what follows it."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(value))


def printable_lines(text: str) -> str:
    """For text of several lines, such as a traceback. All but the first are indented, so none passes for our own."""
    return "\n  ".join(map(printable, text.rstrip("\n").split("\n")))
