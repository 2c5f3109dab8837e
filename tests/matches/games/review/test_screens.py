"""The page on screens of each size, by mouse, finger and keyboard."""

import re

import pytest

from matches.games.replay.reading import read_game
from tests.support import chromium_only

SIZES = [(390, 664), (768, 1024), (1180, 820), (1366, 768)]
# Firefox is slow to drive, so it gets the smallest and the largest screen only.
SCREENS = [("chromium", size) for size in SIZES] + [("firefox", SIZES[0]), ("firefox", SIZES[-1])]
POINTERS = [(*screen, "mouse" if screen[1] == SIZES[-1] else "finger") for screen in SCREENS]
POINTERS += [("chromium", SIZES[0], "mouse"), ("chromium", SIZES[-1], "finger")]


def on(screens, *more):
    return pytest.mark.parametrize(("browser", "size", *more), screens, indirect=["browser"], ids=str)


FLAWS = """() => {
  const things = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const [range, owner] = [new Range(), texts.currentNode.parentElement];
    if (!texts.currentNode.data.trim() || owner.closest(".board, select, details:not([open]) > ul")) continue;
    range.selectNode(texts.currentNode);
    for (const box of range.getClientRects()) things.push({ owner, box, name: texts.currentNode.data });
  }
  for (const owner of document.querySelectorAll(".board, .bounds, select, meter")) {
    things.push({ owner, box: owner.getBoundingClientRect(), name: owner.outerHTML.slice(0, 40) });
  }
  const list = document.getElementById("turns");
  const { top, bottom } = list.getBoundingClientRect();
  const isScrolledAway = ({ owner, box }) => list.contains(owner) && (box.top < top || box.bottom > bottom);
  const shown = things.filter((thing) => thing.box.width && !isScrolledAway(thing));
  const shared = (a, b, low, high) => Math.min(a[high], b[high]) - Math.max(a[low], b[low]);
  return shown.flatMap(({ owner, box, name }, index) => {
    const frame = owner.closest("button, .options, .card, body").getBoundingClientRect();
    const outside = box.left < Math.max(frame.left, 0) - 1 || box.right > Math.min(frame.right, innerWidth) + 1;
    const covered = shown.slice(0, index).filter(
      (other) => shared(box, other.box, "left", "right") > 1 && shared(box, other.box, "top", "bottom") > 3,
    );
    return [
      outside || box.bottom > frame.bottom + 1 ? `${name} is cut off` : [],
      parseFloat(getComputedStyle(owner).fontSize) < 11 ? `${name} is too small` : [],
      covered.map((other) => `${name} overlaps ${other.name}`),
    ].flat();
  });
}"""
IN_SIGHT = """(element) => {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  return [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint((left + right) / 2, y)));
}"""
# The events of a tap, for Firefox, in which Playwright cannot make one.
TAP = """(element) => {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const init = { pointerType: "touch", clientX: (left + right) / 2, clientY: (top + bottom) / 2 };
  const target = document.elementFromPoint(init.clientX, init.clientY);
  for (const type of ["pointerdown", "pointerup", "pointerleave", "click"]) {
    target.dispatchEvent(new PointerEvent(type, { ...init, bubbles: true }));
  }
}"""


def in_sight(page, *selectors):
    return all(page.locator(selector).evaluate(IN_SIGHT) for selector in selectors)


@on([("chromium", (320, 568)), *SCREENS])
def test_nothing_overlaps_or_is_cut_off(show, crowded, timed_out, size):
    for game in (timed_out, crowded):
        page = show(game, at="#3-black-sense", size=size)
        for key in ("ArrowRight", "ArrowRight", "End"):
            page.keyboard.press(key)
            assert page.evaluate(FLAWS) == []


@chromium_only
def test_that_check_notices_flaws(show, crowded):
    page = show(crowded, at="#3-black-move", size=SIZES[1])
    page.add_style_tag(content=".options table { width: 600px } .chart text { font-size: 5px }")
    flaws = " ".join(page.evaluate(FLAWS))
    assert all(flaw in flaws for flaw in ("overlaps", "is cut off", "is too small"))


@on(POINTERS, "by")
def test_pointing_shows_chances_previews_and_values_with_the_board_in_sight(show, browser, crowded, size, by):
    page = show(crowded, at="#1-black-sense", size=size)

    def point_at(selector):
        target = page.locator(selector)
        target.evaluate("(element) => element.scrollIntoView({ block: 'nearest' })")
        if by == "mouse":
            target.click()
        elif browser.browser_type.name == "chromium":
            target.tap()
        else:
            target.evaluate(TAP)
        assert in_sight(page, "#forward", "#black-board", "#readout")

    point_at('#black-view .target[data-square="e4"]')
    assert re.search(r"^e4 is .* Reconstructed for Black: .*pawn [\d.]+%", page.inner_text("#readout"))
    point_at("#later")
    assert page.inner_text("#caption").startswith("Turn 2, Black")
    point_at("#sense-option-1")
    assert page.locator("#black-view .window.preview").count() == 1
    stage_height = page.locator("#stage").bounding_box()["height"]
    point_at("#move-option-1")
    assert page.locator("#stage").bounding_box()["height"] == pytest.approx(stage_height, abs=1)
    assert "unseen with chance 50%" in page.inner_text("#readout")
    assert page.locator("#black-view .window.preview").count() == 0
    point_at('#turns [data-ply="7"]')
    assert page.inner_text("#clock-values").startswith("Turn 4")
    point_at("#clock-chart .plot")
    assert page.inner_text("#clock-values").startswith("Turn 2")


@on(SCREENS)
def test_tab_brings_everything_into_sight(show, crowded, size):
    page, readouts = show(crowded, at="#2-black-move", size=size), {}
    stops = page.locator(':is(button:not([tabindex]), select, summary, [tabindex="0"]):visible').count()
    for _ in range(stops):
        page.keyboard.press("Tab")
        seen, name, readout = page.evaluate(
            f"[({IN_SIGHT})(document.activeElement), document.activeElement.id, byId('readout').innerText]"
        )
        assert seen, name
        readouts[name] = readout
    assert readouts["black-board"].startswith("e4 is")
    assert "unseen with chance 50%" in readouts["move-option-1"]
    assert page.evaluate("document.activeElement.dataset.ply") == "3"


@on([("chromium", (375, 553)), ("chromium", (390, 664)), ("chromium", (1366, 633)), ("firefox", (1366, 633))])
def test_paging_shows_every_part_whole(show, crowded, size):
    page = show(crowded, at="#2-black-move", size=size)
    parts = page.locator("#likeliest .board, .options tr, .shares p, .plot, .legend")
    for key in ("PageDown", "PageUp"):
        seen, places = set(), []
        while (place := page.evaluate("scrollY")) not in places:
            places.append(place)
            shown = parts.evaluate_all(f"(parts) => parts.map({IN_SIGHT})")
            seen |= {number for number, is_shown in enumerate(shown) if is_shown}
            page.keyboard.press(key)
        assert len(seen) == parts.count() and len(places) < 20


@chromium_only
def test_tab_shows_the_likeliest_boards_in_a_low_window(show, crowded):
    page = show(crowded, at="#2-black-sense", size=(1366, 633))
    page.locator("#decisions button.outcome").last.focus()
    page.keyboard.press("Tab")
    assert in_sight(page, "#likely-0", "#black-board")


@chromium_only
def test_a_touch_on_a_chart_scrolls_the_page_unless_it_goes_sideways(show, scripted):
    page = show(scripted, at="#1-white-sense", size=(390, 664))
    screen, plot = page.context.new_cdp_session(page), page.locator("#size-chart .plot")

    def swipe(across, down):
        """Whether it scrolled the page, and the step that is shown then."""
        plot.evaluate("(element) => element.scrollIntoView({ block: 'nearest' })")
        box, before = plot.bounding_box(), page.evaluate("scrollY")
        for tenth in range(11):
            point = {"x": 200 + across * tenth / 10, "y": box["y"] + 50 + down * tenth / 10}
            screen.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if tenth else "touchStart", "touchPoints": [point]}
            )
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        return page.evaluate("scrollY") != before, page.evaluate("location.hash")

    assert swipe(160, 5) == (False, "#5-white-move")
    assert swipe(-20, -60) == (True, "#5-white-move")


@chromium_only
def test_a_small_phone_has_room_to_read_and_a_button_for_the_turning_points(show, scripted):
    page = show(scripted, size=(375, 553))
    plies = sorted(set(page.locator("#points button").evaluate_all("(all) => all.map((one) => +one.dataset.ply)")))
    page.evaluate("scrollTo(0, 700)")
    readout = page.locator("#readout").bounding_box()
    assert readout["y"] + readout["height"] < 553 / 3 and in_sight(page, "#point", "#readout")
    for ply in [*plies, plies[0]]:
        page.tap("#point")
        assert page.get_attribute("#turns [aria-current]", "data-ply") == str(ply)
        assert in_sight(page, ".chosen .board")


def test_the_arrows_explore_a_board_until_it_is_left(show, scripted):
    page = show(scripted, at="#1-black-sense")
    page.focus("#black-board")
    for key in ("ArrowUp", "ArrowLeft", "f"):
        page.keyboard.press(key)
    assert page.inner_text("#readout") == "d5 is empty. Reconstructed for Black: empty 100%."
    for key in ("Escape", "ArrowRight"):
        page.keyboard.press(key)
    assert page.inner_text("#caption") == "Turn 1, Black plays a7-a6."


def test_a_phone_shows_the_movers_board_unless_another_is_chosen(show, scripted):
    page, shown = show(scripted, at="#1-white-move", size=SIZES[0]), []
    for act in (lambda: None, lambda: page.click("#forward"), lambda: page.select_option("#shown", "true")):
        act()
        shown.append(page.locator(".view:visible").get_attribute("id"))
    assert shown == ["white-view", "black-view", "true-view"]


@chromium_only
@pytest.mark.parametrize("by", ["mouse", "finger", "keyboard"])
@pytest.mark.parametrize("size", [SIZES[0], SIZES[-1]], ids=str)
def test_choosing_an_outcome_of_the_policy_draws_it_on_the_board(show, two_turns_deep, size, by):
    page = show(two_turns_deep, at="#1-black-sense", size=size)
    policy = read_game(two_turns_deep).record.turns[0].sense.explanation.policy

    def choose(target):
        target.evaluate("(element) => element.scrollIntoView({ block: 'nearest' })")
        {"mouse": target.click, "finger": target.tap, "keyboard": lambda: target.press("Enter")}[by]()
        assert in_sight(page, "#black-board", "#readout") and target.evaluate(IN_SIGHT)

    outcomes = page.locator("#policy > ul > li > button")
    assert outcomes.count() == len(policy.outcomes)
    place = next(place for place, outcome in enumerate(policy.outcomes) if outcome.seen)
    choose(outcomes.nth(place))
    drawn = page.locator("#black-view .pointed use").evaluate_all("(all) => all.map((each) => each.dataset.square)")
    assert drawn == list(policy.outcomes[place].seen)
    assert page.locator("#black-view .pointed :is(.window, .arrow)").count() == 2
    assert page.inner_text("#readout").startswith(f"If a sense on {policy.sense} shows")
    choose(page.locator("#policy summary").first)
    choose(page.locator("#policy details button").first)
    assert page.locator("#black-view .pointed .arrow").count() == 2
    page.evaluate("scrollTo(0, 0)")
    assert page.evaluate(FLAWS) == []
