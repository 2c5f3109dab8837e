import math

import pytest

from bot.clock import Clock
from bot.tuning import Tuning


def simulate(seconds, increment, delay, turns, longest_turn=30.0):
    """A bot that uses all it is allowed and a little more. Returns each turn's thought and the least clock left."""
    now = [0.0]
    clock, left, least, thoughts = Clock(longest_turn, Tuning(), lambda: now[0]), seconds, seconds, []
    for _ in range(turns):
        left -= 5 * delay
        sensing = max(clock.start_turn(left).share(0.45).seconds_left(), 0) + 0.002
        now[0] += sensing + 2 * delay
        left -= sensing + 2 * delay
        moving = max(clock.resume_turn(left, sensing).seconds_left(), 0) + 0.002
        now[0] += moving
        clock.end_turn()
        left -= moving + 2 * delay
        least = min(least, left)
        left += increment
        now[0] += 3
        thoughts.append(sensing + moving)
    return thoughts, least


@pytest.mark.parametrize(
    ("seconds", "increment", "delay", "turns"),
    [(900, 5, 0, 2000), (900, 5, 0.3, 2000), (20, 0, 0, 250), (1, 0, 0, 100), (120, 0, 0.1, 80), (3, 0.5, 0.05, 500)],
)
def test_the_clock_never_runs_out(seconds, increment, delay, turns):
    assert simulate(seconds, increment, delay, turns)[1] > 0


def test_it_learns_to_spend_the_increment_less_the_delay():
    thoughts, least = simulate(60, 5, 0.2, 300)
    assert thoughts[-1] == pytest.approx(5 - 9 * 0.2, rel=0.05)
    assert least > 10


def test_an_infinite_clock_gives_the_cap_after_a_quick_opening():
    thoughts, _ = simulate(math.inf, 0, 0, 20, longest_turn=7.0)
    assert thoughts[0] < 1
    assert thoughts[-1] == pytest.approx(7, abs=0.01)


def test_a_spent_clock_allows_nothing():
    assert Clock(30.0, Tuning()).start_turn(-1.0).passed()
