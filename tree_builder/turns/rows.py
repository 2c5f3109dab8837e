"""Fills the table: a row per board, a column per requested move, and a quiescence score for each cell."""

import numpy as np

from tree_builder.evaluation.searcher import FORCED_WIN, WIN, set_root
from tree_builder.evaluation.threats import mating_move, score_against
from tree_builder.evaluation.values import allow_nodes
from tree_builder.kernels import int64, kernel
from tree_builder.mdp.table import Table
from tree_builder.rules.bitboards import NO_SQUARE, bit
from tree_builder.rules.board import BISHOP, PAWN, ROOK, Board
from tree_builder.rules.move_lists import requested_moves
from tree_builder.rules.moves import PASS, capture_square, from_square, taken_move
from tree_builder.turns.outcomes import first_rung

NO_SCORE = 1 << 40


def useful_requests(board: Board) -> np.ndarray:
    """The columns of a row: the pass, then the requests from shortest to longest.

    So a request that is cut short comes after the move that it becomes. With no stalemate to avoid, a queen is
    never worse than a rook or a bishop, and those promotions are left out.
    """
    requests = requested_moves(board)
    requests = requests[(requests >> 12 != ROOK) & (requests >> 12 != BISHOP)]
    return requests[np.argsort(np.abs(requests % 64 - (requests >> 6) % 64), kind="stable")]


@kernel
def fill_rows(
    table: Table,
    boards: np.ndarray,
    quiet: np.ndarray,
    known: np.ndarray,
    requests: np.ndarray,
    first_group: int,
    searchers: np.ndarray,
    outcomes: np.ndarray,
) -> np.ndarray:
    """Appends a row for each board, and returns the new cells' scores, as `outcomes.py` reads them.

    `quiet` holds each board's bounds on the count of quiet plies, and `known` its scores or NO_SCORE. A column has
    two groups: the boards on which it captures, and the rest.
    """
    used, searcher, first = table.used[0], searchers[0], table.used[0].cells
    scores = np.empty(len(boards) * len(requests), np.int64)
    for index in range(len(boards)):
        board, start = boards[index], used.cells
        table.rows[used.rows].start, table.rows[used.rows].length = start, len(requests)
        set_root(searcher, board)
        nodes = searcher.nodes
        allow_nodes(searcher, nodes, len(requests))
        is_known = known[index, 0] != NO_SCORE
        threat = PASS if is_known else mating_move(searcher)
        for column in range(len(requests)):
            cell, move, source = table.cells[start + column], taken_move(board, int64(requests[column])), column
            while requests[source] != move:
                source -= 1
            captures, outcome = capture_square(board, move) != NO_SQUARE, outcomes[start + column]
            cell.source, cell.row, cell.rung = start + source, used.rows, 0
            cell.group = first_group + 2 * source + captures
            is_quiet = move == PASS or not (captures or board.pieces[PAWN] & bit(from_square(move)))
            outcome.fewest_quiet, outcome.most_quiet = (
                is_quiet * (quiet[index, 0] + 1),
                is_quiet * (quiet[index, 1] + 1),
            )
            if source == column and is_known:
                score = known[index, column]
                cell.rung = first_rung(score, outcome.fewest_quiet)
            elif source == column:
                allow_nodes(searcher, nodes, len(requests) - column)
                score = score_against(searcher, move, threat)
                # The search counts plies from the board before the move.
                score += np.sign(score) * (FORCED_WIN <= abs(score) < WIN)
                cell.rung = first_rung(score, outcome.fewest_quiet)
            else:
                score = scores[start - first + source]
            scores[start - first + column] = score
        used.cells += len(requests)
        used.rows += 1
    return scores
