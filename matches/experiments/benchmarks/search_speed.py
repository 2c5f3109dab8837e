"""Nodes a second against Stockfish, and a signature of the bot's play."""

import itertools
import time

import chess
import chess.engine
import numpy as np

from bot.settings import Settings
from matches.experiments.benchmarks.chess_match import opening
from matches.experiments.benchmarks.self_play import self_play
from tree_builder.evaluation.search import search_boards
from tree_builder.evaluation.searcher import new_searcher
from tree_builder.rules.convert import pack_boards

POSITIONS, NODES_EACH, UNREACHED_DEPTH = 16, 100_000, 40
SIGNATURE_TURNS = 24


def search_vs_stockfish(network: np.ndarray, engine: chess.engine.SimpleEngine) -> float:
    """Our nodes a second over Stockfish's, by the wall clock, taking turns on the same positions."""
    search_memory, depths = new_searcher(network), np.array([UNREACHED_DEPTH])
    search_boards(search_memory, pack_boards([chess.Board()]), depths, 0)
    our_seconds = their_seconds = their_nodes = 0.0
    for number in range(POSITIONS):
        board = opening(engine, number, plies=8 + 3 * number)
        started = time.perf_counter()
        search_boards(search_memory, pack_boards([board]), depths, NODES_EACH)
        our_seconds += time.perf_counter() - started
        info = engine.analyse(board, chess.engine.Limit(nodes=NODES_EACH))
        their_seconds, their_nodes = their_seconds + info["time"], their_nodes + info["nodes"]
    return float(search_memory["nodes"][0] / our_seconds / (their_nodes / their_seconds))


def signature(settings: Settings) -> int:
    """The nodes that both sides search in the first turns of a seeded game on a work budget."""
    sides = list(itertools.islice(self_play(settings, seed=0), SIGNATURE_TURNS))[:2]
    return sum(int(side.evaluator.search_memory["nodes"][0]) for side in sides)
