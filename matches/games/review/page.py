"""Puts the markup, styles, scripts, pieces and one game's analysis into a single file."""

import base64
import hashlib
from pathlib import Path
from typing import Any

import chess.svg
import pydantic_core

from matches.support.outputs import HTML_COMMENT, Kind
from matches.support.templates import render

ASSETS = Path(__file__).with_name("assets")
SCRIPTS = "dom game words board readout views charts policy decisions advice sidebar steps scrolling main"
HEAD_BYTES = 1000


def _is_page(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    return head.startswith(b"<!doctype html>") and b"<title>Barreleye review</title>" in head


PAGE = Kind("a review page", _is_page, HTML_COMMENT)


def render_page(analysis: dict[str, Any]) -> str:
    """Text from the game enters only as JSON, in which no `<` is left that could end the element."""
    script = "\n".join((ASSETS / f"{name}.js").read_text(encoding="utf-8") for name in SCRIPTS.split())
    return render(
        ASSETS / "page.html",
        pieces="".join(chess.svg.PIECES.values()),
        analysis=pydantic_core.to_json(analysis, inf_nan_mode="null").decode().replace("<", "\\u003c"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
