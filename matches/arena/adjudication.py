"""Decides when a game may be stopped early, because both sides agree on who will win it.

Barreleye's `winning_chance` is the calibrated value of its move, and None after a fallback move. Neither bot learns the
other's estimate.
"""

from collections.abc import Sequence

import chess

DECIDED_CHANCE = 0.9
AGREEING_PLIES = 2  # At least 2, so that each side has a say.


def agreed_winner(
    chances: Sequence[float | None], threshold: float = DECIDED_CHANCE, plies: int = AGREEING_PLIES
) -> chess.Color | None:
    """The side to which each of the last `plies` movers gave at least `threshold`, if there is one.

    `chances` holds, for every ply from White's first, the mover's own chance of winning, or None if it gave none.
    """
    favourites = set()
    for ply in range(len(chances) - plies, len(chances)):
        chance = chances[ply] if ply >= 0 else None
        if chance is None or max(chance, 1 - chance) < threshold:
            return None
        mover = ply % 2 == 0
        favourites.add(mover if chance > 0.5 else not mover)
    return favourites.pop() if len(favourites) == 1 else None
