"""The first moves that a player requests with each colour, and what came of them."""

from collections import defaultdict
from typing import Any

import chess

from matches.games.replay.players import Seat
from matches.games.replay.scores import Score, outcome_of
from matches.support.notation import move_name

LINE_MOVES = 3


def _ranked(scores: dict[tuple[str, ...], Score]) -> list[dict[str, Any]]:
    lines = [{"moves": list(line), **scores[line].totals} for line in sorted(scores)]
    return sorted(lines, key=lambda line: -line["games"])


class Openings:
    def __init__(self) -> None:
        self._firsts: dict[chess.Color, dict[tuple[str, ...], Score]] = defaultdict(lambda: defaultdict(Score))
        self._lines: dict[chess.Color, dict[tuple[str, ...], Score]] = defaultdict(lambda: defaultdict(Score))

    def add(self, seat: Seat) -> None:
        own = seat.game.plies[not seat.color : 2 * LINE_MOVES : 2]
        if line := tuple(move_name(ply.board, ply.move.requested) for ply in own if ply.move):
            outcome = outcome_of(seat.game, seat.color)
            self._firsts[seat.color][line[:1]].add(outcome)
            self._lines[seat.color][line].add(outcome)

    def figures(self) -> dict[str, Any]:
        return {
            chess.COLOR_NAMES[color]: {
                "first_moves": _ranked(self._firsts[color]),
                "lines": _ranked(self._lines[color]),
            }
            for color in chess.COLORS
        }
