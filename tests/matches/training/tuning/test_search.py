import numpy as np
import pytest

from matches.arena.incidents import Incidents
from matches.training.tuning.findings import confirmed, findings
from matches.training.tuning.model import Game, Regression
from matches.training.tuning.search import Search
from matches.training.tuning.space import choice_axis, grid, number_axis
from matches.training.tuning.winner import discoveries
from tests.matches.training.tuning.made_up import EVEN_MATCH, play, study_of

TRUST = number_axis("model_trust", grid(0, 1, False, False), 0.9, False)
WHIM = number_axis("whim", grid(0, 0.04, False, False), 0.03, False)
DEFENCE = choice_axis("defence", [True, False], True)
HORIZON = choice_axis("horizon", [1, 2, 3], 1)


def strength(values, opponent):
    return (
        -600 * (values["model_trust"] - 0.4) ** 2 + 90 * (not values["defence"]) + [0, -100, 90][values["horizon"] - 1]
    )


@pytest.fixture(scope="module")
def searched():
    study = study_of([TRUST, WHIM, DEFENCE, HORIZON], start={"model_trust": 0.9, "temperature": 99.0})
    outcomes = play(study, 1000, strength, time=lambda values: values["horizon"])
    return outcomes, findings(study, outcomes)


def test_a_number_a_switch_and_a_choice_are_moved_and_what_does_nothing_stays(searched):
    settings = searched[1]["settings"]
    assert 0.25 <= settings["model_trust"] <= 0.5
    assert (settings["defence"], settings["horizon"], settings["whim"]) == (False, 3, 0.03)
    assert not searched[1]["effects"]["whim"]["shown"]


def test_an_effect_has_its_worth_within_its_interval_and_its_cost_in_time(searched):
    two, three = searched[1]["effects"]["horizon"]["values"]
    assert (
        two["elo_interval"][0]
        < -100
        < two["elo_interval"][1]
        < 0
        < three["elo_interval"][0]
        < 90
        < three["elo_interval"][1]
    )
    assert (two["time"], three["time"]) == pytest.approx((2, 3), rel=0.05)


def test_the_sides_always_differ_and_a_bad_value_is_played_less_and_less(searched):
    games = [outcome.game for outcome in searched[0]]
    assert all(our != their for game in games for our, their in zip(game.ours, game.theirs, strict=True))
    early, late = (
        np.mean([1 in (game.ours[3], game.theirs[3]) for game in part]) for part in (games[:20], games[500:])
    )
    assert late < early / 2


def test_all_that_differs_from_the_defaults_is_listed_whether_or_not_it_was_searched(searched):
    changes = searched[1]["changes"]
    assert changes["temperature"] == {"value": 99.0, "start": 99.0, "default": 55.0}
    assert set(changes) == {"temperature", "model_trust", "defence", "horizon"}


def test_noise_seldom_moves_anything():
    study = study_of([TRUST, WHIM, DEFENCE, HORIZON])
    start = {axis.name: axis.values[axis.start] for axis in study.axes}
    winners = [findings(study, play(study, 100, lambda *_: 0, seed=seed))["settings"] for seed in range(20)]
    assert sum(winner != start for winner in winners) <= 2


def test_a_value_that_beats_our_own_copy_and_loses_to_another_bot_is_not_taken():
    study = study_of([DEFENCE], ["barreleye", "barreleye", "oracle"])
    gains = {"barreleye": 150, "oracle": -150}
    found = findings(study, play(study, 900, lambda values, opponent: gains[opponent] * (not values["defence"])))
    effect = found["effects"]["defence"]
    assert effect["values"][0]["elo_interval"][0] > 0 and found["settings"] == {"defence": True}
    for name, gain in gains.items():
        low, high = effect["by_opponent"][name]["values"][0]["elo_interval"]
        assert low < gain < high and low * high > 0


def test_games_that_are_all_won_show_nothing():
    study = study_of([TRUST, DEFENCE], ["random"])
    found = findings(study, play(study, 200, lambda *_: 5000))
    assert not any(effect["shown"] for effect in found["effects"].values())


@pytest.mark.filterwarnings("error")
def test_games_that_are_all_drawn_give_no_effect_and_no_warning():
    [curve] = Regression([DEFENCE], [Game("", number % 2, [1], [0], 0.5) for number in range(8)]).strengths()
    assert curve.elo.tolist() == [0, 0]


def test_another_bots_forfeit_is_left_out_and_ours_counts():
    study = study_of([DEFENCE], ["barreleye", "oracle"])
    outcomes = [each._replace(their_incidents=Incidents(forfeits=1)) for each in play(study, 8, lambda *_: 0)]
    found = findings(study, outcomes)
    assert (found["left_out"], found["forfeits"], found["opponents"]["barreleye"]["games"]) == (4, 8, 4)


def test_an_ablation_keeps_most_of_the_bot_on_and_moves_nothing():
    study = study_of([DEFENCE], mechanisms={"defence": {"mechanism": "defence", "description": "Defence"}})
    outcomes = play(study, 600, lambda values, _: 200 * (not values["defence"]))
    off = np.mean([each.game.ours[0] + each.game.theirs[0] for each in outcomes[300:]])
    found = findings(study, outcomes)
    assert off == pytest.approx(0.5, abs=0.08) and found["effects"]["defence"]["shown"] and found["settings"] == {}


def test_a_resumed_search_deals_what_the_unbroken_one_did(searched):
    games = [outcome.game for outcome in searched[0]]
    resumed = Search([TRUST, WHIM, DEFENCE, HORIZON], ["barreleye"], 0)
    resumed.add(games[:777])
    assert resumed.deal(778)[3:] == (games[777].ours, games[777].theirs)


def test_a_switch_alone_gets_the_elo_of_its_score_and_a_draw_is_half_a_win():
    games = [Game("", is_white, [1], [0], points) for is_white in (True, False) for points in [1, 0.5] * 1000]
    [curve] = Regression([DEFENCE], games).strengths()
    assert curve.elo.tolist() == pytest.approx([0, 400 * np.log10(3)], abs=1)
    assert curve.errors[1] == pytest.approx(400 / np.log(10) / np.sqrt(4000 * 0.75 * 0.25), rel=0.01)


@pytest.mark.parametrize(
    ("p_values", "found"),
    [
        ([0.02, 0.5, 0.6], set()),
        ([0.5, 0.01, 0.6], {1}),
        ([0.04, 0.01, 0.1], {0, 1, 2}),
        ([0] * 20 + [0.3], set(range(20))),
    ],
)
def test_each_discovery_lowers_the_bar_for_the_next(p_values, found):
    assert discoveries(p_values) == found


def test_only_fresh_games_show_a_gain_and_never_for_the_defaults_themselves(searched):
    won = EVEN_MATCH | {"score_interval": [0.55, 0.7]}
    assert [confirmed(searched[1], match)["gain_shown"] for match in (won, EVEN_MATCH, None)] == [True, False, False]
    assert not confirmed(searched[1] | {"changes": {}}, won)["gain_shown"]
