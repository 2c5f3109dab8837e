"""Stops a function at each of its file operations in turn."""

import itertools
import os
import shutil
import signal
import sys

OPERATIONS = {"open", "os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink"}
FINISHED, INTERRUPTED, FAILED = 0, 130, 1


def visible(folder):
    """What a user can read there, by name."""
    files = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {str(file): (folder / file).read_bytes() for file in files if "/." not in f"/{file}"}


def litter(folder):
    return [file for file in folder.rglob("*") if file.name.startswith(".") or file.is_symlink()]


def _run_until(operation, function, stop):
    """In a forked child, since an audit hook cannot be taken away."""
    count = itertools.count()

    def hook(event, arguments):
        is_read = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if event in OPERATIONS and not is_read and next(count) == operation:
            signal.raise_signal(stop)

    status = FAILED
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(hook)
        function()
        status = FINISHED
    except KeyboardInterrupt:
        status = INTERRUPTED
    finally:
        os._exit(status)


def stopped_at_every_operation(folder, function, stop=signal.SIGKILL):
    """Yields after each stopped run, and after the one that finishes. Each starts from the folder as it is now."""
    before = shutil.copytree(folder, folder.with_name(f"{folder.name}-before"), symlinks=True)
    for operation in itertools.count():
        if not (child := os.fork()):
            _run_until(operation, function, stop)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (FINISHED, INTERRUPTED, -stop)
        yield operation
        if status == FINISHED:
            return
        shutil.rmtree(folder)
        shutil.copytree(before, folder, symlinks=True)
