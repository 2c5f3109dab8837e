"""Where a player senses, at which stage of the game, and on what occasions."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import chess

from matches.games.replay.players import Seat
from matches.games.replay.plies import Ply, window_of

STAGE_STARTS = (1, 2, 3, 4, 7, 16, 31)  # turns
# One endless game must not outweigh the rest.
TURNS_PER_GAME = 100
HABITS = {
    "no_sense": "Makes no sense",
    "on_edge": "Centres it on the edge of the board",
    "own_king": "Has its own king in the window",
    "their_king": "Has the opposing king in the window",
    "capture_square": "After losing a piece, looks at that square",
    "quiet_move": "After a move that took nothing, sees where it went",
    "own_target": "Looks at the square to which it then moves",
}


def _habits(ply: Ply, previous: Ply | None) -> Iterator[tuple[str, bool]]:
    """Each habit for which the turn was an occasion, and whether it showed."""
    window, board = window_of(ply.sense), ply.board
    yield "no_sense", ply.sense is None
    yield "on_edge", 0 < len(window) < 9
    yield "own_king", bool(window & board.pieces(chess.KING, board.turn))
    yield "their_king", bool(window & board.pieces(chess.KING, not board.turn))
    if previous and previous.move and previous.move.taken:
        if previous.move.capture_square is None:
            yield "quiet_move", previous.move.taken.to_square in window
        else:
            yield "capture_square", previous.move.capture_square in window
    if ply.move and ply.move.requested:
        yield "own_target", ply.move.requested.to_square in window


def _by_name(centres: Counter[int | None]) -> dict[str, int]:
    named = {"none" if square is None else chess.square_name(square): count for square, count in centres.items()}
    return dict(sorted(named.items(), key=lambda item: (-item[1], item[0])))


class Senses:
    def __init__(self) -> None:
        self._centres: dict[tuple[chess.Color, int], Counter[int | None]] = defaultdict(Counter)  # by colour and stage
        self._habits: Counter[tuple[str, bool]] = Counter()

    def add(self, seat: Seat) -> None:
        plies = seat.game.plies[: 2 * TURNS_PER_GAME]
        for number in range(not seat.color, len(plies), 2):
            stage = bisect.bisect(STAGE_STARTS, number // 2 + 1) - 1
            self._centres[seat.color, stage][plies[number].sense] += 1
            self._habits.update(_habits(plies[number], plies[number - 1] if number else None))

    def _of_color(self, color: chess.Color) -> dict[str, Any]:
        ends = [*(start - 1 for start in STAGE_STARTS[1:]), TURNS_PER_GAME]
        centres = [self._centres[color, stage] for stage in range(len(STAGE_STARTS))]
        stages = zip(STAGE_STARTS, ends, centres, strict=True)
        return {
            "centres": _by_name(sum(centres, Counter())),
            "stages": [{"turns": [start, end], "centres": _by_name(each)} for start, end, each in stages if each],
        }

    def figures(self) -> dict[str, Any]:
        habits = {
            habit: {"turns": (times := self._habits[habit, True]) + self._habits[habit, False], "times": times}
            for habit in HABITS
        }
        return {chess.COLOR_NAMES[color]: self._of_color(color) for color in chess.COLORS} | {"habits": habits}
