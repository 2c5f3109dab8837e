from pathlib import Path

import numpy as np
import pytest

from matches.training.opponent.comparison import Saving, advice_text, compare


def games(*savings):
    return [Saving(lot, moves, senses, 10) for lot, (moves, senses) in enumerate(savings)]


def test_the_interval_is_students():
    # The standard error is 1/√3, and Student's 97.5% point for two degrees of freedom is 4.303.
    comparison = compare(games((10, 0), (20, 0), (30, 0)))
    assert comparison["interval"] == pytest.approx([2 - 4.303 / 3**0.5, 2 + 4.303 / 3**0.5], abs=1e-3)


@pytest.mark.parametrize(
    ("savings", "verdict"),
    [
        (games((10, 1), (11, 1), (12, 0)), "better"),
        (games((-10, 1), (-11, 1), (-12, 0)), "worse"),
        (games((-1, 20), (-1, 21), (-1, 22)), "mixed"),
        (games((10, 0), (-5, 0), (12, 0)), "unproven"),
        (games((10, 0)) * 9, "unproven"),
        ([], "unproven"),
    ],
)
def test_a_fit_is_advised_only_if_it_is_shown_to_be_better(savings, verdict):
    comparison = compare(savings)
    assert comparison["verdict"] == verdict
    advice = advice_text(comparison, Path("rival.npz"), ["LaSalle Bot"])
    assert ('[opponents."LaSalle Bot"]\n    opponent_model = "rival.npz"' in advice) == (verdict == "better")


def test_the_interval_of_four_games_covers_the_truth_as_often_as_it_says():
    draws = np.random.default_rng(0).normal(size=(300, 4))
    verdicts = [compare(games(*((each, 0) for each in draw)))["verdict"] for draw in draws]
    assert verdicts.count("unproven") / len(draws) == pytest.approx(0.95, abs=0.03)
