import itertools
import math
import random

import numpy as np
import pytest

from matches.arena import statistics
from matches.arena.ratings import Anchor, ratings
from matches.arena.statistics import Z_95, deviations, elo_of, estimate, log_likelihood_ratio, score_of


def pairs_of(counts):
    return [[index / 4] * 2 for index, count in enumerate(counts) for _ in range(count)]


@pytest.mark.parametrize(
    ("counts", "elo", "margin"), [([34, 54, 63, 64, 75], 55.58, 27.65), ([332, 433, 498, 333, 334], -8.64, 10.33)]
)
def test_elo_and_its_interval_agree_with_fastchess(counts, elo, margin):
    score, low, high, _ = estimate(pairs_of(counts))
    assert elo_of(score) == pytest.approx(elo, abs=0.005)
    assert (elo_of(low), elo_of(high)) == pytest.approx((elo - margin, elo + margin), abs=1)


def test_likelihood_of_superiority_agrees_with_fastchess():
    assert estimate(pairs_of([332, 433, 498, 333, 334])).superiority == pytest.approx(0.0505, abs=0.0025)


def test_log_likelihood_ratio_agrees_with_fastchess():
    assert log_likelihood_ratio([223, 9863, 21279, 10037, 246], 0.5, 2.5) == pytest.approx(-3.07, abs=0.005)


def test_a_clean_sweep_has_a_finite_lower_bound():
    score, low, high, _ = estimate([[1, 1]] * 5)
    assert (elo_of(score), high) == (math.inf, 1)
    assert 0.5 < low < 0.025 ** (1 / 10)  # the exact bound, if every game were independent


def test_a_few_games_decide_nothing():
    _, low, high, superiority = estimate([[0, 0], [0, 0], [1, 0]])
    assert low < 0.5 < high and superiority > 0.1
    assert estimate([[1, 1], [1, 0.5]]).low < 0.5


def test_more_points_never_lower_a_bound():
    draw = random.Random(0)
    matches = [[1.0] * 59 + [0.5], [0.5, 0.0] * 40 + [1.0, 0.5]]
    matches += [draw.choices([0, 0.5, 1], [draw.random() ** 3 for _ in range(3)], k=games) for games in range(1, 41)]
    for games in matches:
        improved = [[*games, 1], *([*games[:at], min(games[at] + 0.5, 1), *games[at:][1:]] for at in (0, -1))]
        before, *after = (estimate([each[at : at + 2] for at in range(0, len(each), 2)]) for each in [games, *improved])
        assert all(better.low >= before.low and better.high >= before.high for better in after)


@pytest.mark.parametrize("counts", [[1, 0, 1, 0, 0], [0, 0, 0, 1, 29], [0, 3, 9, 5, 1], [0, 1, 4, 6, 5]])
def test_the_bounds_and_the_superiority_come_from_one_test(counts):
    _, low, high, superiority = estimate(pairs := pairs_of(counts))
    assert (deviations(pairs, low), deviations(pairs, high)) == pytest.approx((Z_95, -Z_95), abs=1e-4)
    assert (superiority > 0.975) == (low > 0.5)


def outcomes(games, score, draws):
    """Every result of a match that is not negligible, as its deviations from the true score and its chance."""
    game = [1 - score - draws / 2, draws, score - draws / 2]
    cells = {index: chance for index, chance in enumerate(np.convolve(game, game)) if chance}
    for some in itertools.product(range(games // 2 + 1), repeat=len(cells) - 1):
        counts = dict(zip(cells, [*some, games // 2 - sum(some)], strict=True))
        if min(counts.values()) >= 0:
            ways = math.factorial(games // 2) / math.prod(map(math.factorial, counts.values()))
            if (chance := ways * math.prod(cells[index] ** count for index, count in counts.items())) > 1e-6:
                yield deviations(pairs_of([counts.get(index, 0) for index in range(5)]), score), chance


@pytest.mark.parametrize(
    ("lengths", "has_draws"), [([4, 6, 10, 14, 20, 60], False), ([4, 6, 10, 20], True), ([100, 400], False)]
)
def test_the_interval_covers_the_true_score(lengths, has_draws):
    coverage = []
    for games, score in itertools.product(lengths, [0.5, 0.7, 0.9, 0.95, 0.99]):
        found = outcomes(games, score, has_draws * min(0.3, 1 - score))
        coverage.append(sum(chance for deviation, chance in found if abs(deviation) <= Z_95))
    assert min(coverage) >= 0.94
    assert min(lengths) < 100 or np.mean(coverage) <= 0.98


@pytest.mark.parametrize(("games", "draws"), [(4, 0), (6, 0), (6, 0.3), (14, 0), (20, 0.1), (120, 0)])
def test_equal_bots_seldom_show_a_gain(games, draws):
    assert sum(chance for deviation, chance in outcomes(games, 0.5, draws) if deviation > Z_95) <= 0.025


def test_the_sequential_test_rejects_nothing_that_is_in_the_interval():
    verdicts = set()
    for wins in range(1, 16):
        ratio, accepted = statistics.sequential_test([[1, 1]] * wins, 200, 1000)
        assert not accepted or elo_of(estimate([[1, 1]] * wins).low) > 200
        verdicts.add((ratio > statistics.SPRT_BOUND, accepted))
    assert verdicts == {(False, None), (True, None), (True, "H1")}


def test_pairs_that_all_split_do_not_claim_certainty():
    _, low, high, superiority = estimate([[1, 0]] * 5)
    assert low < 0.3 and high > 0.7 and superiority == 0.5


def test_an_unfinished_pair_counts_in_the_score_and_not_in_the_test():
    pairs = [[1, 0], [0.5, 1], [1]]
    assert estimate(pairs).score == 0.7
    assert statistics.pair_counts(pairs) == [0, 0, 1, 1, 0]


@pytest.mark.parametrize("true_elo", [0, 100])
def test_the_sequential_test_errs_about_as_often_as_it_says(true_elo):
    generator, wrong = random.Random(0), 0
    for _ in range(100):
        counts = [0] * 5
        while abs(ratio := log_likelihood_ratio(counts, 0, 100)) < statistics.SPRT_BOUND:
            counts[2 * sum(generator.random() < score_of(true_elo) for _ in range(2))] += 1
        wrong += (ratio > 0) != (true_elo > 0)
    assert wrong <= 10


def test_ratings_recover_the_strengths_behind_the_scores():
    true = [200, 0, -50, -150]
    scores = {(0, other): (1e6 * score_of(true[0] - true[other]), 1_000_000) for other in (1, 2, 3)}
    assert [rating.elo for rating in ratings(4, scores)] == pytest.approx(true, abs=0.01)


def test_a_wide_field_with_few_games_keeps_its_span():
    generator, true, games = np.random.default_rng(0), 200 * np.arange(10), 6
    pairings = list(itertools.combinations(range(len(true)), 2))
    best = []
    for _ in range(20):
        scores = {(a, b): (generator.binomial(games, score_of(true[a] - true[b])), games) for a, b in pairings}
        best.append(ratings(len(true), scores, Anchor(0, 0))[-1])
    assert np.mean([rating.elo for rating in best]) == pytest.approx(true[-1], rel=0.1)
    assert sum(rating.low < true[-1] < rating.high for rating in best) >= 17


def test_two_even_sides_share_the_usual_margin():
    first, second = ratings(2, {(0, 1): (200, 400)})
    assert first.high - second.low == pytest.approx(681 / math.sqrt(400), abs=1)


@pytest.mark.parametrize("games", [4, 10, 60])
def test_a_rating_is_covered_and_its_bounds_rise_with_each_win(games):
    rated = [ratings(2, {(0, 1): (wins, games)})[0] for wins in range(games + 1)]
    assert all(worse.low < better.low and worse.high < better.high for worse, better in itertools.pairwise(rated))
    for score in (0.5, 0.7, 0.9, 0.95, 0.99):
        covering = [wins for wins, rating in enumerate(rated) if rating.low <= elo_of(score) / 2 <= rating.high]
        assert sum(math.comb(games, wins) * score**wins * (1 - score) ** (games - wins) for wins in covering) >= 0.93


def test_an_unbeaten_side_has_a_finite_rating():
    first, second = ratings(2, {(0, 1): (1000, 1000)})
    assert first.elo - second.elo == pytest.approx(elo_of(1000.5 / 1001))


def test_the_interval_of_a_ratio_covers_the_true_one():
    generator = np.random.default_rng(0)
    lengths = generator.integers(5, 21, (1000, 40))
    amounts = generator.normal(0.02 * lengths, 0.05 * np.sqrt(lengths))
    found = [statistics.ratio_interval(each) for each in np.stack([amounts, lengths], axis=-1).tolist()]
    assert 0.92 < np.mean([low < 0.02 < high for _, low, high in found]) < 0.97
