import pytest

from matches.arena.incidents import Incidents
from matches.support.pages import as_page, as_text
from matches.training.tuning.findings import confirmed, findings
from matches.training.tuning.page import conclusion, study_page
from matches.training.tuning.space import choice_axis, number_axis
from tests.matches.support.test_pages import BROKEN_WORDS, TOO_WIDE
from tests.matches.training.tuning.made_up import EVEN_MATCH, play, study_of
from tests.support import chromium_only

AXES = [choice_axis("defence", [True, False], True), number_axis("whim", [0, 0.06], 0.03, False)]
RIVAL = "rivals/<b>\x1b[2J.py"


@pytest.fixture(scope="module")
def found():
    study = study_of(AXES, ["barreleye", RIVAL], start={"tuning": {"repetition_cost": 0.002}})
    outcomes = play(study, 300, lambda values, _: 200 * (not values["defence"]))
    outcomes[0] = outcomes[0]._replace(our_incidents=Incidents(errors=2))
    return confirmed(findings(study, outcomes), EVEN_MATCH | {"forfeits": [0, 4]})


def test_the_text_says_what_moved_what_did_not_and_what_went_wrong(found):
    text = as_text(*study_page(found))
    assert "defence: moved from true to false" in text and "whim: no effect shown, so it stays at 0.03" in text
    assert "the tuned bot had 2 logged errors" in text and "the defaults had 4 forfeits" in text
    assert "\nrepetition_cost " in text and "\x1b" not in text


def test_a_study_that_was_stopped_before_its_first_game_says_so():
    text = as_text(*study_page(findings(study_of(AXES), [])))
    assert "the defaults stand" in text and "0 games at 0.2 s a turn" in text


@pytest.mark.parametrize(
    ("interval", "words"), [([0.55, 0.7], "A gain over"), ([0.3, 0.7], "No gain over"), ([0.3, 0.45], "weaker")]
)
def test_the_conclusion_follows_the_fresh_games(found, interval, words):
    assert words in conclusion(confirmed(found, EVEN_MATCH | {"score_interval": interval}))


@chromium_only
def test_the_page_draws_each_effect_on_its_side_of_zero_and_fits_a_phone(browser, found):
    page = browser.new_page()
    page.set_content(as_page(*study_page(found)).decode())
    assert (page.locator("svg.interval").count(), page.locator("b").count()) == (3 * 3, 0)
    for width in (320, 390, 1366):
        page.set_viewport_size({"width": width, "height": 600})
        assert (page.evaluate(TOO_WIDE), page.evaluate(BROKEN_WORDS)) == (0, []), width
        zero, bar = (each.bounding_box() for each in page.locator("svg.interval").first.locator("line").all())
        assert zero["x"] < bar["x"] and bar["width"] > 5
