"""A real Dask scheduler and its workers, on loopback."""

import json
import os
import subprocess
import sys
from pathlib import Path

import distributed
import pytest

from tests.matches.arena.scripted_bots import wait_for

PROJECT = Path(__file__).parents[4]
DASK = [sys.executable, "-m", "dask"]


class Cluster:
    def __init__(self, folder):
        self._folder, self._processes = folder, []
        card = folder / "scheduler.json"
        self._start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", card)
        wait_for(lambda: card.exists() and card.read_text().endswith("}"))
        self.address = json.loads(card.read_text())["address"]

    def _start(self, *arguments, project=PROJECT):
        """Each process has a folder of its own, as on another machine."""
        home = self._folder / f"machine-{len(self._processes)}"
        home.mkdir()
        command = [*DASK, *arguments, "--host", "127.0.0.1", "--no-dashboard"]
        environment = {**os.environ, "PYTHONPATH": str(project), "TMPDIR": str(home), "TEST_MARK": str(home)}
        with (home / "log").open("w") as log:
            self._processes.append(subprocess.Popen(command, cwd=home, env=environment, stderr=log))
        return self._processes[-1]

    def add_worker(self, project=PROJECT):
        options = ["--nthreads", "1", "--no-nanny", "--dashboard-address", "127.0.0.1:0"]
        return self._start("worker", self.address, *options, project=project)

    def wait_for_workers(self, count):
        with distributed.Client(self.address, set_as_default=False) as client:
            wait_for(lambda: len(client.nthreads()) == count)

    def close(self):
        for process in self._processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    cluster.close()
