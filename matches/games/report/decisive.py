"""Finds the move that decided a lost game, from the values of the true board.

A move's lasting fall is the value below 0.6 that it lost, that the reply did not give back, and that no later move made
up. The move with the largest decided the game, leaving out those made once the value was under 0.25 for good. A loss on
time or by forfeit is instead dated by the loser's last turn on record.
"""

import itertools
from collections.abc import Sequence

AHEAD, LOST = 0.6, 0.25


def decisive_move(values: Sequence[float]) -> tuple[int, float]:
    """The move's place among the loser's, and the value that it lost for good.

    `values` are the loser's before each of its moves and after it, in turn. An error that the reply let pass lost
    nothing, and a gift that the loser did not take made nothing up. A fall counts only below a small lead, and only as
    far as it was never made up. Moves in a game already lost do not count.
    """
    kept = [values[0]]
    for after_move, after_reply in itertools.zip_longest(values[1::2], values[2::2], fillvalue=0.0):
        kept.append(max(after_move, min(kept[-1], after_reply)))
    standing = [min(value, AHEAD) for value in itertools.accumulate(reversed(kept), max)][::-1]
    falls = [before - after for before, after in itertools.pairwise(standing) if before >= LOST] or [0.0]
    return falls.index(max(falls)), max(falls)
