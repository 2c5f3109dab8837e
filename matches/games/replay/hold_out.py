"""Decides which recorded games are fitted, and which check the fit: those whose lot is below the share held out."""

import hashlib

from matches.games.replay.reading import RecordedGame
from tree_builder.rules.convert import pack_move


def lot_of(game: RecordedGame) -> float:
    """A number in [0, 1) that is hashed from the moves, so it depends on neither the file's name nor other games."""
    moves = repr([pack_move(ply.move.taken) for ply in game.plies if ply.move])
    return int.from_bytes(hashlib.sha256(moves.encode()).digest()[:4]) / 2**32
