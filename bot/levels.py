"""The setting `level`: how the bot is weakened to be a sparring partner.

A lower level thinks less and judges its options less exactly. It keeps the same belief and planner, so it makes
small mistakes often and large ones seldom, and it still takes a king that it knows to be there.
"""

from typing import NamedTuple


class Level(NamedTuple):
    rollouts: int | None  # the most work for a turn
    noise: float  # the most by which it misjudges a move, as a fraction of a win


FULL_STRENGTH = 10
LEVELS = {
    1: Level(5, 2.0),
    2: Level(5, 1.0),
    3: Level(5, 0.55),
    4: Level(5, 0.35),
    5: Level(5, 0.22),
    6: Level(10, 0.13),
    7: Level(20, 0.06),
    8: Level(40, 0.0),
    9: Level(120, 0.0),
    FULL_STRENGTH: Level(None, 0.0),
}
# Senses differ much less in value than moves do, so they are misjudged by this share of a level's noise.
SENSE_NOISE_SHARE = 0.1
# A work budget does not count the belief's work, so a lower level keeps no more boards than this.
MOST_BOARDS = 20_000
