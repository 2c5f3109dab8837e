"""Stockfish 15.1's evaluation network, run in this process: fifty times as many scores a second as over UCI.

Stockfish exports the network as one little-endian file. Each side's view has 1,024 sums over features of its king's
square and another piece, and a material count. Products of pairs of sums go through three small layers. The count
and the layers come in eight sets, chosen by the number of pieces.
"""

import functools
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from matches.support.stockfish import engine_name
from matches.training.network.positions import Positions
from matches.training.network.teacher import MATE_SCORE, TeacherError
from tree_builder.evaluation.network import PHASES, phase
from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.bitboards import EMPTY, lowest, without_lowest
from tree_builder.rules.board import KING, Board, king_square
from tree_builder.rules.moves import play

# The file of 15.0 has the same size and hash, but its network lacks the squared activation.
READABLE_ENGINE = "Stockfish 15.1"
FEATURES, SUMS, FIRST, SECOND = 32 * 704, 1024, 16, 32
_LAYERS = np.dtype(
    [
        ("hash", "<u4"),
        ("first_bias", "<i4", (FIRST,)),
        ("first", "i1", (FIRST, SUMS)),
        ("second_bias", "<i4", (SECOND,)),
        ("second", "i1", (SECOND, SECOND)),
        ("third_bias", "<i4"),
        ("third", "i1", (SECOND,)),
    ]
)
_BODY = np.dtype(
    [
        ("hash", "<u4"),
        ("bias", "<i2", (SUMS,)),
        ("weights", "<i2", (FEATURES, SUMS)),
        ("material", "<i4", (FEATURES, PHASES)),
        ("layers", _LAYERS, (PHASES,)),
    ]
)
_VIEW = np.dtype([("sums", np.int16, (SUMS,)), ("material", np.int32, (PHASES,))])
_HEADER_BYTES = 12  # the last four give the length of the description that follows
UNITS_PER_CENTIPAWN = 16 * 3.61
# Stockfish's search enlarges the network's score by about this much.
SEARCH_SCALE = 1.15


@functools.cache
def export_network(executable: str) -> np.ndarray:
    if (name := engine_name(executable)) != READABLE_ENGINE:
        raise TeacherError(
            f"--depth 0 needs {READABLE_ENGINE}, and {executable} is {name}; give a --depth of 1 or more"
        )
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([Path(executable).absolute()], input=b"export_net net\nquit\n", cwd=folder, capture_output=True)
        path = Path(folder, "net")
        data = path.read_bytes() if path.exists() else b""
    body = data[_HEADER_BYTES + int.from_bytes(data[_HEADER_BYTES - 4 : _HEADER_BYTES], "little") :]
    if len(body) != _BODY.itemsize:
        raise TeacherError(f"--depth 0 reads the network of {READABLE_ENGINE}, and {executable} exported another")
    return np.frombuffer(body, _BODY).copy()


@kernel
def _look(network: Any, before: Board, after: Board, viewer: int, view: Any, afresh: bool) -> None:
    """Turns a side's view of `before` into that of `after`."""
    king = king_square(after, viewer)
    flip = (0 if viewer else 56) ^ (0 if king & 4 else 7)
    first = 704 * (4 * (7 - (king ^ flip) // 8) + 7 - (king ^ flip) % 8)
    afresh |= king != king_square(before, viewer)
    sums, material = view.sums, view.material
    if afresh:
        for unit in range(SUMS):
            sums[unit] = network.bias[unit]
        material[:] = 0
    for color in range(2):
        for piece in range(6):
            now = after.pieces[piece] & after.colors[color]
            changed = now ^ (EMPTY if afresh else before.pieces[piece] & before.colors[color])
            while changed:
                row = first + 128 * piece + 64 * (color != viewer and piece != KING) + (lowest(changed) ^ flip)
                sign, weights = np.int16(1 if now & changed & ~without_lowest(changed) else -1), network.weights[row]
                for unit in range(SUMS):
                    sums[unit] += np.int16(sign * weights[unit])
                for stage in range(PHASES):
                    material[stage] += sign * network.material[row, stage]
                changed = without_lowest(changed)


@inline
def _dot(weights: np.ndarray, inputs: np.ndarray) -> int:
    total = np.int32(0)
    for unit in range(len(weights)):
        total = np.int32(total + np.int32(weights[unit]) * np.int32(inputs[unit]))
    return int64(total)


@inline
def _clipped(amount: int) -> np.int16:
    return min(max(np.int16(amount), np.int16(0)), np.int16(127))


@kernel
def _centipawns(network: Any, board: Board, views: np.ndarray, products: np.ndarray, inner: np.ndarray) -> float:
    stage, half = phase(board), SUMS // 2
    layers = network.layers[stage]
    for side in range(2):
        sums, own = views[board.turn ^ side].sums, products[side * half :]
        for unit in range(half):
            own[unit] = np.int16(_clipped(sums[unit]) * _clipped(sums[half + unit])) >> 7
    for unit in range(FIRST - 1):
        total = layers.first_bias[unit] + _dot(layers.first[unit], products)
        inner[unit], inner[FIRST - 1 + unit] = min(total * total >> 19, 127), min(max(total >> 6, 0), 127)
    # The first layer's last unit goes straight to the output.
    output = layers.third_bias + (layers.first_bias[-1] + _dot(layers.first[-1], products)) * 9600 // (127 * 64)
    for unit in range(SECOND):
        total = layers.second_bias[unit] + _dot(layers.second[unit], inner)
        output += layers.third[unit] * min(max(total >> 6, 0), 127)
    material = (views[board.turn].material[stage] - views[1 - board.turn].material[stage]) // 2
    return (output + material) / UNITS_PER_CENTIPAWN


@kernel
def score_by_network(networks: np.ndarray, positions: Positions) -> None:
    """Fills in the positions' scores."""
    network, views, boards, place = networks[0], np.empty((2, 2), _VIEW), positions.boards[:1].copy(), 0
    products, inner = np.empty(SUMS, np.int16), np.zeros(SECOND, np.int16)
    for index in range(len(positions.boards)):
        parent = positions.boards[index]
        for viewer in range(2):
            _look(network, parent, parent, viewer, views[0, viewer], True)
        for _ in range(positions.counts[index]):
            boards[0] = parent
            play(boards[0], int64(positions.moves[place]))
            for viewer in range(2):
                views[1, viewer] = views[0, viewer]
                _look(network, parent, boards[0], viewer, views[1, viewer], False)
            score = SEARCH_SCALE * _centipawns(network, boards[0], views[1], products, inner)
            positions.scores[place] = round(min(max(score, -MATE_SCORE), MATE_SCORE))
            place += 1
