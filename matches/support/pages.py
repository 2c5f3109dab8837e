"""A page is a title and a list of headings, paragraphs and tables. It is shown in a terminal, or as offline HTML.

Whatever is put on a page stays text, and never becomes markup.
"""

import math
import os
import re
import unicodedata
import urllib.parse
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matches.support.templates import render
from matches.support.text import aligned, printable

TEMPLATE = Path(__file__).with_name("assets") / "page.html"
# Widths are in the CSS unit ch, the width of a digit.
CELL_PADDING, WIDTH_OF_PROSE, WIDTH_OF_BAR = 1, 75, 18
# A line may break after a space, and after a slash in a path.
WORD = re.compile(r"( *)([^ /]+/?|/)")


class Heading(NamedTuple):
    text: str


class Link(NamedTuple):
    """A link to a file beside the page. A terminal shows only its text."""

    text: str
    path: Path  # relative to the page
    fragment: str

    @property
    def address(self) -> str:
        return f"./{urllib.parse.quote(os.fsencode(self.path.as_posix()))}#{urllib.parse.quote(self.fragment)}"

    def __str__(self) -> str:
        return self.text


class Share(NamedTuple):
    part: float
    whole: float

    def __str__(self) -> str:
        return f"{self.part / self.whole:.0%}" if self.whole else "-"


class Interval(NamedTuple):
    """An estimate with its bounds. A page also draws it, on a scale from -reach to reach."""

    estimate: float
    low: float
    high: float
    reach: float

    def place(self, value: float) -> str:
        """Where a value lies on that scale, as a CSS percentage."""
        return f"{min(max(0.5 + 0.5 * value / self.reach, 0), 1):.1%}"

    def __str__(self) -> str:
        return f"{round(self.estimate):+} [{round(self.low):+}, {round(self.high):+}]"


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 2
    return 1.5 if letter in "mwMW%@" else 1.2 if letter.isupper() else 0.6 if letter in "fijlrt-.,:()" else 1


def _words(value: object) -> list[tuple[str, str]]:
    """Each word of a value's text, after the spaces that precede it."""
    return WORD.findall(printable(value))


def _least_width(cell: object) -> float:
    if isinstance(cell, Interval):
        return WIDTH_OF_BAR
    return max((sum(map(_letter_width, word)) for _, word in _words(cell)), default=0)


class Table(NamedTuple):
    heads: Sequence[str]
    rows: Sequence[Sequence[object]]
    cards: bool = False  # it holds prose, so on a phone its rows become blocks even if its columns would fit

    @property
    def numeric_columns(self) -> list[bool]:
        columns = zip(self.heads, *self.rows, strict=True)
        return [all(isinstance(cell, int | float | Share | Interval) for cell in cells) for _, *cells in columns]

    @property
    def width_needed(self) -> int:
        """An estimate of the width at which no word is broken. If it is too low, the table scrolls in its frame."""
        widths = (max(map(_least_width, column)) for column in zip(self.heads, *self.rows, strict=True))
        return max(math.ceil(sum(width + CELL_PADDING for width in widths)), WIDTH_OF_PROSE * self.cards)


class Heat(NamedTuple):
    """A heat map of a chessboard, with White at the bottom."""

    caption: str
    shares: Sequence[float]  # by square

    @property
    def ranks(self) -> list[tuple[int, list[tuple[float, str]]]]:
        """From the eighth rank down: its number, and each square's share with its label in percent."""
        squares = [(share, f"{100 * share:.0f}" if share > 0.005 else "") for share in self.shares]
        return [(rank, squares[8 * rank - 8 : 8 * rank]) for rank in range(8, 0, -1)]


Block = str | Heading | Table | Heat


def _text_of(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{printable(block.text)}\n{'-' * len(block.text)}"
    if isinstance(block, Heat):
        rows = [f"{rank} " + "".join(f"{label or '.':>4}" for _, label in squares) for rank, squares in block.ranks]
        return "\n".join([printable(block.caption), *rows, "  " + "".join(f"{file:>4}" for file in "abcdefgh")])
    if isinstance(block, Table):
        return aligned([block.heads, *block.rows], block.numeric_columns)
    return printable(block)


def as_text(title: str, blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_text_of, [title, *blocks]))


def as_page(title: str, blocks: Sequence[Block]) -> bytes:
    """One HTML file, which has no script and loads nothing."""
    widths = sorted({block.width_needed for block in blocks if isinstance(block, Table)})
    helpers = {"words": _words, "kind": lambda value: type(value).__name__}
    return render(TEMPLATE, title=title, blocks=blocks, widths=widths, **helpers).encode()
