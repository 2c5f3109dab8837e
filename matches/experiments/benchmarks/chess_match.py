"""Ordinary chess between our search and Stockfish at a fixed depth, on equal wall time."""

import random
import time
from collections.abc import Iterator

import chess
import chess.engine
import numpy as np

from tree_builder.evaluation.search import search_boards
from tree_builder.evaluation.searcher import MAX_PAST_BOARDS, new_searcher
from tree_builder.rules.board import board_key
from tree_builder.rules.convert import pack_boards, unpack_move

STOCKFISH_LIMIT = chess.engine.Limit(depth=7)
OPENING_PLIES, OPENING_CHOICES, OPENING_MARGIN = 8, 5, 40
LONGEST_GAME = 400  # plies; then a draw
UNREACHED_DEPTH = np.array([40])
FEWEST_NODES = 300
MOVES_TO_SETTLE = 50
# A search ends with an iteration, as the bot's do. These are multiples of the nodes that it should take on average.
PATIENCE, HARD_LIMIT = 0.68, 3


def opening(engine: chess.engine.SimpleEngine, seed: int, plies: int = OPENING_PLIES) -> chess.Board:
    """A position reached by seeded choices among Stockfish's nearly equal moves."""
    chance, board, game = random.Random(seed), chess.Board(), object()
    while board.ply() < plies and not board.is_game_over():
        lines = engine.analyse(board, chess.engine.Limit(depth=4), multipv=OPENING_CHOICES, game=game)
        scores = [line["score"].relative.score(mate_score=10_000) for line in lines]
        good = [line for line, score in zip(lines, scores, strict=True) if score >= max(scores) - OPENING_MARGIN]
        board.push(chance.choice(good)["pv"][0])
    return board


class TimedSearch:
    """Our search as a chess player. It stops by node count, so it keeps account of the time that it is owed.

    Stockfish's calls vary tenfold in length. Ours each take their mean, and over a match both use the same time.
    """

    def __init__(self, network: np.ndarray) -> None:
        self._search_memory = new_searcher(network)
        search_boards(self._search_memory, pack_boards([chess.Board()]), UNREACHED_DEPTH, 0)
        self._seconds_earned, self._seconds_spent, self._calls = 0.0, 1e-4, 0

    def earn(self, seconds: float) -> None:
        """Counts one of Stockfish's calls."""
        self._seconds_earned += seconds
        self._calls += 1

    def choose(self, board: chess.Board, past_keys: list[int]) -> chess.Move:
        started, searcher = time.perf_counter(), self._search_memory[0]
        searcher["past_count"] = len(past_keys)
        searcher["past_keys"][: len(past_keys)] = past_keys
        mean, owed = self._seconds_earned / max(self._calls, 1), self._seconds_earned - self._seconds_spent
        nodes = max(int((mean + owed / MOVES_TO_SETTLE) * searcher["nodes"] / self._seconds_spent), FEWEST_NODES)
        searcher["patience"], nodes = PATIENCE * nodes, HARD_LIMIT * nodes
        search_boards(self._search_memory, pack_boards([board]), UNREACHED_DEPTH, nodes)
        move = unpack_move(searcher["best_move"])
        if move is None or not board.is_legal(move):
            # It castled out of or through check, as RBC allows. Ask again without the right.
            without_castling = board.copy(stack=False)
            without_castling.castling_rights &= ~board.occupied_co[board.turn]
            search_boards(self._search_memory, pack_boards([without_castling]), UNREACHED_DEPTH, nodes)
            move = unpack_move(searcher["best_move"]) or next(iter(board.legal_moves))
        self._seconds_spent += time.perf_counter() - started
        return move


def _play(board: chess.Board, ours: TimedSearch, color: chess.Color, engine: chess.engine.SimpleEngine) -> float:
    past_keys: list[int] = []
    game = object()
    # The first call of a game clears Stockfish's table, which is not thinking time.
    engine.play(board, chess.engine.Limit(depth=1), game=game)
    while not (board.is_game_over() or board.is_fifty_moves() or board.is_repetition() or board.ply() >= LONGEST_GAME):
        if board.turn == color:
            move = ours.choose(board, past_keys[-MAX_PAST_BOARDS:])
        else:
            recent = board.copy(stack=board.halfmove_clock)
            started = time.perf_counter()
            move = engine.play(recent, STOCKFISH_LIMIT, game=game).move or chess.Move.null()
            ours.earn(time.perf_counter() - started)
        past_keys = [] if board.is_zeroing(move) else [*past_keys, board_key(pack_boards([board])[0])]
        board.push(move)
    return float(board.turn != color) if board.is_checkmate() else 0.5


def chess_results(network: np.ndarray, engine: chess.engine.SimpleEngine, games: int) -> Iterator[float]:
    """Our score in each game. Each opening is played once with either colour."""
    ours = TimedSearch(network)
    for number in range(games):
        yield _play(opening(engine, number // 2), ours, number % 2 == 0, engine)
