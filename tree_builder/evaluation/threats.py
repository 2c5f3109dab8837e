"""The one threat that quiescence cannot see and that ends the game: a mate by a move that captures nothing."""

from tree_builder.evaluation.exposure import checking_squares
from tree_builder.evaluation.quiescence import quiesce
from tree_builder.evaluation.searcher import FORCED_WIN, WIN, Searcher, descend
from tree_builder.evaluation.values import quick_score
from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.bitboards import bit, lowest, without_lowest
from tree_builder.rules.board import KING, KNIGHT, occupied, piece_attacks
from tree_builder.rules.moves import PASS, Move, captures_king, from_square, make_move, taken_move

# For the side that moves, and is mated in reply.
MATED = 3 - WIN


@inline
def _mates(searcher: Searcher, move: Move) -> bool:
    """A move of the second frame."""
    if captures_king(searcher.frames[1].board, move) or not descend(searcher, int64(1), move):
        return False
    lost = int64(-FORCED_WIN)
    return searcher.frames[2].in_check and quiesce(searcher, int64(2), lost, lost + 1) <= lost


@kernel
def mating_move(searcher: Searcher) -> Move:
    """A quiet move of an officer with which the other side would mate if the root's mover passed; or else the pass."""
    if not (searcher.tuning.mate_threats and descend(searcher, int64(0), int64(PASS))):
        return PASS
    board = searcher.frames[1].board
    for piece in range(KNIGHT, KING):
        movers = board.pieces[piece] & board.colors[board.turn]
        squares = checking_squares(board, piece, 1 - board.turn) & ~occupied(board)
        while movers:
            targets = piece_attacks(piece, int64(board.turn), lowest(movers), occupied(board)) & squares
            while targets:
                move = make_move(lowest(movers), lowest(targets))
                if _mates(searcher, move):
                    return move
                targets = without_lowest(targets)
            movers = without_lowest(movers)
    return PASS


@kernel
def score_against(searcher: Searcher, move: Move, threat: Move) -> int:
    """`quick_score`, unless the move leaves that threat standing."""
    score = quick_score(searcher, move)
    if threat == PASS or abs(score) >= FORCED_WIN:
        return score
    board = searcher.frames[1].board
    stands = board.colors[board.turn] & bit(from_square(threat)) and taken_move(board, threat) == threat
    return MATED if stands and _mates(searcher, threat) else score
