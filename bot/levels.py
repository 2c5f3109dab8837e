"""The setting `level`: how the bot is weakened to be a sparring partner.

A lower level thinks less, keeps fewer boards in mind and judges its moves less exactly. So it errs as a weaker player
does: it senses where it is in doubt and plays for material, but on a board that may be wrong.
"""

from typing import NamedTuple


class Level(NamedTuple):
    rollouts: int  # the most work for a turn
    boards: int  # the most that the belief keeps
    noise: float  # the most by which a move is misjudged, as a fraction of a win


FULL_STRENGTH = 10
LEVELS = {
    1: Level(5, 1, 1.5),
    2: Level(5, 2, 0.7),
    3: Level(5, 3, 0.27),
    4: Level(5, 5, 0.18),
    5: Level(5, 11, 0.13),
    6: Level(6, 24, 0.09),
    7: Level(10, 80, 0.05),
    8: Level(35, 1200, 0.0),
    9: Level(100, 5000, 0.0),
}
# A work budget does not count the belief's work, so a lower level asks the opponent model about no more boards.
MOST_MODELLED = 32
