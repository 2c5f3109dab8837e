"""Fills the table: a row per board, a column per requested move, and a quiescence score for each cell."""

from typing import NamedTuple

import numpy as np

from tree_builder.evaluation.searcher import FORCED_WIN, WIN, set_root
from tree_builder.evaluation.values import allow_nodes, quick_score
from tree_builder.kernels import int64, kernel
from tree_builder.mdp.table import Table
from tree_builder.rules.bitboards import NO_SQUARE, bit
from tree_builder.rules.board import BISHOP, PAWN, ROOK, Board
from tree_builder.rules.move_lists import requested_moves
from tree_builder.rules.moves import PASS, capture_square, from_square, taken_move
from tree_builder.turns.outcomes import first_step


def useful_requests(board: Board) -> np.ndarray:
    """The columns of a row: the pass, then the requests from shortest to longest.

    So a request that is cut short comes after the move that it becomes. With no stalemate to avoid, a queen is
    never worse than a rook or a bishop, and those promotions are left out.
    """
    requests = requested_moves(board)
    requests = requests[(requests >> 12 != ROOK) & (requests >> 12 != BISHOP)]
    return requests[np.argsort(np.abs(requests % 64 - (requests >> 6) % 64), kind="stable")]


@kernel
def find_sources(boards: np.ndarray, requests: np.ndarray) -> np.ndarray:
    """(boards, requests): the column of the move that each request comes to on each board."""
    sources = np.empty((len(boards), len(requests)), np.int64)
    for index in range(len(boards)):
        for column in range(len(requests)):
            move, source = taken_move(boards[index], int64(requests[column])), column
            while requests[source] != move:
                source -= 1
            sources[index, column] = source
    return sources


@kernel
def score_requests(
    search_memory: np.ndarray, boards: np.ndarray, requests: np.ndarray, sources: np.ndarray
) -> np.ndarray:
    """(boards, requests): quiescence scores, as `outcomes.py` reads them."""
    searcher, scores = search_memory[0], np.empty_like(sources)
    for index in range(len(boards)):
        set_root(searcher, boards[index])
        nodes = searcher.nodes
        for column in range(len(requests)):
            if sources[index, column] == column:
                allow_nodes(searcher, nodes, len(requests) - column)
                score = quick_score(searcher, int64(requests[column]))
                # The search counts plies from the board before the move.
                scores[index, column] = score + np.sign(score) * (FORCED_WIN <= abs(score) < WIN)
            scores[index, column] = scores[index, sources[index, column]]
    return scores


class NewRows(NamedTuple):
    boards: np.ndarray  # BOARD
    quiet: np.ndarray  # (boards, 2): bounds on the count of quiet plies
    sources: np.ndarray  # (boards, requests)
    scores: np.ndarray  # (boards, requests)


@kernel
def append_rows(table: Table, new: NewRows, requests: np.ndarray, outcomes: np.ndarray) -> None:
    """Sets all of the new cells but their values."""
    used = table.used[0]
    for index in range(len(new.boards)):
        board, start = new.boards[index], used.cells
        table.rows[used.rows].start, table.rows[used.rows].length = start, len(requests)
        for column, source in enumerate(new.sources[index]):
            cell, outcome, move = table.cells[start + column], outcomes[start + column], int64(requests[source])
            captures = capture_square(board, move) != NO_SQUARE
            is_quiet = move == PASS or not (captures or board.pieces[PAWN] & bit(from_square(move)))
            outcome.fewest_quiet = is_quiet * (new.quiet[index, 0] + 1)
            outcome.most_quiet = is_quiet * (new.quiet[index, 1] + 1)
            cell.source, cell.row = start + source, used.rows
            cell.step = first_step(new.scores[index, column], outcome.fewest_quiet) if source == column else 0
        used.cells += len(requests)
        used.rows += 1
