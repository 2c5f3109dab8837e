"""Runs a command until it ends or this process's input closes, then kills everything that the command started.

`rc-connect`'s games ignore SIGTERM and retry a dead server for ever, so they would outlive a killed rehearsal.
"""

import select
import subprocess
import sys

from matches.arena.host import PR_SET_CHILD_SUBREAPER, kill_descendants, set_linux_option

CHECK_SECONDS = 0.5


def main(command: list[str]) -> None:
    set_linux_option(PR_SET_CHILD_SUBREAPER, 1)
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    try:
        while process.poll() is None and not select.select([sys.stdin], [], [], CHECK_SECONDS)[0]:
            pass
    finally:
        kill_descendants()
