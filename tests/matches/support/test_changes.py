import errno
import os
import signal
from pathlib import Path

import pytest

from matches.support.outputs import HASH_COMMENT, Kind, OutputError, changing, claimed, locked
from tests.killing import litter, stopped_at_every_operation, visible

NOTE = Kind("a note", comment=HASH_COMMENT)
OLD = {"index": b"old", "pages/1": b"old 1", "gone/2": b"old 2", "mine": b"mine"}
NEW = {"index": b"new", "pages/1": b"new 1", "more/3": b"new 3", "mine": b"mine"}


@pytest.fixture
def folder(tmp_path):
    for name, content in OLD.items():
        (tmp_path / "out" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "out" / name).write_bytes(content)
    return tmp_path / "out"


def renew(folder):
    with locked(folder / ".lock", "busy"), changing(folder) as change:
        for name in ("gone/2", "index", "never/there"):
            change.remove(folder / name)
        for name in ("pages/1", "more/3", "index"):
            change.write(folder / name, NEW[name])


def refusing(code):
    def refuse(*_, **__):
        raise OSError(code, os.strerror(code))

    return refuse


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stop_at_any_operation_leaves_the_old_files_or_the_new(folder, stop):
    seen = []
    for _ in stopped_at_every_operation(folder, lambda: renew(folder), stop):
        seen.append(visible(folder))
        moved = folder.rename(folder.with_name("moved"))
        with locked(moved / ".lock", "busy"):
            pass
        assert visible(moved) == seen[-1] and not litter(moved)
        moved.rename(folder)
    assert seen == [OLD] * seen.count(OLD) + [NEW] * seen.count(NEW) and min(map(seen.count, (OLD, NEW))) > 5
    assert sorted(each.name for each in folder.iterdir()) == ["index", "mine", "more", "pages"]


def test_a_file_that_a_kill_left_as_a_link_is_claimed_as_itself(folder):
    for _ in stopped_at_every_operation(folder, lambda: renew(folder)):
        if (folder / "pages/1").is_symlink():
            break
    with claimed(folder / "pages/1", NOTE, force=True) as output:
        assert output.path == folder / "pages/1" and visible(folder) == OLD


def test_without_links_no_old_file_stands_beside_a_new_one(folder, monkeypatch):
    monkeypatch.setattr(Path, "symlink_to", refusing(errno.EPERM))
    for _ in stopped_at_every_operation(folder, lambda: renew(folder)):
        assert any(visible(folder).items() <= whole.items() for whole in (OLD, NEW))
    assert visible(folder) == NEW and not litter(folder)


def test_files_on_another_file_system_change_too(folder, monkeypatch):
    def replace(source, path, within=Path.replace):
        return (within if source.parent == path.parent else refusing(errno.EXDEV))(source, path)

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(os, "link", refusing(errno.EXDEV))
    renew(folder)
    assert visible(folder) == NEW and not litter(folder)


def test_a_full_disk_names_the_users_file_and_changes_nothing(folder, monkeypatch):
    monkeypatch.setattr(Path, "write_bytes", refusing(errno.ENOSPC))
    with pytest.raises(OSError, match=r"No space left on device: '.*/out/pages/1'"):
        renew(folder)
    assert visible(folder) == OLD and not litter(folder)


def test_another_command_in_the_folder_leaves_a_change_alone(folder):
    with changing(folder) as change:
        change.write(folder / "index", b"new")
        with claimed(folder / "other", NOTE):
            assert visible(folder) == OLD
    assert visible(folder) == OLD | {"index": b"new"}


def test_a_file_that_is_edited_during_the_work_is_kept_beside_the_whole_result(tmp_path):
    with claimed(tmp_path / "a.txt", NOTE) as first, claimed(tmp_path / "b.txt", NOTE) as second:
        (tmp_path / "a.txt").write_text("mine")
        with pytest.raises(OutputError, match=r"a-2\.txt"), changing(tmp_path) as change:
            change.write(first, b"1")
            change.write(second, b"2")
    assert visible(tmp_path) == {"a.txt": b"mine", "a-2.txt": NOTE.sealed(b"1"), "b.txt": NOTE.sealed(b"2")}


def test_a_lock_that_cannot_be_deleted_while_it_is_held_does_no_harm(tmp_path, monkeypatch):
    """As on Windows."""
    unlink, denied = Path.unlink, refusing(errno.EACCES)
    monkeypatch.setattr(Path, "unlink", lambda path, **how: (denied if path.suffix == ".lock" else unlink)(path, **how))
    for content in (b"first", b"second"):
        with claimed(tmp_path / "note", NOTE) as output:
            output.write(content)
    assert visible(tmp_path) == {"note": NOTE.sealed(b"second")}


@pytest.mark.filterwarnings("ignore:flock not supported")
def test_a_file_system_without_flock_still_keeps_a_second_writer_out(folder, monkeypatch):
    monkeypatch.setattr("fcntl.flock", refusing(errno.ENOSYS))
    with locked(folder / ".lock", "busy"), pytest.raises(OutputError, match="busy"):
        renew(folder)
    renew(folder)
    assert visible(folder) == NEW and not litter(folder)
