"""The page on screens of each size, by mouse, finger and keyboard."""

import re

import pytest

SIZES = [(390, 664), (768, 1024), (1180, 820), (1366, 768)]
every_size = pytest.mark.parametrize("size", SIZES, ids=str)
# Firefox is slow to drive, so it points on the smallest and the largest screen only.
POINTERS = [("chromium", size, by) for size in SIZES for by in ("mouse", "finger")]
POINTERS += [("firefox", SIZES[0], "finger"), ("firefox", SIZES[-1], "mouse")]

FLAWS = """() => {
  const things = [];
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const [range, owner] = [new Range(), texts.currentNode.parentElement];
    if (!texts.currentNode.data.trim() || owner.closest(".board, select")) continue;
    range.selectNode(texts.currentNode);
    for (const box of range.getClientRects()) things.push({ owner, box, name: texts.currentNode.data });
  }
  for (const owner of document.querySelectorAll(".board, .bounds, select, meter")) {
    things.push({ owner, box: owner.getBoundingClientRect(), name: owner.outerHTML.slice(0, 40) });
  }
  const shown = things.filter(({ box }) => box.width);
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


@every_size
def test_nothing_overlaps_or_is_cut_off(show, crowded, timed_out, size):
    for game in (timed_out, crowded):
        page = show(game, at="#3-black-sense", size=size)
        for key in ("ArrowRight", "ArrowRight", "End"):
            page.keyboard.press(key)
            assert page.evaluate(FLAWS) == []


def test_that_check_notices_flaws(show, crowded):
    page = show(crowded, at="#3-black-move", size=SIZES[1])
    page.add_style_tag(content=".options table { width: 600px } .chart text { font-size: 5px }")
    flaws = " ".join(page.evaluate(FLAWS))
    assert all(flaw in flaws for flaw in ("overlaps", "is cut off", "is too small"))


@pytest.mark.parametrize(("browser", "size", "by"), POINTERS, indirect=["browser"], ids=str, scope="module")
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
    assert re.search(r"^e4 is .* To Black: .*pawn [\d.]+%", page.inner_text("#readout"))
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


@every_size
def test_tab_brings_everything_into_sight(show, crowded, size):
    page, readouts = show(crowded, at="#2-black-move", size=size), {}
    stops = page.locator(':is(button:not([tabindex]), select, [tabindex="0"]):visible').count()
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


def test_the_arrows_explore_a_board_until_it_is_left(show, scripted):
    page = show(scripted, at="#1-black-sense")
    page.focus("#black-board")
    for key in ("ArrowUp", "ArrowLeft", "f"):
        page.keyboard.press(key)
    assert page.inner_text("#readout") == "d5 is empty. To Black: empty 100%."
    for key in ("Escape", "ArrowRight"):
        page.keyboard.press(key)
    assert page.inner_text("#caption") == "Turn 1, Black plays a7–a6."


def test_a_phone_shows_the_movers_board_unless_another_is_chosen(show, scripted):
    page, shown = show(scripted, at="#1-white-move", size=SIZES[0]), []
    for act in (lambda: None, lambda: page.click("#forward"), lambda: page.select_option("#shown", "true")):
        act()
        shown.append(page.locator(".view:visible").get_attribute("id"))
    assert shown == ["white-view", "black-view", "true-view"]
