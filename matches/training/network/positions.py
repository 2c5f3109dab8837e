"""Makes training positions like those in searches and beliefs, by random walks from games with blunders."""

from collections.abc import Sequence
from typing import NamedTuple

import chess
import numpy as np

from tree_builder.evaluation.exchange import wins_at_least
from tree_builder.evaluation.search import search_board
from tree_builder.evaluation.searcher import FORCED_WIN, new_searcher
from tree_builder.evaluation.weights import load_network
from tree_builder.kernels import inline, int64, kernel
from tree_builder.rules.bitboards import count
from tree_builder.rules.board import BOARD, Board, in_check, occupied
from tree_builder.rules.convert import pack_boards
from tree_builder.rules.move_lists import MAX_MOVES, list_captures, list_moves
from tree_builder.rules.moves import MOVE, PASS, Move, play, play_each

GAME_DEPTH, GAME_NODES = 2, 1000
RANDOM_OPENING_PLIES, OPENING_BLUNDER_RATE = (2, 9), 0.6
BLUNDER_RATES = (0.01, 0.03, 0.08, 0.2)
LONGEST_GAME = 170
# Each ply beyond this score ends the game with this probability, so that routs do not crowd out the rest.
ROUT_SCORE, ROUT_END_RATE = 600, 0.15
# A search costs more than many positions, so a walk of unsearched moves branches off at every ply of a game.
WALK_PLIES, FAMILY_RATE, GRAB_RATE, CARELESS_RATE = 10, 0.5, 0.85, 0.1
FAMILY_SIZE, TRIES = 4, 7


class Positions(NamedTuple):
    """Positions, stored in families. A family is a board and the positions that some of its moves make."""

    boards: np.ndarray  # BOARD
    counts: np.ndarray  # uint8, by board: its positions, at least one
    moves: np.ndarray  # by position
    scores: np.ndarray  # int16, by position: centipawns for the side to move after the move

    @property
    def offsets(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.counts, dtype=np.int64)])

    def after_moves(self) -> np.ndarray:
        """A board for each position."""
        boards = np.repeat(self.boards, self.counts)
        play_each(boards, self.moves)
        return boards

    def first(self, size: int) -> "Positions":
        counts = np.trim_zeros(np.diff(np.minimum(self.offsets, size))).astype(np.uint8)
        return Positions(self.boards[: len(counts)], counts, self.moves[:size], self.scores[:size])


class _Scratch(NamedTuple):
    """Working memory."""

    moves: np.ndarray
    replies: np.ndarray
    trial: np.ndarray  # one BOARD


def joined(parts: Sequence[Positions]) -> Positions:
    return Positions(*map(np.concatenate, zip(*parts, strict=True)))


@inline
def _keeps_king(board: Board, move: Move, scratch: _Scratch) -> bool:
    """Whether the move leaves its king safe. The board after the move is left in `scratch.trial`."""
    scratch.trial[0] = board
    play(scratch.trial[0], move)
    return not in_check(scratch.trial[0], board.turn)


@kernel
def _winning_capture(board: Board, replies: np.ndarray) -> Move:
    for place in range(list_captures(board, replies, int64(0))):
        if wins_at_least(board, int64(replies[place]), int64(1)):
            return int64(replies[place])
    return PASS


@kernel
def _random_move(board: Board, careful: bool, scratch: _Scratch, random: np.random.Generator) -> Move:
    """A random move that keeps the king safe, and if `careful` the piece too, or a pass if none is soon found."""
    length = list_moves(board, scratch.moves, int64(1))
    for _ in range(TRIES):
        move = int64(scratch.moves[int(random.random() * length)])
        if _keeps_king(board, move, scratch) and (not careful or move == PASS or wins_at_least(board, move, int64(0))):
            return move
    return PASS


@kernel
def _pick_family(board: Board, family: np.ndarray, scratch: _Scratch, random: np.random.Generator) -> int:
    """Fills `family` with moves to quiet positions, as the search trusts no others; returns how many it found."""
    length, size = list_moves(board, scratch.moves, int64(1)), 0
    for tried in range(min(TRIES, length)):
        place = int(random.random() * (length - tried))
        move, scratch.moves[place] = int64(scratch.moves[place]), scratch.moves[length - tried - 1]
        if size < len(family) and _keeps_king(board, move, scratch):
            after = scratch.trial[0]
            if not in_check(after, after.turn) and _winning_capture(after, scratch.replies) == PASS:
                family[size] = move
                size += 1
    scratch.moves[0] = PASS
    return size


@kernel
def _walk(walker: Board, made: Positions, used: np.ndarray, scratch: _Scratch, random: np.random.Generator) -> None:
    """Adds families along a walk. `used` counts the boards and the positions of `made`."""
    for ply in range(WALK_PLIES + 1):
        if used[1] < len(made.moves) and (not ply or random.random() < FAMILY_RATE):
            size = _pick_family(walker, made.moves[used[1] : used[1] + FAMILY_SIZE], scratch, random)
            made.boards[used[0]], made.counts[used[0]] = walker, size
            used[0], used[1] = used[0] + (size > 0), used[1] + size
        move = _winning_capture(walker, scratch.replies) if random.random() < GRAB_RATE else PASS
        if move == PASS or not _keeps_king(walker, move, scratch):
            move = _random_move(walker, random.random() >= CARELESS_RATE, scratch, random)
        if not _keeps_king(walker, move, scratch):
            return
        play(walker, move)


@kernel
def _play_game(
    search_memory: np.ndarray, boards: np.ndarray, made: Positions, used: np.ndarray, random: np.random.Generator
) -> None:
    """`boards` holds the start, and room for a walker."""
    scratch = _Scratch(np.full(MAX_MOVES, PASS, MOVE), np.empty(MAX_MOVES, MOVE), boards[:1].copy())
    board, opening = boards[0], int(random.integers(*RANDOM_OPENING_PLIES))
    blunder_rate = BLUNDER_RATES[random.integers(0, len(BLUNDER_RATES))]
    for ply in range(LONGEST_GAME):
        boards[1] = board
        _walk(boards[1], made, used, scratch, random)
        score, move = (
            search_board(search_memory[0], board, int64(GAME_DEPTH), int64(GAME_NODES)),
            search_memory[0].best_move,
        )
        if random.random() < (OPENING_BLUNDER_RATE if ply < opening else blunder_rate):
            move = _random_move(board, ply < opening, scratch, random)
        routed = abs(score) >= FORCED_WIN or (abs(score) > ROUT_SCORE and random.random() < ROUT_END_RATE)
        if routed or count(occupied(board)) < 4 or not _keeps_king(board, move, scratch):
            return
        play(board, move)


def make_positions(wanted: int, random: np.random.Generator) -> Positions:
    """Makes so many positions, with all scores 0. The shipped network plays the games."""
    made = Positions(*(np.zeros(wanted, kind) for kind in (BOARD, np.uint8, MOVE, np.int16)))
    search_memory, used = new_searcher(load_network()), np.zeros(2, np.int64)
    while used[1] < wanted:
        _play_game(search_memory, pack_boards([chess.Board()] * 2), made, used, random)
    return made._replace(boards=made.boards[: used[0]].copy(), counts=made.counts[: used[0]])
