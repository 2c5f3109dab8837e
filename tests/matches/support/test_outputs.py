import functools
import os

import pytest

from matches.support import progress
from matches.support.outputs import HASH_COMMENT, Kind, OutputError, claimed
from opponent_models.model_file import blank_fit, load_fit, save_fit
from tree_builder.evaluation.weights import SHIPPED_WEIGHTS

NOTE, MODEL = Kind("a note", comment=HASH_COMMENT), Kind("an opponent model", load_fit)


def write(path, content, kind=NOTE, force=False):
    with claimed(path, kind, force) as output:
        output.write(content)


def test_a_commands_own_output_is_replaced_and_nothing_else_is_left(tmp_path):
    (tmp_path / "note").touch()
    for content in (b"first", b"second\n"):
        write(tmp_path / "note", content)
        with claimed(tmp_path / "model.npz", MODEL) as output:
            output.save(functools.partial(save_fit, blank_fit()))
    assert (tmp_path / "note").read_text().startswith("second\n# ")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["model.npz", "note"]


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (lambda text: text.replace("1", "2", 1), "has been edited"),
        (lambda text: text + "b = 2\n", "has been edited"),
        (lambda text: "a = 1\n", "is not a note"),
        (lambda text: text.replace("a note", "a page"), "is not a note"),
    ],
)
def test_an_edited_file_is_replaced_only_by_force(tmp_path, edit, reason):
    path = tmp_path / "note"
    write(path, b"a = 1\n")
    path.write_text(edited := edit(path.read_text()))
    with pytest.raises(OutputError, match=f"{reason}.*--force"):
        write(path, b"new")
    assert path.read_text() == edited
    write(path, b"new", force=True)
    assert path.read_text().startswith("new\n")


def test_an_archive_of_another_kind_is_spared(tmp_path):
    (tmp_path / "network.npz").write_bytes(SHIPPED_WEIGHTS.read_bytes())
    with pytest.raises(OutputError, match="is not an opponent model"):
        write(tmp_path / "network.npz", b"", MODEL)


def test_a_file_that_changes_during_the_work_is_kept_beside_the_result(tmp_path):
    with claimed(tmp_path / "note.txt", NOTE) as output:
        (tmp_path / "note.txt").write_text("mine")
        with pytest.raises(OutputError, match=r"note-2\.txt"):
            output.write(b"result")
    assert (tmp_path / "note.txt").read_text() == "mine"
    assert (tmp_path / "note-2.txt").read_text().startswith("result")


def test_a_second_writer_is_refused_even_by_force_and_through_a_link(tmp_path):
    (tmp_path / "link").symlink_to("note")
    with claimed(tmp_path / "note", NOTE):
        for _ in range(2):
            with pytest.raises(OutputError, match="another command is writing"):
                write(tmp_path / "link", b"second", force=True)
    write(tmp_path / "link", b"later")
    assert (tmp_path / "note").read_text().startswith("later")


@pytest.mark.parametrize(("name", "reason"), [("pipe", "regular file"), (".", "regular file"), ("a/b", "no folder")])
def test_what_cannot_be_a_file_is_refused_even_by_force(tmp_path, name, reason):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OutputError, match=reason):
        write(tmp_path / name, b"", force=True)


def test_progress_in_a_file_is_a_line_now_and_then(monkeypatch, capsys):
    now = 0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    for step in (bar := progress.progress(range(35), "Fitting", mininterval=0, miniters=1, delay=1)):
        now = step
        bar.set_postfix_str("any")
    printed = capsys.readouterr().err
    assert "\r" not in printed
    assert [line[:8] for line in printed.splitlines()] == ["Fitting:"] * 4
    assert "35/35" in printed.splitlines()[-1]
