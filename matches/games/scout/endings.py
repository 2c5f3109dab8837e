"""How a player's lost games ended, on the clock or on the board."""

import statistics
from typing import Any, NamedTuple

from matches.games.replay.parsing import ADJUDICATED
from matches.games.replay.players import Seat
from matches.games.replay.plies import squares_shown
from matches.games.replay.positions import checkers, material_lead
from matches.games.replay.scores import last_turn, outcome_of
from matches.games.scout.misses import can_escape

ENDINGS = {
    "clock": "Ran out of time",
    "resigned": "Resigned or forfeited",
    "adjudicated": "Was judged lost by both sides",
    "mated": "Had no move that saved its king",
    "check_unseen": "Stayed in a check that it had not sensed",
    "check_seen": "Stayed in a check that it had been shown",
    "moved_into_check": "Moved into check",
}
PIECE_DOWN = -3


class Ending(NamedTuple):
    game: str
    kind: str
    turn: int
    material_lead: int  # in pawns, as that turn began


def _ending(seat: Seat) -> Ending:
    plies, color = seat.game.plies, seat.color
    moved = [number for number in range(not color, len(plies), 2) if plies[number].move]
    end = plies[-1].board_after() if plies else None
    if end is None or end.king(color) is not None or not moved:
        kind = {"TIMEOUT": "clock", ADJUDICATED: "adjudicated"}.get(seat.game.win_reason or "", "resigned")
        return Ending(str(seat.path), kind, last_turn(seat.game, color), material_lead(end, color) if end else 0)
    last = plies[moved[-1]]
    attackers = checkers(last.board, color)
    if not can_escape(last.board):
        kind = "mated"
    elif not attackers:
        kind = "moved_into_check"
    else:
        kind = "check_seen" if attackers & squares_shown(plies, moved[-1]) else "check_unseen"
    return Ending(str(seat.path), kind, moved[-1] // 2 + 1, material_lead(last.board, color))


def _summed(endings: list[Ending]) -> dict[str, Any]:
    return {
        "games": len(endings),
        "median_turn": statistics.median_low(each.turn for each in endings) if endings else None,
        "a_piece_down": sum(each.material_lead <= PIECE_DOWN for each in endings),
    }


class Endings:
    def __init__(self) -> None:
        self._endings: list[Ending] = []

    def add(self, seat: Seat) -> None:
        if outcome_of(seat.game, seat.color) == "losses":
            self._endings.append(_ending(seat))

    def figures(self) -> dict[str, Any]:
        by_kind = {kind: [each for each in sorted(self._endings) if each.kind == kind] for kind in ENDINGS}
        on_time = [{"game": game, "turn": turn, "material_lead": lead} for game, _, turn, lead in by_kind["clock"]]
        return {"endings": {kind: _summed(endings) for kind, endings in by_kind.items()}, "clock_losses": on_time}
