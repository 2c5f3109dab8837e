from pathlib import Path

from matches.games.report.causes import Cause
from matches.games.report.page import MEANINGS
from matches.support.pages import Heading, Heat, Link, Table, as_page

NAMES = ["DynamicEntropy", "my-own-bot", "WWWWMMMM", "棋盘侦察机器人", "runs/first-match/games/00001.json"]
BLOCKS = [
    Heading("Openings of my-own-bot"),
    *(Table(["Player", "Games", "Won", "Drawn", "Lost"], [[name, 1400, 1196, 0, 204]]) for name in NAMES),
    Table(["First three", "Games"], [["e2-e4, Ng1-f3, O-O-O, Qh5-e8 (became Qh5xf7)", 3]]),
    Table([f"setting_{number}" for number in range(12)], [[0.123456] * 12]),
    Table(["Nothing"], []),
    Heat("Centres", [1 / 64] * 64),
    "Bf1-b5 allows c7-c6. " * 9,
]
BROKEN_WORDS = """() => {
  const [texts, broken] = [document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), []];
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/\\S+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map(({ top }) => top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""
TOO_WIDE = "[...document.querySelectorAll('html, .table')].filter((each) => each.scrollWidth > each.clientWidth).length"


def test_any_content_fits_and_only_a_word_longer_than_a_line_is_broken(browser):
    page, endless = browser.new_page(), "x" * 300
    page.set_content(as_page("A page", [*BLOCKS, endless, Table(["Name", "Games"], [[endless, 1]])]).decode())
    for width in (320, 350, 390, 720, 1366):
        page.set_viewport_size({"width": width, "height": 600})
        assert (page.evaluate(TOO_WIDE), page.evaluate(BROKEN_WORDS)) == (0, [endless] * 2), width
    assert page.locator("thead").first.is_visible()


def test_the_loss_report_can_explain_every_cause():
    assert set(MEANINGS) == set(Cause)


def test_text_stays_text_wherever_it_is_put_on_a_page(browser):
    text = '"><b>x-y</b>{{1+1}}&lt;\x1b'
    link, shown = Link(text, Path(text), text), text.replace("\x1b", "\\x1b")
    page = browser.new_page()
    page.set_content(
        as_page(text, [text, Heading(text), Table([text], [[text], [link]]), Heat(text, [0] * 64)]).decode()
    )
    places = page.locator("title, h1, p, h2, thead th, td[data-head], caption")
    assert places.all_text_contents() == [shown] * 8
    assert page.get_attribute("td", "data-head") == shown and page.locator("b").count() == 0
