"""Decides which recorded games are fitted, and which check the fit: those whose lot is below the share held out."""

import hashlib

from matches.games.replay.reading import RecordedGame
from tree_builder.rules.convert import pack_move


def lot_of(game: RecordedGame) -> float:
    """In [0, 1). Drawn from the moves, so it is the same whatever the file is called and whichever games join it."""
    moves = repr([pack_move(ply.move.taken) for ply in game.plies if ply.move])
    return int.from_bytes(hashlib.sha256(moves.encode()).digest()[:4]) / 2**32
