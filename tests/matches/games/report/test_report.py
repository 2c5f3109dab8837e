import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from matches.arena.statistics import estimate
from matches.cli import main
from matches.games.report.causes import Cause
from tests.scripted_games import CONDUCT, record_of, saved, saved_match, scripted
from tests.support import chromium_only

PROJECT = Path(__file__).parents[4]
RELEASED = PROJECT / "tests/released/4927932"
RAID = "e2e3 a2/f7f6 d1h5 a2/a7a6 h5e8"
HOSTILE = '<img src=x onerror="document.title=1">\x1b[2J' + "W" * 150


def run(command, *arguments):
    return CliRunner().invoke(main, [command, *map(str, arguments)], catch_exceptions=False)


def figures_of(*arguments):
    return json.loads(run("report", *arguments, "--json").stdout)


def losses_in(figures):
    return [(Path(loss["game"]).stem, loss["turn"], loss["cause"]) for loss in figures["lost_games"]]


@pytest.fixture
def match(tmp_path):
    """Bob, the first side, crashes, is raided, wins by resignation and runs out of time."""
    games = [
        scripted("e2e4 e7e5", "Bob", "Ada"),
        scripted(RAID),
        scripted("e2e4", "Bob", "Ada"),
        scripted("e2e4 e7e5 d2d4", reason="TIMEOUT"),
    ]
    folder = saved(tmp_path / "match", match={"version": 1, "sides": {"Bob": {}, "Ada": {}}})
    saved(folder / "games", **{f"{number:05}": game for number, game in enumerate(games, 1)})
    forfeit = {"kind": "crash", "detail": "Traceback\n  here\nKeyError: 7"}
    result = {"winner": "black", "reason": "crash", "forfeit": forfeit, "white": CONDUCT, "black": CONDUCT}
    saved(folder / "results", **{"00001": result})
    return folder


def test_a_match_is_reported_for_its_first_side(match):
    found = figures_of(match)
    assert [found[key] for key in ("players", "wins", "draws", "losses", "forfeits")] == [["Bob"], 1, 0, 3, [2, 1]]
    assert losses_in(found) == [("00001", 1, "forfeit"), ("00002", 2, "unseen check"), ("00004", 1, "clock")]
    assert "KeyError: 7" in found["lost_games"][0]["detail"]
    assert found["causes"] == {"forfeit": 1, "unseen check": 1, "clock": 1}
    assert found["score_interval"] == pytest.approx(estimate([[0, 0], [1, 0]])[1:3], abs=1e-4)
    assert losses_in(figures_of(match, "--player", "ADA")) == [("00003", 1, "forfeit")]


def test_an_archive_of_a_match_reads_as_its_folder(match, tmp_path):
    archive = shutil.make_archive(tmp_path / "all", "zip", match)
    assert json.dumps(figures_of(archive)).replace("all.zip", "match") == json.dumps(figures_of(match))


def test_a_rehearsal_is_reported_for_its_bot(match):
    saved(match, match={"version": 1, "rehearsal": {"sides": {"Bob": {}, "Ada": {}}}})
    assert figures_of(match)["players"] == ["Bob"]


def test_forfeits_and_bad_files_stand_beside_the_score(match):
    (match / "games/00002.json").write_text("[")
    (match / "results/00001.json").write_text("{}")
    result = run("report", match)
    assert result.exit_code == 1
    assert "00002.json: not JSON" in result.stderr and "00001.json: is damaged" in result.stderr
    assert re.search(r"\+1 =0 -2, .*; 2 lost and 1 won by forfeit or on time; 2 unreadable files", result.stdout)


def test_records_are_reported_for_their_bot_with_or_without_a_history(tmp_path):
    saved(
        tmp_path,
        a=scripted(RAID) | record_of("black", 2),
        b=record_of("white", 5, presumed_loss="timeout"),
        c=record_of("white", 3, presumed_loss="abandonment"),
        d=record_of("white", 1),
        e=record_of("black", 4, version=1),
        f=scripted("e2e4", "Bob", "Cy"),
    )
    found = figures_of(tmp_path)
    assert losses_in(found) == [("a", 2, "unseen check"), ("b", 5, "clock"), ("c", 3, "forfeit"), ("e", 4, "clock")]
    assert [found[key] for key in ("players", "wins", "unfinished", "without_history")] == [["Bob"], 1, 1, 4]
    assert found["lost_games"][0]["record"]["value"] == 0.625
    assert figures_of(tmp_path, "--player", "ada")["wins"] == 4


def test_records_kept_apart_are_matched_to_their_games(match, tmp_path):
    records = saved(tmp_path / "records", any=scripted(RAID, "x", "y") | record_of("black", 2))
    found = figures_of(match, "--records", records)
    assert [loss["record"] and loss["record"]["boards"] for loss in found["lost_games"]] == [None, 77, None]


def test_plain_games_need_a_name_unless_one_player_is_in_all(tmp_path):
    saved(tmp_path, one=scripted("e2e4"))
    assert "--player; the names include 'Ada', 'Bob'" in run("report", tmp_path).stderr
    saved(tmp_path, two=scripted("e2e4", "Cy"))
    assert figures_of(tmp_path)["losses"] == 2


def test_the_rise_is_the_value_gained_for_each_turn_up_to_the_one_named(tmp_path):
    saved(tmp_path, raid=scripted(RAID), unplayed=scripted(""), blind=record_of("white", 3))
    assert "needs two games" in run("report", tmp_path, "--player", "Ada", "--rise", 9).stdout
    saved(tmp_path, again=scripted(f"a7/{RAID}"))
    winner, loser, opening = (
        figures_of(tmp_path, "--player", name, "--rise", turns)["rise"]
        for name, turns in (("Ada", 9), ("Bob", 9), ("Ada", 1))
    )
    assert winner["games"] == 2
    assert winner["per_turn"] == -loser["per_turn"] == pytest.approx(0.5 / 2.5, abs=0.03)
    assert abs(opening["per_turn"]) < 0.15
    assert f"{winner['per_turn']:+.4f} a turn" in run("report", tmp_path, "--player", "Ada", "--rise", 9).stdout


def test_an_edited_review_stops_the_report_before_its_work(match, tmp_path):
    review = saved(tmp_path / "index-reviews") / "00004.html"
    review.write_text("my notes")
    result = run("report", match, "--out", tmp_path / "index.html")
    assert result.exit_code == 1 and "--force" in result.stderr
    assert list(review.parent.iterdir()) == [review] and review.read_text() == "my notes"


def test_workers_give_the_same_report(match):
    (match / "games/00002.json").unlink()
    assert figures_of(match, "--workers", 2) == figures_of(match, "--workers", 1)


def test_the_first_releases_match_and_record_are_read():
    found = figures_of(RELEASED / "match")
    assert [found[key] for key in ("players", "wins", "losses", "unreadable")] == [["barreleye:quick.toml"], 2, 0, 0]
    lost = figures_of(RELEASED / "match/games/00001.json", "--player", "attacker", "--max-boards", 50)["lost_games"]
    assert [(loss["color"], loss["evidence"]["value_after"] < loss["evidence"]["value_before"]) for loss in lost] == [
        ("black", True)
    ]
    assert figures_of(RELEASED / "record.json")["wins"] == 1


def test_the_manual_defines_every_cause_and_its_examples_run(tmp_path, monkeypatch):
    run_folder = saved(tmp_path / "runs/first", match={"version": 1, "sides": {"Ada": {}, "raider": {}}})
    saved(run_folder / "games", **{"00001": scripted(RAID, black="raider")})
    monkeypatch.chdir(tmp_path)
    guide = (PROJECT / "docs/losses.md").read_text()
    assert [cause for cause in Cause if f"| `{cause}` |" not in guide] == []
    results = [run("report", *shlex.split(line)) for line in re.findall(r"uv run barreleye report (.*)", guide)]
    assert {result.exit_code for result in results} == {0}
    assert "raider lost 1 of 1 game" in results[-1].stdout


@chromium_only
def test_pages_fit_the_screen_keep_names_as_text_and_link_to_the_turn(browser, tmp_path):
    games = saved(tmp_path / "games", **{"<b>#?%": scripted(RAID, HOSTILE, f"{HOSTILE}!")})
    pages = {"index #1.html": ["report", "--player", f"{HOSTILE}!"], "all.html": ["scout"]}
    pages["one.html"] = ["scout", "--player", f"{HOSTILE}!"]
    tab = browser.new_page()
    for name, (command, *options) in reversed(pages.items()):
        assert "\x1b" not in run(command, games, *options, "--out", tmp_path / name).stdout
        tab.goto((tmp_path / name).as_uri())
        assert HOSTILE[:30] in tab.inner_text("body") and not tab.query_selector("img, b")
        for width in (390, 720, 1366):
            tab.set_viewport_size({"width": width, "height": 800})
            assert tab.evaluate("document.documentElement.scrollWidth") <= width
    tab.get_by_text("<b>#?%.json").click()
    tab.wait_for_url("**#2-black-move")
    assert "Turn 2" in tab.inner_text("#caption") and "Black" in tab.inner_text("#caption")


def test_an_adjudicated_game_is_lost_on_the_board_and_is_no_forfeit(tmp_path):
    game = scripted("e2e4 a2/g8f6 d1h5 f6h5", "Bob", "Ada")
    saved_match(tmp_path, [game], {"Bob": {}, "Ada": {}}, reason="adjudicated")
    found = figures_of(tmp_path)
    assert found["forfeits"] == [0, 0]
    assert [(loss["turn"], loss["evidence"]["value_after"] < 0.3) for loss in found["lost_games"]] == [(2, True)]
    endings = json.loads(run("scout", tmp_path, "--player", "Bob", "--json").stdout)["endings"]
    assert [kind for kind, each in endings.items() if each["games"]] == ["adjudicated"]


@chromium_only
def test_a_loss_on_time_between_two_turns_has_one_turn_in_the_report_and_its_review(browser, tmp_path):
    games = saved(tmp_path / "games", late=scripted("e2e4 e7e5 d2d4 d7d5", reason="TIMEOUT"))
    [loss] = figures_of(games, "--player", "Ada", "--out", tmp_path / "index.html")["lost_games"]
    assert loss["detail"].startswith("Its time ran out before its next sense")
    tab = browser.new_page()
    tab.goto((tmp_path / "index.html").as_uri())
    tab.get_by_text("late.json").click()
    tab.wait_for_url(f"**#{loss['turn']}-white-move")
    assert f"Turn {loss['turn']}, White" in tab.inner_text("#caption")
