import pytest


def without_turns(document):
    document["win_reason"] = None
    for value in document.values():
        if isinstance(value, dict) and "true" in value:
            value.update(true=[], false=[])


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (without_turns, "before its first turn"),
        (lambda document: document.pop("senses"), "not a game history: senses"),
        (lambda document: document.update(barreleye={"version": 99}), "version 99"),
    ],
)
def test_a_bad_game_is_named_with_its_cause_and_an_older_page_stays(edit, cause, scripted, edited, review, tmp_path):
    (tmp_path / "page.html").write_text("older")
    result = review(edited(scripted, edit), "--force")
    assert result.exit_code == 1
    assert "edited.json" in result.stderr
    assert cause in result.stderr
    assert (tmp_path / "page.html").read_text() == "older"


@pytest.mark.parametrize(
    ("out", "cause"),
    [("edited.json", "would replace the game"), ("absent/page.html", "no folder"), (".", "not a regular file")],
)
def test_a_bad_destination_is_refused(out, cause, scripted, edited, review, tmp_path):
    game = edited(scripted, lambda document: None)
    before = game.read_text()
    result = review(game, "--force", out=tmp_path / out)
    assert result.exit_code != 0
    assert cause in result.stderr
    assert game.read_text() == before


def test_the_same_game_gives_the_same_page(scripted, review, tmp_path):
    for name in ("first.html", "second.html"):
        assert review(scripted, "--max-boards", "500", out=tmp_path / name).exit_code == 0
    assert (tmp_path / "first.html").read_bytes() == (tmp_path / "second.html").read_bytes()


def test_only_its_own_unedited_page_is_replaced_unasked(scripted, review, tmp_path):
    page = tmp_path / "page.html"
    page.write_text(scripted.read_text())
    assert "is not a review page" in review(scripted).stderr
    assert page.read_text() == scripted.read_text()
    assert [review(scripted, *options).exit_code for options in (["--force"], [])] == [0, 0]

    written = page.read_text()
    page.write_text(edited := written.replace("Turning points", "My notes"))
    assert "has been edited" in review(scripted).stderr
    assert page.read_text() == edited
    # The first release wrote no checksum.
    page.write_text(written[: written.rindex("<!--")])
    assert review(scripted).exit_code == 0


@pytest.mark.parametrize(
    ("observed", "cause"),
    [
        ({"lost": "e4"}, "no piece can have been lost on e4"),
        ({"lost": "z9"}, "observed.lost"),
        ({"sense": "b2", "seen": {"a1": "P"}}, "cannot have shown P on a1"),
        ({"sense": "b2", "seen": {"h4": "N"}}, "cannot have shown N on h4"),
        ({"move": {"requested": "e4e3", "taken": "e4e3", "capture": None}}, "not a permitted move"),
        ({"move": {"requested": "e7e5", "taken": "e7e5", "capture": "a1"}}, "capture square does not fit"),
        ({"move": None}, "turn 2 of the decision record: observations are missing"),
    ],
)
def test_observations_that_cannot_be_true_are_refused(observed, cause, timed_out, edited, review):
    result = review(edited(timed_out, lambda document: document["barreleye"]["turns"][0]["observed"].update(observed)))
    assert result.exit_code == 1
    assert cause in result.stderr
