"""Reconnaissance Blind Tic-Tac-Toe (RBT), built a layer of nodes at a time.

X opens with a move. Every later turn is a private sense of a 2×2 corner window that holds an unknown square, then a
move to a square not known to be taken. A taken square loses at once, and a square just seen empty that completes a
line must be played.

Histories that leave both players knowing the same marks share a node. A node's code is five 9-bit sets of squares:

    mover's marks | other's marks | other's marks that the mover knows | the reverse | window just sensed

A view is the mover's part of that. A learner still tells histories apart, since its state is its sequence of views.
"""

from functools import partial

import numpy as np

from tree_builder.games.enumeration import Unfolded
from tree_builder.games.graph import END, Graph, new_nodes
from tree_builder.games.referee import View

ALL_SQUARES = 0o777
SQUARES = 1 << np.arange(9)
WINDOWS = np.array([0o033, 0o066, 0o330, 0o660])
LINES = (0o007, 0o070, 0o700, 0o111, 0o222, 0o444, 0o421, 0o124)
HAS_LINE = np.array([any(marks & line == line for line in LINES) for marks in range(ALL_SQUARES + 1)])
# In place of a code. As an index from the end, each is also its node.
X_WINS, O_WINS, DRAW = -3, -2, -1


class BlindTicTacToe:
    payoff_range = (-1.0, 1.0)

    def unfold(self, trusted: bool = True) -> Unfolded:
        """As `Game.unfold`. There are no rules to distrust."""
        layers = [(0, _moves)] + [(turn % 2, step) for turn in range(1, 9) for step in (_senses, _moves)]
        codes = np.zeros(1, np.int64)
        players, views, edge_counts, children = [], [], [], []
        node_count = 0
        for seat, step in layers:
            legal, following = step(codes, seat)
            own, _, known, _, window = _unpack(codes)
            players.append(np.full(len(codes), seat))
            views.append(_pack(own, seat, known, 0, window))
            edge_counts.append(legal.sum(axis=1))
            node_count += len(codes)
            targets = following[legal]
            goes_on = targets >= 0
            codes, numbers = np.unique(targets[goes_on], return_inverse=True)
            targets[goes_on] = node_count + numbers
            children.append(targets)

        counts = np.concatenate([*edge_counts, [0] * 3])
        view_codes, view_numbers = np.unique(np.concatenate([*views, [0] * 3]), return_inverse=True)
        nodes = new_nodes(np.concatenate([*players, [END] * 3]), view_numbers, counts)
        payoffs = np.zeros((2, len(nodes)))
        payoffs[:, X_WINS], payoffs[:, O_WINS] = (1, -1), (-1, 1)
        edges = (np.concatenate(children) % len(nodes)).astype(np.int32)
        return Unfolded(Graph(nodes, edges, 1 / np.repeat(counts, counts), payoffs), partial(_view, view_codes))


def _squares(marks: int) -> tuple[int, ...]:
    return tuple(square for square in range(9) if marks >> square & 1)


def _view(codes: np.ndarray, number: int) -> View:
    """Its history is the one observation: the marks that the mover knows, row by row, and the window just sensed."""
    own, seat, known, _, window = map(int, _unpack(codes[number]))
    marks = dict.fromkeys(_squares(own), "XO"[seat]) | dict.fromkeys(_squares(known), "OX"[seat])
    history = (("".join(marks.get(square, ".") for square in range(9)), _squares(window)),)
    as_known = _pack(own, known, known, 0, window)[np.newaxis]
    if window or not (own or seat):
        return View(history, np.flatnonzero(_moves(as_known, seat)[0]).tolist())
    return View(history, [_squares(each) for each in WINDOWS[_senses(as_known, seat)[0][0]]])


def _pack(*fields: np.ndarray | int) -> np.ndarray:
    return np.asarray(sum(field << 9 * place for place, field in enumerate(fields)))


def _unpack(codes: np.ndarray) -> list[np.ndarray]:
    return [codes >> 9 * place & ALL_SQUARES for place in range(5)]


def _senses(codes: np.ndarray, seat: int) -> tuple[np.ndarray, np.ndarray]:
    """Which windows are legal, and the codes that follow; both (nodes, 4)."""
    own, other, known, exposed, _ = _unpack(codes[:, None])
    return WINDOWS & ~(own | known) != 0, _pack(own, other, known | other & WINDOWS, exposed, WINDOWS)


def _moves(codes: np.ndarray, seat: int) -> tuple[np.ndarray, np.ndarray]:
    """Which squares are legal, and the codes or endings that follow; both (nodes, 9)."""
    own, other, known, exposed, window = _unpack(codes[:, None])
    marked = own | SQUARES
    legal = SQUARES & (own | known) == 0
    forced = legal & (SQUARES & window != 0) & HAS_LINE[marked]
    win, loss = (X_WINS, O_WINS) if seat == 0 else (O_WINS, X_WINS)
    following = np.select(
        [SQUARES & other != 0, HAS_LINE[marked], marked | other == ALL_SQUARES],
        [loss, win, DRAW],
        _pack(other, marked, exposed, known),
    )
    return np.where(forced.any(axis=1, keepdims=True), forced, legal), following
