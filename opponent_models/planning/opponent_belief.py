"""The belief: what the opponent believes of our pieces. It rests on our own observations alone."""

import numpy as np

from tree_builder.belief.candidates import LEAST_WEIGHT
from tree_builder.kernels import kernel
from tree_builder.rules.bitboards import NO_SQUARE, bit
from tree_builder.rules.board import BOARD, CASTLING_ROOKS, KING, ROOK
from tree_builder.rules.keys import sense_labels


@kernel
def _put_beside(placements: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Gives each placement the opposing pieces of `truth[0]`, in place, and returns which of them can be.

    What the first placement has and the true board lacks has been captured since.
    """
    board, fits = truth[0], np.empty(len(placements), np.bool_)
    us, theirs = board.turn, board.colors[1 - board.turn]
    lost = placements[0].colors[us] & ~board.colors[us]
    for index in range(len(placements)):
        other = placements[index]
        ours = other.colors[us] & ~lost
        fits[index] = other.colors[us] & lost == lost and not ours & theirs and bool(other.pieces[KING] & ours)
        for piece in range(len(board.pieces)):
            other.pieces[piece] = other.pieces[piece] & ours | board.pieces[piece] & theirs
        rights = board.castling & 3 << 2 * (1 - us)
        for right in range(2 * us, 2 * us + 2):
            if other.pieces[ROOK] & ours & bit(CASTLING_ROOKS[right]):
                rights |= other.castling & 1 << right
        other.colors[us], other.colors[1 - us], other.turn, other.castling = ours, theirs, us, rights
        other.en_passant, other.last_moves[1 - us] = NO_SQUARE, board.last_moves[1 - us]
    return fits


class OpponentBelief:
    """Weighted placements of our pieces: the true one, then the likeliest. With none, they know the truth."""

    def __init__(self, placements: np.ndarray | None = None, weights: np.ndarray | None = None) -> None:
        self._placements = np.zeros(0, BOARD) if placements is None else placements
        self._weights = np.zeros(0) if weights is None else weights

    def likeliest(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The true board and so many false ones, as they were when the belief was made, and weights that sum to 1."""
        weights = self._weights[: 1 + size]
        return self._placements[: 1 + size], weights / weights.sum()

    def beside(self, board: np.void) -> tuple[np.ndarray, np.ndarray]:
        """What they hold possible if this board, with us to move, is true: boards, it first, and weights."""
        truth, boards = np.array([board], BOARD), self._placements.copy()
        if len(boards):
            fits = _put_beside(boards, truth)
            # A board from another turn says nothing of this belief.
            if fits[0] and (boards[0]["pieces"] == board["pieces"]).all():
                boards[0] = board
                return boards[fits], self._weights[fits] / self._weights[fits].sum()
        return truth, np.ones(1)


def after_their_sense(
    boards: np.ndarray, weights: np.ndarray, truth: int, looks: np.ndarray, size: int
) -> OpponentBelief:
    """The belief after their sense: the mean of what they would then believe, over the senses that they may make.

    `boards` are theirs after our move, of which the one at `truth` is true. It keeps `size` others.
    """
    if not size:
        return OpponentBelief()
    labels = sense_labels(boards, 1 - int(boards[0]["turn"]))
    alike = labels == labels[truth]
    weights = weights * (alike @ (looks / (weights @ alike)))
    others = np.flatnonzero((weights > 0) & (np.arange(len(weights)) != truth))
    kept = np.concatenate([[truth], others[np.argsort(-weights[others], kind="stable")[:size]]])
    return OpponentBelief(boards.take(kept), np.maximum(weights[kept], LEAST_WEIGHT))
