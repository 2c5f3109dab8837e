from pathlib import Path

import numpy as np
import pytest

from matches.training.opponent.comparison import Saving, advice_text, compare, student_95


def games(*savings):
    return [Saving(lot, moves, senses, 10) for lot, (moves, senses) in enumerate(savings)]


def test_students_bounds_are_those_of_the_tables():
    assert list(map(student_95, (1, 2, 9, 1000))) == pytest.approx([12.706, 4.303, 2.262, 1.962], abs=0.005)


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
