"""A short document of headings, paragraphs and tables, as text for a terminal or as one page that works offline.

Whatever is put into one is text, never markup.
"""

import html
import math
import os
import re
import unicodedata
import urllib.parse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from matches.support.text import printable

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 1.5rem auto; padding: 0 1rem; color: #1c2430;
  background: #fff; overflow-wrap: break-word; word-break: keep-all; }
h1 { font-size: 1.6rem; line-height: 1.25; }
h2 { font-size: 1.2rem; margin: 2rem 0 .5rem; }
span { display: inline-block; max-width: 100%; text-decoration: inherit; }
.table { container-type: inline-size; overflow-x: auto; margin: .75rem 0; }
table, .table { border-collapse: collapse; font-size: 15px; }
th, td { padding: .3rem .5rem; border-bottom: 1px solid #d8dde4; text-align: left; vertical-align: top; }
th { font-size: .87em; }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
th.number { white-space: normal; }
a { color: #1f5fa8; }
.heat { display: inline-table; table-layout: fixed; width: min(20rem, 100%); margin: .75rem 1.5rem .75rem 0; }
.heat :is(td, th) { padding: 0; height: 2.2rem; font-size: 13px; text-align: center; vertical-align: middle; }
.heat td { border: 1px solid #d8dde4; }
.heat th { border: 0; font-weight: normal; }
.interval { width: 9rem; height: 12px; margin: 0 .25rem; overflow: visible; stroke: currentColor; }
td:has(.interval) { white-space: normal; }
.interval circle { fill: currentColor; }
.gain { color: #1f5fa8; } .loss { color: #b3261e; } .unsure { color: #5c6673; }
caption { text-align: left; font-weight: 600; }
@media (max-width: 700px) {
  table, .table { font-size: 14px; }
  th, td { padding: .3rem .25rem; }
  .heat { margin-right: 0; }
}
"""
# Where a table of this class lacks the room for its columns, each row becomes a block of labelled cells.
CARDS_STYLE = """
@container (width < %(width)dch) {
  .needs-%(width)d {
    &, tbody { display: block; }
    thead { display: none; }
    tr { display: flex; flex-wrap: wrap; gap: 0 1rem; padding: .5rem 0; border-bottom: 1px solid #d8dde4; }
    td { max-width: 100%%; padding: 0; border: 0; text-align: left; white-space: normal; }
    td::before { content: attr(data-head) " "; color: #5c6673; }
  }
}
"""
# Widths are in the CSS unit ch, the width of a digit.
CELL_PADDING, WIDTH_OF_PROSE, WIDTH_OF_BAR = 1, 75, 18
# A line may break after a space, and after a slash in a path.
WORD = re.compile(r"[^ /]+/?|/")


class Heading(NamedTuple):
    text: str


class Link(NamedTuple):
    """To a file beside the page. In a terminal it is its text."""

    text: str
    path: Path  # relative to the page
    fragment: str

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

    def __str__(self) -> str:
        return f"{round(self.estimate):+} [{round(self.low):+}, {round(self.high):+}]"


class Table(NamedTuple):
    heads: Sequence[str]
    rows: Sequence[Sequence[object]]
    cards: bool = False  # it holds prose, so on a phone its rows become blocks even if its columns would fit

    def is_numeric(self, column: int) -> bool:
        return all(isinstance(row[column], int | float | Share | Interval) for row in self.rows)


class Heat(NamedTuple):
    """A chessboard of shares, with White at the bottom."""

    caption: str
    shares: Sequence[float]  # by square


Block = str | Heading | Table | Heat


def _percent(share: float) -> str:
    return f"{100 * share:.0f}" if share > 0.005 else ""


def _ranks(heat: Heat) -> Iterator[tuple[int, Sequence[float]]]:
    return ((rank, heat.shares[8 * rank - 8 : 8 * rank]) for rank in range(8, 0, -1))


def _text_of(block: Block) -> str:
    if isinstance(block, Heading):
        return f"{printable(block.text)}\n{'-' * len(block.text)}"
    if isinstance(block, Heat):
        rows = [f"{rank} " + "".join(f"{_percent(each) or '.':>4}" for each in row) for rank, row in _ranks(block)]
        return "\n".join([printable(block.caption), *rows, "  " + "".join(f"{file:>4}" for file in "abcdefgh")])
    if isinstance(block, Table):
        cells = [list(map(printable, row)) for row in (block.heads, *block.rows)]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        forms = (f"{{:{'>' if block.is_numeric(column) else '<'}{width}}}" for column, width in enumerate(widths))
        line = "  ".join(forms)
        return "\n".join(line.format(*row).rstrip() for row in cells)
    return printable(block)


def as_text(title: str, blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_text_of, [title, *blocks]))


def _escaped(value: object) -> str:
    return html.escape(printable(value))


def _unbroken(word: str) -> str:
    """A browser would break a move or a name at its hyphen. In a span it breaks only if it is longer than a line."""
    markup = html.escape(word)
    return (f"<span>{markup}</span>" if "-" in word[1:] else markup) + "<wbr>" * word.endswith("/")


def _flowing(value: object) -> str:
    text = WORD.sub(lambda word: _unbroken(word[0]), printable(value))
    if isinstance(value, Link):
        address = urllib.parse.quote(os.fsencode(value.path.as_posix()))
        return f'<a href="./{address}#{urllib.parse.quote(value.fragment)}">{text}</a>'
    return text


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 2
    return 1.5 if letter in "mwMW%@" else 1.2 if letter.isupper() else 0.6 if letter in "fijlrt-.,:()" else 1


def _least_width(cell: object) -> float:
    if isinstance(cell, Interval):
        return WIDTH_OF_BAR
    return max((sum(map(_letter_width, word)) for word in WORD.findall(printable(cell))), default=0)


def _width_needed(table: Table) -> int:
    """An estimate of the width at which no word is broken. A table that it underrates scrolls in its own frame."""
    widths = (max(map(_least_width, column)) for column in zip(table.heads, *table.rows, strict=True))
    return max(math.ceil(sum(width + CELL_PADDING for width in widths)), WIDTH_OF_PROSE * table.cards)


def _drawn(cell: Interval) -> str:
    """Its figures, and beside or below them a bar with a tick at zero."""
    estimate, low, high = (f"{min(max(0.5 + 0.5 * each / cell.reach, 0), 1):.1%}" for each in cell[:3])
    kind = "gain" if cell.low > 0 else "loss" if cell.high < 0 else "unsure"
    marks = f'<line x1="{low}" x2="{high}" y1="6" y2="6" stroke-width="2"/><circle cx="{estimate}" cy="6" r="3"/>'
    zero = '<line class="unsure" x1="50%" x2="50%" y2="12"/>'
    return f'<span>{cell}</span> <svg class="interval {kind}" aria-hidden="true">{zero}{marks}</svg>'


def _cell_markup(cell: object) -> str:
    return _drawn(cell) if isinstance(cell, Interval) else _flowing(cell)


def _table_markup(table: Table) -> str:
    columns = [(head, "number" * table.is_numeric(column)) for column, head in enumerate(table.heads)]
    heads = "".join(f'<th class="{kind}">{_flowing(head)}' for head, kind in columns)
    rows = (
        "<tr>"
        + "".join(
            f'<td class="{kind}" data-head="{_escaped(head)}">{_cell_markup(cell)}'
            for (head, kind), cell in zip(columns, row, strict=True)
        )
        for row in table.rows
    )
    opening = f'<div class="table"><table class="needs-{_width_needed(table)}"><thead><tr>{heads}<tbody>'
    return "\n".join([opening, *rows, "</table></div>"])


def _heat_markup(heat: Heat) -> str:
    most = max(heat.shares) or 1
    rows = (
        f"<tr><th>{rank}"
        + "".join(f'<td style="background: rgb(240 140 40 / {each / most:.2f})">{_percent(each)}' for each in row)
        for rank, row in _ranks(heat)
    )
    files = "<tr><th>" + "".join(f"<th>{file}" for file in "abcdefgh")
    return "\n".join([f'<table class="heat"><caption>{_escaped(heat.caption)}</caption>', *rows, files, "</table>"])


def _markup_of(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h2>{_flowing(block.text)}</h2>"
    if isinstance(block, Heat):
        return _heat_markup(block)
    return _table_markup(block) if isinstance(block, Table) else f"<p>{_flowing(block)}</p>"


def as_page(title: str, blocks: Sequence[Block]) -> bytes:
    """It has no script, and loads nothing."""
    body = "\n".join(map(_markup_of, blocks))
    widths = sorted({_width_needed(block) for block in blocks if isinstance(block, Table)})
    style = STYLE + "".join(CARDS_STYLE % {"width": width} for width in widths)
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<link rel="icon" href="data:,"><title>{_escaped(title)}</title><style>{style}</style>
<h1>{_flowing(title)}</h1>
{body}
</html>
""".encode()
