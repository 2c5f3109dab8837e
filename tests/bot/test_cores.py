import itertools

import pytest

from bot.cores import FreeCores, Usage, read_usage


def after_turns(most, available):
    """Of one second each, with so many cores to be had in each."""
    totals = [0, *itertools.accumulate(available)]
    readings = iter([Usage(at, totals[at]) for turn in range(len(available)) for at in (turn, turn + 1)])
    cores = FreeCores(most, lambda: next(readings))
    for _ in available:
        cores.start_turn()
        cores.end_turn()
    return cores.count


@pytest.mark.parametrize(
    ("most", "available", "count"),
    [(8, [], 8), (8, [2.1], 2), (2, [7.9], 2), (2, [0.4], 1), (8, [1, 1, 7.9, 7.9, 7.9, 7.9], 8), (8, [8, 2, 2, 2], 2)],
)
def test_threads_follow_the_cores_that_are_free(most, available, count):
    assert after_turns(most, available) == count


def test_one_thread_asks_the_system_nothing():
    cores = FreeCores(1, lambda: pytest.fail("asked"))
    cores.start_turn()
    cores.end_turn()
    assert cores.count == 1


def test_our_own_work_counts_as_available():
    before = read_usage()
    sum(range(1_000_000))
    assert read_usage().available > before.available
