import resource
from pathlib import Path

import pytest

from tree_builder.files import replacing


def write(path, content):
    with replacing(path) as file:
        file.write(content)


def test_a_failed_write_names_the_file_and_leaves_the_old_one(tmp_path):
    write(tmp_path / "net.npz", b"old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match=r"File too large: '.*/net\.npz'"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
        try:
            write(tmp_path / "net.npz", bytes(100))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"net.npz": b"old"}
    with pytest.raises(FileNotFoundError, match=r"missing/net\.npz"):
        write(tmp_path / "missing/net.npz", b"")


def test_what_a_killed_writer_left_is_cleared_and_a_users_file_is_not(tmp_path):
    for name in (f".{'3f' * 16}.partial", ".download.partial"):
        (tmp_path / name).touch()
    write(tmp_path / "new", b"")
    assert sorted(file.name for file in tmp_path.iterdir()) == [".download.partial", "new"]


def test_a_writer_whose_partial_file_is_cleared_writes_again(tmp_path, monkeypatch):
    def cleared_first(partial, path):
        monkeypatch.undo()
        partial.unlink()
        partial.replace(path)

    monkeypatch.setattr(Path, "replace", cleared_first)
    write(tmp_path / "new", b"whole")
    assert (tmp_path / "new").read_bytes() == b"whole"
