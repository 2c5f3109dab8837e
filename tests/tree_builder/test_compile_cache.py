import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tree_builder

CALLER = """
from tree_builder.constant import ANSWER
from tree_builder.kernels import kernel

@kernel
def answer():
    return ANSWER
"""


@pytest.fixture
def project(tmp_path):
    """A copy of the compiling machinery, with a kernel whose constant lies in another file."""
    package = tmp_path / "tree_builder"
    package.mkdir()
    for name in ("__init__.py", "compile_cache.py", "files.py", "kernels.py"):
        shutil.copy(Path(tree_builder.__file__).with_name(name), package)
    (package / "caller.py").write_text(CALLER)
    (package / "constant.py").write_text("ANSWER = 1")
    return tmp_path


def start(project, cache="cache", **flags):
    command = [sys.executable, "-B", "-c", "from tree_builder.caller import answer; print(answer())"]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(project / cache)} | flags
    return subprocess.Popen(
        command, cwd=project, env=environment, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )


def outcome(process):
    """The kernel's answer, and whether it had to be compiled."""
    answer, errors = process.communicate()
    assert process.returncode == 0, errors
    return int(answer), "compiling" in errors


def test_a_kernel_is_compiled_again_only_when_a_source_changes_or_its_file_is_damaged(project):
    assert {outcome(process)[0] for process in [start(project) for _ in range(4)]} == {1}
    assert outcome(start(project)) == (1, False)
    (project / "tree_builder/constant.py").write_text("ANSWER = 2")
    assert outcome(start(project)) == (2, True)
    for file in (project / "cache/barreleye").iterdir():
        stored = file.read_bytes()
        file.write_bytes(stored[:500] + bytes(100) + stored[600:])
    assert outcome(start(project)) == (2, True)


def test_a_cache_that_cannot_be_written_is_done_without(project):
    (project / "blocked").write_text("a file, which not even root can use as a folder")
    assert outcome(start(project, cache="blocked/cache")) == (1, True)


def test_code_compiled_under_other_flags_is_not_loaded(project):
    past_the_end = "import numpy as np\n" + CALLER.replace("return ANSWER", "return np.ones(9, np.int64)[:2][5]")
    (project / "tree_builder/caller.py").write_text(past_the_end)
    assert outcome(start(project)) == (1, True)
    assert "IndexError" in start(project, NUMBA_BOUNDSCHECK="1").communicate()[1]
    with (project / "tree_builder/files.py").open("a") as file:
        file.write("# No kernel depends on this file.")
    assert outcome(start(project)) == (1, False)


def test_running_without_the_compiler_is_refused_in_a_line(project):
    process = start(project, NUMBA_DISABLE_JIT="1")
    (line,) = process.communicate()[1].splitlines()
    assert "NUMBA_DISABLE_JIT" in line and process.returncode == 1
