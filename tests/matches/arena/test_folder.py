import json

import pytest

from matches.arena.folder import FolderError, MatchFolder, claimed_folder
from matches.arena.game import PlayedGame
from matches.arena.results import Conduct, GameResult
from matches.support.outputs import OutputError
from tests.killing import stopped_at_every_operation, visible
from tree_builder.version import VERSION


def claim(path, description):
    with claimed_folder(MatchFolder(path), description) as folder:
        return folder.results()


@pytest.mark.parametrize(
    ("description", "named"),
    [
        ({"sides": {"a": 1, "b": 2}, "seed": 1}, "seed: 0 there, 1 here"),
        ({"sides": {"a": 1, "b": 3}, "seed": 0}, "sides b: 2 there, 3 here"),
        ({"sides": {"b": 2, "a": 1}, "seed": 0}, r"sides: \['a', 'b'\] there, \['b', 'a'\] here"),
    ],
)
def test_a_different_match_is_refused_with_the_difference(tmp_path, description, named):
    claim(tmp_path, {"sides": {"a": 1, "b": 2}, "seed": 0})
    with pytest.raises(FolderError, match=named):
        claim(tmp_path, description)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("notes.txt", "mine", "not empty"),
        ("match.json", '{"version": 2}', "format version 2"),
        ("match.json", "[", "damaged"),
    ],
)
def test_a_foreign_folder_is_refused_and_left_alone(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(FolderError, match=message):
        claim(tmp_path, {})
    assert (tmp_path / name).read_text() == text


@pytest.mark.parametrize("earlier", [{}, {"release": "0.2.9"}])
def test_a_folder_of_another_release_resumes_and_names_the_release_that_last_played(tmp_path, earlier):
    (tmp_path / "match.json").write_text(json.dumps({"version": 1, **earlier, "seed": 0}))
    claim(tmp_path, {"seed": 0})
    assert json.loads((tmp_path / "match.json").read_text()) == {"version": 1, "release": VERSION, "seed": 0}


def test_a_damaged_result_is_named(tmp_path):
    claim(tmp_path, {})
    (tmp_path / "results").mkdir()
    (tmp_path / "results/00001.json").write_text("")
    with pytest.raises(FolderError, match=r"00001\.json is damaged"):
        claim(tmp_path, {})


def test_a_run_that_replaces_another_is_the_old_or_the_new_wherever_it_is_killed(tmp_path):
    conduct, out = Conduct(turns=1, seconds=0, errors=0, engine_died=False), tmp_path / "out"

    def play(name, games):
        result = GameResult(winner=None, reason=name, forfeit=None, white=conduct, black=conduct)
        with claimed_folder(MatchFolder(out), {"run": name}, force=True) as folder:
            for number in range(1, games + 1):
                folder.save(number, PlayedGame(result, name, b"", b""))
        return visible(out)

    states = [play("new", 0), play("new", 1), play("old", 2)]
    seen = {states.index(visible(out)) for _ in stopped_at_every_operation(out, lambda: play("new", 1))}
    assert seen == {0, 1, 2}


def test_two_runs_cannot_share_a_folder(tmp_path):
    with claimed_folder(MatchFolder(tmp_path), {}), pytest.raises(OutputError, match="another match is running"):
        claim(tmp_path, {})


def test_a_huge_description_is_refused_unread(tmp_path):
    with (tmp_path / "match.json").open("wb") as file:
        file.truncate(8 << 30)
    with pytest.raises(FolderError, match="larger than the 64 MB"):
        claim(tmp_path, {})


def test_a_run_that_recorded_no_files_resumes_and_records_them_from_then_on(tmp_path):
    claim(tmp_path, {"side": {"source": "a"}})
    claim(tmp_path, {"side": {"source": "a", "files": {"book x": "1"}}})
    with pytest.raises(FolderError, match="files book x: '1' there, '2' here"):
        claim(tmp_path, {"side": {"source": "a", "files": {"book x": "2"}}})
