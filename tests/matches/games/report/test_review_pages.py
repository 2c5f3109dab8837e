from pathlib import Path

from matches.commands.report import INDEX
from matches.games.report.review_pages import ReviewPages
from matches.support.outputs import changing, claimed
from tests.killing import litter, stopped_at_every_operation, visible


def report(index, name, games):
    with claimed(index, INDEX) as output, changing(index.parent) as change:
        pages = ReviewPages(output, games := list(map(Path, games)), False, change)
        pages.write_index(" ".join([name, *(pages.write(game, f"{name}'s {game}") for game in games)]).encode())


def test_the_index_and_its_pages_change_together_wherever_a_kill_falls(tmp_path):
    (folder := tmp_path / "out").mkdir()
    report(folder / "l.html", "A", ["1.json", "2.json"])
    old = visible(folder)
    kills = stopped_at_every_operation(folder, lambda: report(folder / "l.html", "B", ["2.json", "3.json"]))
    *stopped, new = (visible(folder) for _ in kills)
    assert {name: text[:1] for name, text in new.items()} == dict.fromkeys(
        ["l.html", "l-reviews/2.html", "l-reviews/3.html"], b"B"
    )
    assert all(each in (old, new) for each in stopped) and old in stopped and not litter(folder)


def test_only_the_reports_own_unedited_pages_go(tmp_path):
    report(tmp_path / "l.html", "A", ["1.json", "2.json"])
    report(tmp_path / "l.htm", "Another", ["1.json"])
    with (tmp_path / "l-reviews/1.html").open("a") as page:
        page.write("My notes")
    (tmp_path / "l-reviews/mine.html").write_text("Mine")
    report(tmp_path / "l.html", "B", [])
    assert sorted(visible(tmp_path / "l-reviews")) == ["1.html", "mine.html"]
    assert list(visible(tmp_path / "l.htm-reviews")) == ["1.html"]
