"""One shard of training data on disk.

It is an `.npz` file with `version`, `depth`, `seed` and `engine`; the fields of BOARD but `last_moves`, and `counts`,
for each board; and `moves` and `scores` for each position. Version 2 did not name its engine. Version 1 also held the
positions themselves, and no moves.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from matches.training.network.positions import Positions
from tree_builder.files import array_of, read_arrays, replacing
from tree_builder.rules.bitboards import NO_SQUARE
from tree_builder.rules.board import BOARD, KING
from tree_builder.rules.moves import MOVE, PASS, SQUARE_PAIRS

SHARD_VERSION = 3
_BOARD_FIELDS = ("pieces", "colors", "turn", "en_passant", "castling")


class ShardError(ValueError):
    """A shard that cannot be used."""


class Shard(NamedTuple):
    positions: Positions
    depth: int
    seed: int
    engine: str | None


def save_shard(shard: Shard, path: Path) -> None:
    fields: dict[str, Any] = shard._asdict() | shard.positions._asdict()
    fields |= {field: shard.positions.boards[field] for field in _BOARD_FIELDS}
    del fields["positions"], fields["boards"]
    with replacing(path) as file:
        np.savez_compressed(file, version=SHARD_VERSION, **fields)


def _as_passes(stored: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Version 1's positions, each as what a pass makes of a board."""
    size = np.size(stored.get("scores", ()))
    same = {"en_passant": NO_SQUARE, "castling": 0, "counts": 1, "moves": PASS}
    turn = 1 - array_of(stored, "turn", (size,), np.int16)
    return stored | {"turn": turn} | {name: np.full(size, value) for name, value in same.items()}


def _are_playable(positions: Positions) -> bool:
    """Whether every board and move is valid. Kernels use them as indices, without checks."""
    boards, moves = np.repeat(positions.boards, positions.counts), positions.moves
    pieces, colors = boards["pieces"], boards["colors"]
    if not (np.isin(boards["turn"], (0, 1)).all() and ((moves >= 0) & (moves < KING * SQUARE_PAIRS)).all()):
        return False
    movers, occupied = np.where(boards["turn"], colors[:, 1], colors[:, 0]), colors[:, 0] | colors[:, 1]
    origins, targets = (np.uint64(1) << (squares & 63).astype(np.uint64) for squares in (moves, moves >> 6))
    checks = (
        np.bitwise_or.reduce(pieces, axis=1) == occupied,
        np.bitwise_count(pieces).sum(axis=1) == np.bitwise_count(occupied),
        colors[:, 0] & colors[:, 1] == 0,
        np.bitwise_count(colors & pieces[:, KING, None]) == 1,
        (moves == PASS) | (movers & origins != 0) & ((movers | pieces[:, KING]) & targets == 0),
    )
    return all(check.all() for check in checks)


def _positions(stored: dict[str, np.ndarray]) -> Positions:
    boards = np.zeros(np.size(stored.get("counts", ())), BOARD)
    for field in _BOARD_FIELDS:
        boards[field] = array_of(stored, field, boards[field].shape, boards[field].dtype)
    counts = array_of(stored, "counts", boards.shape, np.uint8)
    shape = (int(counts.sum()),)
    moves, scores = array_of(stored, "moves", shape, MOVE), array_of(stored, "scores", shape, np.int16)
    if not (counts.all() and _are_playable(positions := Positions(boards, counts, moves, scores))):
        raise ValueError("holds boards or moves that cannot be played")
    return positions


def load_shard(path: Path) -> Shard:
    stored = read_arrays(path, SHARD_VERSION, "`barreleye train`", ShardError)
    try:
        positions = _positions(_as_passes(stored) if stored["version"] == 1 else stored)
        depth, seed = (int(array_of(stored, name, (), np.uint64)) for name in ("depth", "seed"))
    except ValueError as error:
        raise ShardError(f"{path} is damaged: it {error}") from None
    return Shard(positions, depth, seed, str(stored["engine"]) if "engine" in stored else None)
