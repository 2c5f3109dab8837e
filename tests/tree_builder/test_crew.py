import time

import chess
import numpy as np

from tree_builder.deadline import NEVER, Deadline
from tree_builder.evaluation.crew import Crew
from tree_builder.evaluation.searcher import FORCED_WIN
from tree_builder.evaluation.weights import load_network
from tree_builder.rules.convert import pack_boards

MATE, MATED = "6k1/5ppp/8/8/8/8/8/R3K3 w - -", "R5k1/5ppp/8/8/8/8/8/4K3 b - -"
BOARDS = pack_boards(map(chess.Board, [chess.STARTING_FEN, MATE, MATED] * 20))
DEPTHS = np.full(len(BOARDS), 9)


def test_threads_share_a_batch_and_keep_its_order():
    crew = Crew(load_network(), threads=3)
    scores = crew.search(BOARDS, DEPTHS, NEVER)
    assert np.trunc(scores / FORCED_WIN).tolist() == [0, 1, -1] * 20
    assert sum(searcher["nodes"][0] > 0 for searcher in crew.searchers) > 1


def test_a_deadline_leaves_only_the_first_boards_scored():
    seconds = iter([1.0] * 7)
    scores = Crew(load_network(), threads=2).search(BOARDS, DEPTHS, Deadline(lambda: next(seconds, 0.0)))
    assert len(scores) <= 7
    assert np.trunc(scores / FORCED_WIN).tolist() == ([0, 1, -1] * 3)[: len(scores)]


def test_helpers_search_while_the_caller_does_something_else_and_only_those_in_use():
    crew = Crew(load_network(), threads=3)
    crew.threads = 2

    def wait_for_the_helper():
        while not crew.searchers[1]["nodes"][0]:
            time.sleep(0.001)

    scores = crew.search(BOARDS, np.full(len(BOARDS), 3), NEVER, wait_for_the_helper)
    assert np.trunc(scores / FORCED_WIN).tolist() == [0, 1, -1] * 20
    assert not crew.searchers[2]["nodes"][0]
