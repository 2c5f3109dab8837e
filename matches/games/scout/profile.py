"""Gathers the figures of `scout`, one game at a time. They are its JSON."""

from typing import Any

import chess

from bot.settings import Settings
from matches.games.replay.names import commonest
from matches.games.replay.players import each_seat, settings_against
from matches.games.replay.reading import GameFiles
from matches.games.replay.scores import Score, outcome_of
from matches.games.scout.endings import Endings
from matches.games.scout.memory import learned_of
from matches.games.scout.misses import Misses
from matches.games.scout.openings import Openings
from matches.games.scout.prediction import Prediction
from matches.games.scout.roster import roster
from matches.games.scout.senses import Senses

SCOUT_VERSION = 1


class Scout:
    def __init__(self, files: GameFiles) -> None:
        self._files = files

    def _with_notes(self, figures: dict[str, Any]) -> dict[str, Any]:
        return {"version": SCOUT_VERSION, **figures, **self._files.left_out}

    def everyone(self) -> dict[str, Any]:
        players = roster(each_seat(self._files))
        return self._with_notes({"games": sum(each["games"] for each in players) // 2, "players": players})

    def profile(self, settings: Settings) -> dict[str, Any]:
        """Of the one player whose games these are."""
        (player,) = self._files.players
        score, by_color, names = Score(), {color: Score() for color in chess.COLORS}, []
        openings, senses, misses, endings = Openings(), Senses(), Misses(), Endings()
        prediction = Prediction(against := settings_against(settings, self._files.names_of(player)))
        for seat in each_seat(self._files):
            names.append(seat.name)
            for each in (score, by_color[seat.color]):
                each.add(outcome_of(seat.game, seat.color))
            for part in (openings, senses, misses, endings, prediction):
                part.add(seat)
        return self._with_notes(
            {
                "player": commonest(names),
                **score.figures,
                "by_color": {chess.COLOR_NAMES[color]: each.totals for color, each in by_color.items()},
                "openings": openings.figures(),
                "senses": senses.figures(),
                "misses": misses.figures(),
                **endings.figures(),
                **prediction.figures(),
                "learned": next(
                    filter(None, (learned_of(name, against) for name in self._files.names_of(player))), None
                ),
            }
        )
