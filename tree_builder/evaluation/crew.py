"""Searches a batch of boards by a deadline, on one thread or several."""

import itertools
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from tree_builder.deadline import Deadline
from tree_builder.evaluation.search import search_boards
from tree_builder.evaluation.searcher import new_searcher
from tree_builder.evaluation.tuning import SEARCH_TUNING, SearchTuning

# Turns the time left into a node limit. It is about half of what one core does, since a core may be shared.
NODES_PER_SECOND = 1_000_000
MOST_NODES = 20_000_000
# A shallower search is over before another thread has woken.
SHALLOWEST_SHARED = 6


def _nodes_by(deadline: Deadline) -> int:
    return int(np.clip(deadline.seconds_left() * NODES_PER_SECOND, 0, MOST_NODES))


class Crew:
    """A searcher for each thread. The first belongs to the caller's thread; the others' start when first needed."""

    def __init__(self, network: np.ndarray, threads: int, tuning: SearchTuning = SEARCH_TUNING) -> None:
        self.searchers = [new_searcher(network, tuning) for _ in range(threads)]
        self.threads = threads  # how many of them are used
        self._pool = ThreadPoolExecutor(threads, "search")

    def search(
        self, boards: np.ndarray, depths: np.ndarray, deadline: Deadline, meanwhile: Callable[[], None] | None = None
    ) -> np.ndarray:
        """The score of each board at its depth, or of as many of the first as the deadline allows.

        The caller's thread does `meanwhile` before it joins in. That may use the first searcher.
        """
        own, *others = self.searchers[: self.threads]
        if not meanwhile and (not others or depths.max() < SHALLOWEST_SHARED):
            return search_boards(own, boards, depths, _nodes_by(deadline))
        places, scores = itertools.count(), {}

        def work(searcher: np.ndarray) -> None:
            while (place := next(places)) < len(boards):
                one = slice(place, place + 1)
                found = search_boards(searcher, boards[one], depths[one], _nodes_by(deadline))
                if not len(found):
                    return
                scores[place] = int(found[0])

        helpers = [self._pool.submit(work, searcher) for searcher in others]
        try:
            if meanwhile:
                meanwhile()
            work(own)
        finally:
            for helper in helpers:
                helper.result()
        finished = itertools.takewhile(scores.__contains__, itertools.count())
        return np.array([scores[place] for place in finished], np.int64)

    def interrupt(self) -> None:
        """From another thread: ends the searches that are running, as if they had used up their nodes."""
        for searcher in self.searchers:
            searcher["node_limit"] = 0
