"""Finds Stockfish: teacher, yardstick and the engine of some opponents."""

import os
import re
import shutil
import subprocess

import click

STOCKFISH_VARIABLE = "STOCKFISH_EXECUTABLE"
DEBIAN_GAMES_FOLDER = "/usr/games"
GREETING_SECONDS = 60


class StockfishMissingError(click.ClickException):
    """Stockfish is needed and cannot be found."""


def find_stockfish() -> str:
    """The program that STOCKFISH_EXECUTABLE names, or else `stockfish` on PATH or where Debian installs it."""
    named = os.environ.get(STOCKFISH_VARIABLE)
    found = shutil.which(named or "stockfish", path=os.pathsep.join([*os.get_exec_path(), DEBIAN_GAMES_FOLDER]))
    if found:
        return found
    if named:
        raise StockfishMissingError(f"{STOCKFISH_VARIABLE} is {named!r}, which is not an executable file")
    raise StockfishMissingError(
        f"Stockfish is not on PATH: install it (apt install stockfish) or set {STOCKFISH_VARIABLE} to its path"
    )


def engine_name(executable: str) -> str:
    """The name that the engine gives itself, such as "Stockfish 15.1"."""
    try:
        said = subprocess.run([executable], input=b"uci\nquit\n", capture_output=True, timeout=GREETING_SECONDS).stdout
    except subprocess.TimeoutExpired:
        said = b""
    if not (name := re.search(rb"^id name (.+)", said, re.M)):
        raise StockfishMissingError(f"{executable} does not answer as Stockfish does")
    return name[1].decode(errors="replace").strip()
