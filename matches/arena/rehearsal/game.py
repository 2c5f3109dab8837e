"""One ladder game: the bot under `rc-connect` against an opponent in a host process."""

import time
from dataclasses import dataclass

import chess

from matches.arena.clock import ticks
from matches.arena.game import GamePlan, PlayedGame, Referee
from matches.arena.rehearsal.client import Client
from matches.arena.rehearsal.faults import Abandonment
from matches.arena.rehearsal.remote import RemoteSeat
from matches.arena.rehearsal.server import Ladder
from matches.arena.schedule import Fixture
from matches.arena.seat import Seat, seated

BOT = 0
"""The rehearsed bot's index among the sides."""


@dataclass(frozen=True)
class LadderGame:
    fixture: Fixture
    played: PlayedGame
    least_seconds_left: float
    abandonment: str | None


class LadderReferee(Referee):
    """A referee whose flag falls at zero, as the server's does. It also stages the opponent's abandonment."""

    def __init__(
        self, plan: GamePlan, bot_color: chess.Color, bot: Seat, opponent: Seat, abandonment: Abandonment | None
    ):
        super().__init__(plan, *((bot, opponent) if bot_color else (opponent, bot)))
        self._opponent = opponent
        self._abandonment = abandonment
        self.staged: str | None = None

    def seconds_to_flag(self) -> float:
        return self.arbiter.get_seconds_left()

    def turn(self) -> None:
        seat = self.seats[self.arbiter.turn]
        if self._abandonment and seat is self._opponent and seat.turns == self._abandonment.turn:
            self.staged = self._abandonment.kind
        if self.staged == "resign":
            self.arbiter.resign()
        elif self.staged == "stall":
            for tick in ticks(self.seconds_to_flag()):
                time.sleep(tick)
        else:
            super().turn()


def play_ladder_game(fixture: Fixture, plan: GamePlan, ladder: Ladder, client: Client) -> LadderGame:
    color = fixture.white == BOT
    side, seed = (plan.black, plan.black_seed) if color else (plan.white, plan.white_seed)
    bot = RemoteSeat(fixture.number, color, side.told_name or side.name, client)
    abandonment = ladder.faults.abandonment(fixture.number, seed, plan.rules.turn_limit)
    with seated(side, seed) as opponent, ladder.inviting(bot):
        referee = LadderReferee(plan, color, bot, opponent, abandonment)
        referee.play()
    return LadderGame(fixture, referee.played_game(), min(bot.least_seconds_left, plan.rules.seconds), referee.staged)
