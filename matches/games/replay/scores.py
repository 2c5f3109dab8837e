"""How a recorded game ended, and a player's score over several."""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any, Literal

import chess

from matches.arena.statistics import estimate
from matches.games.replay.reading import RecordedGame

Outcome = Literal["wins", "draws", "losses", "unfinished"]
POINTS = {"wins": 1.0, "draws": 0.5, "losses": 0.0}


def outcome_of(game: RecordedGame, color: chess.Color) -> Outcome:
    """How the game ended for one side. A game of 2019 names no winner, but shows whose king was taken."""
    winner = game.winner
    if winner is None and game.plies and (end := game.plies[-1].board_after()).kings.bit_count() == 1:
        winner = end.king(chess.WHITE) is not None
    if winner is None:
        return "draws" if game.win_reason else "unfinished"
    return "wins" if winner == color else "losses"


def last_turn(game: RecordedGame, color: chess.Color) -> int:
    """The number, from 1, of the side's last turn on record. A turn that ended before its sense is not on record."""
    return max(len(game.plies[not color :: 2]), 1)


class Score:
    def __init__(self) -> None:
        self.counts: dict[str, int] = dict.fromkeys((*POINTS, "unfinished"), 0)
        self._pairs: dict[Hashable, list[float]] = defaultdict(list)

    def add(self, outcome: Outcome, pair: Hashable = None) -> None:
        """The two games of a `pair` shared their seeds, and are not independent."""
        self.counts[outcome] += 1
        if outcome in POINTS:
            self._pairs[object() if pair is None else pair].append(POINTS[outcome])

    @property
    def totals(self) -> dict[str, Any]:
        return {"games": sum(self.counts.values()), **self.counts}

    @property
    def figures(self) -> dict[str, Any]:
        """The totals, and the mean score of the finished games with its 95% interval."""
        if not self._pairs:
            return self.totals | {"score": None, "score_interval": None}
        score, low, high, _ = estimate(list(self._pairs.values()))
        return self.totals | {"score": round(score, 4), "score_interval": [round(low, 4), round(high, 4)]}


def results_text(totals: dict[str, Any]) -> str:
    return "+{wins} ={draws} -{losses}".format_map(totals)


def score_text(figures: dict[str, Any]) -> str:
    """Writes `Score.figures` as a line of text."""
    text = results_text(figures)
    if figures["score"] is not None:
        text += ", score {:.1%} (95% interval {:.1%} to {:.1%})".format(figures["score"], *figures["score_interval"])
    return text + (f"; {figures['unfinished']} more with no result" if figures["unfinished"] else "")
