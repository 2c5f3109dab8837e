"""Incidents are what went wrong in games: forfeits, logged errors and dead engines. Reports show them."""

from collections.abc import Iterable
from typing import NamedTuple

from matches.arena.results import ColorName, GameResult
from matches.support.text import counted, printable


class Incidents(NamedTuple):
    """How often each kind of incident happened to one side."""

    forfeits: int = 0
    errors: int = 0
    dead_engines: int = 0

    def __str__(self) -> str:
        nouns = ("forfeit", "logged error", "dead engine")
        return ", ".join(counted(number, noun) for number, noun in zip(self, nouns, strict=True) if number)


def incidents_in(result: GameResult, color: ColorName) -> Incidents:
    conduct = getattr(result, color)
    return Incidents(int(bool(result.forfeit) and result.winner != color), conduct.errors, int(conduct.engine_died))


def summed(parts: Iterable[Iterable[int]]) -> Incidents:
    return Incidents(*map(sum, zip(*parts, strict=True)))


def incident_text(sides: Iterable[tuple[str, Incidents]]) -> str:
    """A sentence such as "old had 2 forfeits; new had 1 logged error". It is empty if nothing went wrong."""
    return "; ".join(f"{printable(name)} had {incidents}" for name, incidents in sides if any(incidents))
