"""The faults that a rehearsal injects. The stock client survives them all, so a forfeit is the bot's own.

A failed request never takes effect, because the client would repeat a sense or a move whose reply was lost. No
connection is dropped when it accepts, finishes or resigns a game, because it does not retry there.
"""

import random
from dataclasses import dataclass
from typing import Literal, NamedTuple

CLIENT_SLEEP_SECONDS = 0.5
"""How long `rc-connect` waits before it repeats a failed request or asks again whose turn it is."""
MISSED_POLL_RATE = 0.1
# Odd and prime, so that the abandonments fall on both colours and on every opponent.
ABANDONMENT_PERIOD = 11
LATEST_ABANDONMENT_TURN = 8


class Abandonment(NamedTuple):
    """The opponent resigns, or lets its clock run out, on one of its turns. Turns count from 0."""

    kind: Literal["resign", "stall"]
    turn: int


@dataclass(frozen=True)
class Faults:
    kinds: frozenset[str] = frozenset()
    rate: float = 0.0
    """The chance of a 5xx reply, and again of a dropped connection, for each request."""
    delay: float = 0.0
    """The mean seconds added to each request."""

    def draw_delay(self, generator: random.Random) -> float:
        return generator.uniform(0, 2 * self.delay) if "delay" in self.kinds else 0.0

    def draw_failure(self, generator: random.Random, may_drop: bool) -> str | None:
        """Either failure strikes before the request takes effect, so that the client's retry is no duplicate."""
        kind = generator.choice(["5xx", "drop"])
        strikes = kind in self.kinds and generator.random() < 2 * self.rate
        return kind if strikes and (may_drop or kind != "drop") else None

    def draw_missed_poll(self, generator: random.Random) -> bool:
        return "delay" in self.kinds and generator.random() < MISSED_POLL_RATE

    def abandonment(self, game_number: int, seed: int, turn_limit: int | None) -> Abandonment | None:
        turn = random.Random(seed).randrange(min(LATEST_ABANDONMENT_TURN, turn_limit or LATEST_ABANDONMENT_TURN))
        abandonment = {1: Abandonment("resign", turn), 2: Abandonment("stall", turn)}.get(
            game_number % ABANDONMENT_PERIOD
        )
        return abandonment if abandonment and abandonment.kind in self.kinds else None
