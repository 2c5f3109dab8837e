"""What a position is worth beyond its chess score because the board is hidden.

Each move that a side has is one more board for the other to tell apart, and each line to the other's king one more
place that it must watch. Chess pays for these only when they come to something against the best defence.
"""

import numpy as np

from tree_builder.kernels import inline
from tree_builder.rules.bitboards import EMPTY, count, lowest, without_lowest
from tree_builder.rules.board import KING, KNIGHT, Board, Color, king_square, occupied, piece_attacks

MOVE, LINE, CHECK = range(3)
# Centipawns for a move of an officer, an empty square from which one would give check, and a move to such a square.
WEIGHTS = np.array([2.0, 1.5, 6.0])
MOST_CHECKS = 4


@inline
def initiative(board: Board, side: Color, weights: np.ndarray) -> float:
    king, blockers = king_square(board, 1 - side), occupied(board)
    moves, checks, lines = 0, 0, EMPTY
    for piece in range(KNIGHT, KING):
        movers = board.pieces[piece] & board.colors[side]
        checking = piece_attacks(piece, 1 - side, king, blockers) & ~blockers if movers else EMPTY
        lines |= checking
        while movers:
            reach = piece_attacks(piece, side, lowest(movers), blockers)
            moves += count(reach & ~board.colors[side])
            checks += count(reach & checking)
            movers = without_lowest(movers)
    return weights[MOVE] * moves + weights[LINE] * count(lines) + weights[CHECK] * min(checks, MOST_CHECKS)
