"""Numbers by which boards are found again, or told apart by a sense or a check."""

import numpy as np

from tree_builder.kernels import int64, kernel
from tree_builder.rules.board import KING, Color, board_key, in_check
from tree_builder.rules.senses import INNER_SQUARES, sense_label

MISSING = -1


@kernel
def board_keys(boards: np.ndarray) -> np.ndarray:
    keys = np.empty(len(boards), np.uint64)
    for index in range(len(boards)):
        keys[index] = board_key(boards[index])
    return keys


def places_of(wanted: np.ndarray, boards: np.ndarray) -> np.ndarray:
    """Where each wanted board is among `boards`, or MISSING."""
    places = dict(zip(board_keys(boards).tolist(), range(len(boards)), strict=True))
    return np.array([places.get(key, MISSING) for key in board_keys(wanted).tolist()], np.int64)


@kernel
def sense_labels(boards: np.ndarray, seen: Color) -> np.ndarray:
    """(boards, INNER_SQUARES): equal where a sense shows the same pieces of that colour."""
    labels = np.empty((len(boards), len(INNER_SQUARES)), np.int64)
    for index in range(len(boards)):
        for sense in range(len(INNER_SQUARES)):
            labels[index, sense] = sense_label(boards[index], seen, int64(INNER_SQUARES[sense]))
    return labels


@kernel
def checked(boards: np.ndarray) -> np.ndarray:
    """Whether the side to move has its king, and is in check, on each board."""
    flags = np.zeros(len(boards), np.bool_)
    for index, board in enumerate(boards):
        if board.pieces[KING] & board.colors[board.turn]:
            flags[index] = in_check(board, int64(board.turn))
    return flags
