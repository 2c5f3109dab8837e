import optuna
import pytest

from bot.settings import Settings
from matches.arena.mishaps import Mishaps
from matches.tuning.findings import findings
from matches.tuning.page import report_page
from matches.tuning.plan import TUNABLES
from matches.tuning.space import suggest
from matches.tuning.study import BelowMedianPruner, LiveTrial
from tests.matches.tuning.test_tune import EVEN_MATCH
from tests.support import chromium_only

WIDTHS = [390, 768, 1180, 1366]
# Every run of text that is too small, lies outside the window or its cell, or touches another.
LAYOUT_FAULTS = """() => {
  const faults = [], seen = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const width = document.documentElement.clientWidth, range = document.createRange();
  while (walker.nextNode()) {
    const node = walker.currentNode, text = node.data.trim();
    if (!text) continue;
    range.selectNodeContents(node);
    const frame = node.parentElement.closest("li, td, th")?.getBoundingClientRect() ?? {left: 0, right: width};
    for (const box of range.getClientRects()) {
      if (box.height < 13) faults.push(`small: ${text}`);
      if (box.left < frame.left - 1 || box.right > Math.min(frame.right + 1, width)) faults.push(`cut: ${text}`);
      const meets = other => Math.min(box.right, other.right) - Math.max(box.left, other.left) > 1
        && Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top) > 2;
      if (seen.some(meets)) faults.push(`overlap: ${text}`);
      seen.push(box);
    }
  }
  if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
  return seen.length > 300 ? faults : ["text is missing"];
}"""
END_IS_SHOWN = "document.querySelector('.trials tr:last-child').getBoundingClientRect().bottom <= innerHeight"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The widest report: every setting, a long path, and something wrong in every part."""
    sampler = optuna.samplers.RandomSampler(0)
    study = optuna.create_study(direction="maximize", sampler=sampler, pruner=BelowMedianPruner())
    for number in range(12):
        trust, live = suggest(trial := study.ask(), TUNABLES)["model_trust"], LiveTrial(trial, 1, 3)
        for game in (1, 2, 3):
            live.add(game, trust, [Mishaps(errors=number % 3), Mishaps(number % 2)])
    path = tmp_path_factory.mktemp("study") / "report.html"
    found = findings(study, EVEN_MATCH | {"errors": [3, 0]})
    path.write_text(report_page(study, found, Settings(), ["long/" * 30 + "bot.py"]), encoding="utf-8")
    return path.as_uri()


@pytest.mark.parametrize("width", WIDTHS)
def test_everything_is_readable_and_within_reach_of_keys_and_wheel(browser, report, width):
    with browser.new_page(viewport={"width": width, "height": 768}) as page:
        page.goto(report)
        assert page.evaluate(LAYOUT_FAULTS) == []
        assert not page.evaluate(END_IS_SHOWN)
        page.keyboard.press("End")
        page.wait_for_function(END_IS_SHOWN)
        page.mouse.move(width / 2, 400)
        bottom = page.evaluate("scrollY")
        page.mouse.wheel(0, -500)
        page.wait_for_function(f"scrollY < {bottom} - 100")


@chromium_only  # Firefox cannot be sent a swipe.
@pytest.mark.parametrize("width", WIDTHS)
def test_a_finger_scrolls_the_page(browser, report, width):
    with browser.new_page(viewport={"width": width, "height": 768}, has_touch=True, is_mobile=True) as page:
        page.goto(report)
        assert page.evaluate(LAYOUT_FAULTS) == []
        session = page.context.new_cdp_session(page)
        # A touch that comes before the page's first frames is dropped, so each step waits for one.
        for kind, heights in [("touchStart", [700]), ("touchMove", [600]), ("touchMove", [300]), ("touchEnd", [])] * 3:
            page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
            points = [{"x": width / 2, "y": y} for y in heights]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_function("scrollY > 100")
