import json
import re
from pathlib import Path

import pytest

from tests.support import chromium_only

RELEASED_RECORD = Path(__file__).parents[3] / "released/4927932/record.json"
ADVISE = ("--advise", "--rollouts", "40")
HOSTILE = "</script><!--<script><img src=absent.png onerror=\"document.title='hit'\"> $script &amp; é\u2028'"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.inner_text("#caption")


def go_back(page):
    page.evaluate("new Promise((done) => { addEventListener('popstate', () => done()); history.back(); })")
    return press(page)


def piece(page, view, square):
    return page.locator(f'#{view}-view use[data-square="{square}"]')


def test_the_keyboard_steps_through_senses_and_moves(show, scripted):
    page = show(scripted)
    assert page.inner_text("#result") == "White won on turn 5: it took the king."
    assert page.locator("#players > span").all_inner_texts() == ["White Ada", "Black Bob"]
    assert press(page, "ArrowLeft") == "Turn 1, White senses e7."
    assert press(page, "ArrowRight") == "Turn 1, White plays e2-e4."
    assert press(page, "ArrowDown") == "Turn 2, White requests e4xd5, which fails."
    assert press(page, "ArrowLeft") == "Turn 2, White does not sense."
    assert press(page, *["ArrowRight"] * 3) == "Turn 2, Black passes."
    assert press(page, "End", "ArrowRight", "ArrowLeft") == "Turn 5, White plays Qf7xe8, taking the king."
    assert press(page, "ArrowUp") == "Turn 4, White requests Qh5-e8 and gets Qh5xf7, taking a pawn."
    assert page.locator("#true-view :is(.window, .arrow.taken, .arrow.requested)").count() == 3
    page.reload()
    assert page.inner_text("#caption").startswith("Turn 4, White requests")
    assert press(page, "Home") == "Turn 1, White senses e7."


@chromium_only
def test_a_side_sees_chances_where_the_true_board_has_pieces(show, scripted, edited, tmp_path, monkeypatch):
    (tmp_path / "uniform.toml").write_text('opponent_model = "uniform"')
    monkeypatch.setenv("BARRELEYE_CONFIG", str(tmp_path / "uniform.toml"))
    page = show(edited(scripted, lambda _: None), at="#1-black-sense")
    assert piece(page, "true", "e4").get_attribute("href") == "#white-pawn"
    assert piece(page, "true", "e4").bounding_box()["width"] > 10
    assert piece(page, "true", "e2").count() == 0
    assert 0.5 < float(piece(page, "black", "e2").get_attribute("opacity")) < 1
    assert page.inner_text("#black-view figcaption").startswith("21 boards")
    assert page.locator("#black-view .missed").count() == 1
    page.hover('#black-view .target[data-square="e4"]')
    assert page.inner_text("#readout") == "e4 is a white pawn. Reconstructed for Black: empty 95%, pawn 4.8%."

    press(page, *"hhhhhh")
    assert page.locator("#black-view .heat").count() == 1
    king_height = piece(page, "true", "e1").bounding_box()["y"]
    press(page, "f")
    assert piece(page, "true", "e1").bounding_box()["y"] < king_height


def test_keys_charts_and_lists_jump_to_a_turn(show, scripted):
    page = show(scripted)
    assert press(page, "v") == "Turn 4, Black plays a6-a5."
    assert press(page, "v") != "Turn 4, Black plays a6-a5."
    press(page, "u")
    assert page.locator("#points button").nth(1).get_attribute("aria-current") == "step"
    page.click('#turns [data-ply="4"]')
    assert press(page) == "Turn 3, White plays Qd1-h5."
    page.click("#value-chart .plot", position={"x": 2, "y": 40})
    assert press(page) == "Turn 1, White plays e2-e4."
    assert page.locator("#decisions").is_hidden()
    assert page.locator("#notice").is_hidden()
    assert "Only a decision record" in page.inner_text("#clock-chart")


def test_a_record_shows_what_the_bot_weighed(show, recorded):
    turn = json.loads(recorded.read_text())["barreleye"]["turns"][1]
    page = show(recorded, at="#2-black-sense")
    senses = page.locator("#sense-options td:first-child")
    assert senses.all_inner_texts() == [option["action"] for option in turn["sense"]["options"]]
    shown = page.locator("#move-options td:nth-child(2)").all_inner_texts()
    assert shown == [f"{each['value']:.3f}" if each["rollouts"] else "not tried" for each in turn["move"]["options"]]
    assert page.locator("#mixture bdi").all_inner_texts() == list(turn["mixture"])
    assert page.locator("#likeliest .board").count() == len(turn["sense"]["belief"]["likeliest"])
    assert len(page.get_attribute("#clock-chart polyline", "points").split()) == 4
    senses.last.hover()
    assert page.locator("#true-view .window.preview").count() == 1


def test_text_from_the_file_stays_text(show, recorded, edited):
    def poison(document):
        document.update(white_name=HOSTILE, black_name=HOSTILE, win_reason={"value": HOSTILE})
        turn = document["barreleye"]["turns"][0]
        turn["mixture"] = turn["minds"] = {HOSTILE: 1.0}
        turn["sense"]["options"][0]["action"] = turn["sense"]["belief"]["likeliest"][0]["fen"] = HOSTILE

    page = show(edited(recorded, poison), at="#1-black-sense")
    assert page.locator("#players bdi, #models bdi").all_text_contents() == [HOSTILE] * 4
    assert page.locator("#sense-options td").first.text_content() == HOSTILE
    assert page.title().startswith("</script>")
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


@chromium_only
def test_a_record_with_failed_and_missing_turns_can_be_stepped_through(show, recorded, edited):
    def damage(document):
        first, second = document["barreleye"]["turns"] = document["barreleye"]["turns"][:2]
        first["move"].update(options=[], stop="error")
        first["sense"]["seconds_left"] = second["sense"]["seconds_left"] = second["move"] = None
        second["sense"]["options"][0]["value"] = float("nan")

    page = show(edited(recorded, damage), at="#1-black-move")
    assert "planning failed" in page.inner_text("#move-options")
    assert "the clock is infinite" in page.inner_text("#clock-chart")
    press(page, *["ArrowRight"] * 12)
    assert "nothing on record" in page.inner_text("#decisions")


@chromium_only
def test_a_game_without_names_result_or_last_move_is_shown(show, scripted, edited):
    def cut(document):
        for key in ("white_name", "black_name", "winner_color", "win_reason"):
            del document[key]
        for key in ("requested_moves", "taken_moves", "capture_squares", "fens_before_move", "fens_after_move"):
            document[key]["true"].pop()

    page = show(edited(scripted, cut))
    assert page.inner_text("#result").endswith("with no result.")
    assert page.locator("#players bdi").all_inner_texts() == ["unnamed", "unnamed"]
    assert press(page, "End", "ArrowLeft") == "Turn 5, White does not move: the game is over."


@chromium_only
def test_the_page_says_when_the_cap_was_hit(show, scripted):
    page = show(scripted, "--max-boards", "5", at="#1-black-sense")
    assert "cap of 5 boards was hit" in page.inner_text("#notice")
    assert "Black's from turn 1" in page.inner_text("#notice")
    assert page.inner_text("#black-view figcaption").startswith("5+ boards")
    press(page, *["ArrowRight"] * 16)


@chromium_only
def test_the_end_shows_the_final_position_and_the_result(show, resigned):
    page = show(resigned, at="#4-white-move")
    assert press(page) == "Turn 4, White plays e5xd6, taking a pawn en passant."
    assert [piece(page, "true", square).count() for square in ("e5", "d5", "d6")] == [1, 1, 0]
    assert press(page, "End") == "White won: Black resigned after its turn 3."
    assert [piece(page, "true", square).count() for square in ("e5", "d5", "d6")] == [0, 0, 1]
    page.reload()
    assert page.inner_text("#true-view h2").strip() == "Final position"


@pytest.mark.parametrize("keys", [["u"], ["End"], ["ArrowRight"] * 3])
def test_the_browsers_back_returns_to_the_linked_step(show, scripted, keys):
    page = show(scripted, at="#2-white-sense")
    linked = press(page)
    assert press(page, *keys) != linked
    assert go_back(page) == linked


def test_back_returns_to_the_linked_step_after_steps_that_cancelled_out(show, scripted):
    page = show(scripted, at="#2-white-sense")
    linked = press(page, "ArrowRight", "ArrowLeft")
    assert go_back(page) == linked != press(page, "ArrowLeft")
    assert go_back(page) == linked


@chromium_only
def test_an_address_that_names_no_step_gets_a_notice(show, scripted):
    page = show(scripted, at="#2-Black-move")
    assert page.locator("#misdirected").is_hidden()
    for address, shown in {
        "#3-black-mvoe": "#3-black-sense",
        "#9-white-move": "#end",
        "#ned": "#1-white-sense",
    }.items():
        page.evaluate("(address) => { location.hash = address; }", address)
        page.wait_for_selector(f"#misdirected:has-text('no step {address}. The page shows {shown} instead')")
    assert press(page, "ArrowRight") == "Turn 1, White plays e2-e4."
    assert page.locator("#misdirected").is_hidden()


@chromium_only
def test_the_turning_points_include_the_lost_king_and_call_the_belief_a_reconstruction(show, scripted):
    page = show(scripted)
    assert press(page, "k") == "Turn 4, Black plays a6-a5."
    assert page.inner_text("#readout") == "Black's a6-a5 left it in check, and lost the king."
    press(page, "u")
    assert re.search("our reconstruction of (White|Black)'s belief", page.inner_text("#readout"))
    assert "our reconstruction" in page.inner_text("#basis") and "thought" not in page.inner_text("#points")


@chromium_only
def test_no_mark_is_drawn_over_a_percentage(show, scripted):
    page = show(scripted, at="#3-black-move")
    marks = page.locator("#black-board > :is(.missed, .window, .arrow, .chance)")
    is_label = marks.evaluate_all("(marks) => marks.map((mark) => mark.matches('.chance'))")
    assert page.locator("#black-board .missed").count() and any(is_label) and is_label == sorted(is_label)


@chromium_only
def test_what_was_never_worked_out_has_no_figure(show, recorded, edited):
    def starve(document):
        move = document["barreleye"]["turns"][1]["move"]
        move["looks"] = None
        for option in move["options"]:
            option.update(unseen=None, unseen_worth=0.0, rollouts=1)
        move["options"][1].update(rollouts=0, value=0.142, lower=0.0, upper=1.0)
        move["options"][2].update(rollouts=0, value=0.0, lower=0.0, upper=0.0)

    page = show(edited(recorded, starve), at="#2-black-move")
    assert page.locator("#move-options td.value").all_inner_texts()[1:3] == ["not tried", "0.000"]
    assert page.locator("#move-options .worth").count() == 0
    assert "never worked out" in page.inner_text("#move-options")
    page.focus("#move-option-1")
    assert page.inner_text("#readout").endswith(" was not tried.")


def test_a_record_shows_what_goes_unseen_and_where_they_may_look(show, crowded):
    page = show(crowded, at="#2-black-move")
    assert page.locator("#move-options td.unseen").all_inner_texts()[:2] == ["100%", "50%"]
    assert page.locator("#move-options td.worth").all_inner_texts()[2:4] == ["+0.010", "−0.010"]
    assert page.locator("#sense-options .unseen").count() == 0
    assert page.inner_text("#sensing-policies").split()[-2:] == ["blind", "25%"]
    assert page.inner_text("#looks") == "It expected them to sense e6 50%, d7 30%, b2 20%."
    assert page.locator('#true-view .look[data-square="d7"]').text_content() == "30"
    page.hover('#true-view .target[data-square="d7"]')
    assert page.inner_text("#readout").endswith("centred here with chance 30%.")
    counts = [press(page, "ArrowRight") and page.locator("#true-view .look").count() for _ in range(3)]
    assert counts == [3, 0, 0]


@chromium_only
def test_a_game_lost_on_time_is_shown_from_the_bots_side(show, timed_out):
    page = show(timed_out)
    assert page.inner_text("#result") == "Black ran out of time on turn 4, by its own clock."
    assert "true boards are unknown" in page.inner_text("#notice")
    assert page.locator(".view").count() == 2
    assert page.inner_text("#black-view figcaption").startswith("21 boards")
    assert page.locator("#black-view .heat").count() > 16
    captions = [press(page, "ArrowRight") for _ in range(8)]
    assert [caption[:13] for caption in captions[:7]] == [f"Turn {turn}, Black" for turn in "1223344"]
    assert captions[6].endswith("no answer is on record.")
    assert captions[7] == page.inner_text("#result")


@chromium_only
@pytest.mark.parametrize("has_history", [True, False])
def test_a_record_of_version_1_is_shown(show, edited, has_history):
    def cut(document):
        for key in [] if has_history else document.keys() - {"barreleye"}:
            del document[key]

    page = show(edited(RELEASED_RECORD, cut), "--max-boards", "100", at="#1-white-move")
    assert "d2-d4" in press(page)
    assert page.inner_text("#move-option-1").split() == ["Ng1-f3", "0.514", "0.47–0.56", "2"]
    assert page.inner_text("#move-options").count("rollout") == 1
    assert "turn 26" in press(page, "End")


def test_the_page_puts_barreleyes_choice_beside_the_movers(show, scripted):
    assert show(scripted).locator("#advice").is_hidden()
    page = show(scripted, *ADVISE, at="#5-white-move", size=(360, 700))
    assert page.inner_text("#advised-move-options h3") == "Barreleye would play Qf7xe8, as White did."
    assert page.locator("#advised-move-option-0.played").count() == 1
    page.keyboard.press("ArrowUp")
    page.keyboard.press("ArrowRight")
    assert "Turn 4, Black" in page.inner_text("#advice h2")
    assert page.inner_text("#advised-move-options h3").startswith("Barreleye would play Ke8xf7. Black requested a6-a5")
    page.focus("#advised-move-option-0")
    assert "Expected reply: " in page.inner_text("#readout")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@chromium_only
def test_advice_tells_what_came_of_a_request_in_the_pages_notation(show, scripted):
    page = show(scripted, *ADVISE, at="#2-white-move")
    assert ". White did not sense." in page.inner_text("#advised-sense-options h3")
    assert ". White requested e4xd5, which failed." in page.inner_text("#advised-move-options h3")
    assert page.locator("#advised-move-options .played").count() == 0
    press(page, "ArrowDown", "ArrowDown")
    assert "requested Qh5-e8, which became Qh5xf7." in page.inner_text("#advised-move-options h3")
    names = page.evaluate("[replyName(6, 'h5f7', 'e8f7'), replyName(6, 'h5h4', 'g8f6'), replyName(6, 'h5g6', 'f7g6')]")
    assert names == ["Ke8xf7", "Ng8-f6", "f7xg6"]
    assert not any(re.match("[a-h][1-8][a-h]", reply) for reply in page.locator("td.reply").all_inner_texts())
    verdicts = page.evaluate(
        "[0.4, 0.4999].map((value) => verdictText({value, rollouts: 1}, {value: 0.5, rollouts: 1}))"
    )
    assert verdicts == ["Its value is 0.100 lower.", "Its value is about the same."]


@chromium_only
def test_a_record_with_no_history_is_advised_on_its_own_side(show, timed_out):
    page = show(timed_out, *ADVISE, at="#end")
    assert page.inner_text("#advised-move-options h3").endswith("Black did not move.")
    ids = page.evaluate("[...document.querySelectorAll('[id]')].map(({id}) => id)")
    assert {"move-option-0", "advised-move-option-0"} <= set(ids)
    assert len(ids) == len(set(ids))
