import json
import os
import tracemalloc
import zipfile

import pytest
from click.testing import CliRunner

from matches.cli import main
from matches.games.replay import archives, files
from matches.games.replay.reading import GameFileError, GameFiles, read_game
from matches.support.outputs import changing
from matches.support.progress import progress
from tests.killing import stopped_at_every_operation
from tests.scripted_games import record_of, saved, saved_match, scripted, zipped

ONE, TWO = json.dumps(scripted("e2e4")), json.dumps(scripted("e2e4 e7e5"))


def lengths(*paths):
    found = GameFiles(paths)
    return sorted(len(game.plies) for _, game in found), {key: count for key, count in found.left_out.items() if count}


def test_linked_folders_are_read_once_and_loops_end(tmp_path, capsys):
    top, far = saved(tmp_path / "top", one=scripted("e2e4")), saved(tmp_path / "far", two=scripted("e2e4 e7e5"))
    saved(tmp_path / "unasked", three=scripted(""))
    for link, target in {"top/a": far, "top/b": far, "far/back": top, "top/up": "..", "top/self": "self"}.items():
        (tmp_path / link).symlink_to(target)
    assert lengths(top) == ([1, 2], {"skipped": 2})
    assert "up: skipped, since the link leads back" in capsys.readouterr().err


def test_what_cannot_be_read_in_a_folder_is_listed(tmp_path, capsys):
    saved(tmp_path, one=scripted("e2e4"))
    os.mkfifo(tmp_path / "pipe.json")
    (tmp_path / "more.tar.gz").touch()
    assert lengths(tmp_path) == ([1], {"unreadable": 1, "skipped": 1})
    assert "more.tar.gz: skipped" in capsys.readouterr().err


def test_archives_in_folders_and_in_archives_are_read(tmp_path):
    inner = zipped(tmp_path / "inner.zip", {"two.json": TWO}).read_bytes()
    outer = zipped(saved(tmp_path / "top") / "outer.zip", {"one.json": ONE, "deep/inner.zip": inner})
    assert lengths(outer.parent) == ([1, 2], {})
    assert len(read_game(outer / "deep/inner.zip/two.json").plies) == 2


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_members_of_one_name_are_each_read(tmp_path):
    with zipfile.ZipFile(archive := zipped(tmp_path / "same.zip", {"game.json": ONE}), "a") as opened:
        opened.writestr("game.json", TWO)
    assert lengths(archive) == ([1, 2], {})
    assert len(read_game(archive / "game#2.json").plies) == 2


def test_backslashes_part_the_folders_of_an_archive(tmp_path):
    run = saved_match(tmp_path / "run", [scripted("e2e4")] * 2, {"Ada": {}, "Bob": {}})
    members = {str(path.relative_to(tmp_path)).replace("/", "\\"): path.read_text() for path in run.rglob("*.json")}
    assert lengths(zipped(tmp_path / "old.zip", members)) == ([1, 1], {})


def test_games_kept_elsewhere_in_a_runs_folder_are_read_and_other_files_are_not(tmp_path):
    saved_match(tmp_path, [scripted("e2e4")], {"Ada": {}, "Bob": {}})
    saved(tmp_path / "kept", game=scripted("e2e4 e7e5"), figures={"wins": 1})
    assert lengths(tmp_path) == ([1, 2], {})


def test_archives_nested_too_deeply_are_refused(tmp_path, capsys):
    archive = zipped(tmp_path / "deep.zip", {"one.json": ONE})
    for _ in range(archives.DEEPEST_ARCHIVE):
        zipped(archive, {"deep.zip": archive.read_bytes()})
    assert lengths(archive) == ([], {"unreadable": 1})
    assert "nested deeper than the limit" in capsys.readouterr().err


@pytest.mark.parametrize("content", ["", " " * 2**16], ids=["many members", "large members"])
def test_a_bomb_is_refused_as_a_whole(tmp_path, monkeypatch, capsys, content):
    monkeypatch.setattr(archives, "LEAST_ALLOWANCE_MB", 1)
    inner = zipped(tmp_path / "inner.zip", {f"{number}.json": content for number in range(30)}).read_bytes()
    bomb = zipped(tmp_path / "bomb.zip", {f"{number}.zip": inner for number in range(10)})
    assert lengths(bomb) == ([], {"unreadable": 1})
    assert "bomb.zip: unpacks to more than the limit" in capsys.readouterr().err


@pytest.mark.parametrize("packing", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_other_packings_are_read(tmp_path, packing):
    assert lengths(zipped(tmp_path / "games.zip", {"two.json": TWO}, packing)) == ([2], {})


def test_a_file_of_too_many_values_is_refused_unparsed(tmp_path):
    (tmp_path / "vast.json").write_text('{"senses": [' + "[]," * (files.MOST_VALUES // 2) + "1]}")
    tracemalloc.start()
    try:
        with pytest.raises(GameFileError, match="more than the limit of 3,000,000 JSON values"):
            read_game(tmp_path)
        assert tracemalloc.get_traced_memory()[1] < 50 * 2**20
    finally:
        tracemalloc.stop()


def test_a_vast_turn_of_a_record_is_refused(tmp_path):
    record = record_of("white", 1)
    record["barreleye"]["turns"][0]["sense"]["options"] = [{}] * 50_000
    with pytest.raises(GameFileError, match="a turn of its decision record is larger"):
        read_game(saved(tmp_path, record=record))


@pytest.mark.parametrize("command", ["scout", "report", "replay", "calibrate"])
def test_no_name_reaches_the_terminal_raw(tmp_path, command):
    name = "\x1b]0;TITLE\x07\u202e\nWrote all"
    game = json.dumps(scripted("e2e4 e7e5 d2d4", name))
    members = {f"{name}.json": "{", f"{name}.tar": "", f"{name}/1.json": game, f"{name}/2.json": game}
    members[f"{name}/3.json"] = json.dumps(record_of("white", 1))
    arguments = [command, str(zipped(tmp_path / "all.zip", members)), "--player", name]
    output = CliRunner().invoke(main, arguments, color=True, catch_exceptions=False).output
    assert "Wrote all.json: not JSON" in output and "1 copy was dropped" in output
    assert output.replace("\n", "").isprintable() and "\nWrote all" not in output
    assert str(progress([], name)).isprintable()


def test_what_a_killed_match_leaves_is_no_fault(tmp_path):
    run = saved_match(tmp_path / "run", [scripted("e2e4")], {"Ada": {}, "Bob": {}})

    def add_game():
        with changing(run) as change:
            change.write(run / "games/00002.json", TWO.encode())
            change.write(run / "logs/00002-white.log", b"log")

    found = [lengths(run) for _ in stopped_at_every_operation(run, add_game)]
    assert found[0] == ([1], {}) and found[-1] == ([1, 2], {})
    assert all(each in (found[0], found[-1]) for each in found)
