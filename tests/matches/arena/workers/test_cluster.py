import json
import re
import shutil
import socket
import subprocess
import sys
import threading
from pathlib import Path

import distributed
import psutil
import pytest
from click.testing import CliRunner

from matches.arena.workers import cluster as cluster_module
from matches.cli import main
from tests.matches.arena.scripted_bots import wait_for, write_bot
from tests.test_layout import LAYERS

PROJECT = Path(__file__).parents[4]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def games_in(folder):
    return {path.name: json.loads(path.read_text()) for path in (folder / "games").iterdir()}


def test_a_match_has_the_same_games_on_a_cluster_that_loses_a_worker(cluster, tmp_path):
    doomed, _ = cluster.add_worker(), cluster.add_worker()
    (tmp_path / "mine.toml").write_text('rollouts_per_turn = 30\nmax_boards = 2000\nrecord_dir = "records"')
    (tmp_path / "helper.py").write_text("import random\npick = random.choice")
    module = "sys.path.insert(0, os.path.dirname(__file__)); import helper"
    rival = write_bot(tmp_path / "rival.py", module, choose_move="time.sleep(0.03); return helper.pick(arguments[0])")
    command = ["match", f"barreleye:{tmp_path}/mine.toml", rival, "--games", 10, "--turn-limit", 5, "--json"]
    assert run(*command, "--workers", 1, "--out", tmp_path / "local").exit_code == 0
    shutil.rmtree(tmp_path / "records")

    def kill_midway():
        wait_for(lambda: len(list(tmp_path.glob("remote/results/*.json"))) >= 3)
        doomed.kill()

    cluster.wait_for_workers(2)
    threading.Thread(target=kill_midway).start()
    remote = run(*command, "--scheduler", cluster.address, "--out", tmp_path / "remote")
    assert "Lost the worker" in remote.stderr
    assert (json.loads(remote.stdout)["games"], json.loads(remote.stdout)["forfeits"]) == (10, [0, 0])
    assert games_in(tmp_path / "remote") == games_in(tmp_path / "local")
    assert len(list(tmp_path.glob("records/*.json"))) == 10


def test_a_worker_with_another_version_is_refused(cluster, tmp_path):
    for package in LAYERS:
        shutil.copytree(PROJECT / package, tmp_path / "other" / package)
    with (tmp_path / "other/bot/player.py").open("a") as file:
        file.write("FEWEST_BOARDS = 1\n")
    cluster.add_worker(tmp_path / "other")
    cluster.wait_for_workers(1)
    command = [
        "tournament",
        "random",
        "attacker",
        "--games",
        2,
        "--scheduler",
        cluster.address,
        "--out",
        tmp_path / "o",
    ]
    refusal = run(*command)
    assert refusal.exit_code == 1
    assert "Refused the worker" in refusal.stderr and "no worker has this version" in refusal.stderr

    cluster.add_worker()
    cluster.wait_for_workers(2)
    outcome = run(*command, "--json")
    assert "Refused the worker" in outcome.stderr and json.loads(outcome.stdout)["games"] == 2


@pytest.mark.usefixtures("stockfish")
def test_books_studies_and_training_data_come_back_from_workers(cluster, tmp_path, monkeypatch):
    cluster.add_worker()
    monkeypatch.chdir(tmp_path)
    Path("mine.toml").write_text("rollouts_per_turn = 30")
    Path("plan.toml").write_text('opponents = ["random"]\nrounds = 1\nrollouts_per_turn = 10\nturn_limit = 2')
    monkeypatch.setenv("BARRELEYE_CONFIG", "mine.toml")
    executors = {"remote": ["--scheduler", cluster.address], "local": ["--workers", 1]}
    for name, executor in executors.items():
        book = ["book", "--opponent", "model:uniform", "--rollouts", 8, "--turns", 1, "--checks", 0]
        assert run(*book, "--out", f"{name}.json", *executor).exit_code == 0
    assert Path("remote.json").read_text() == Path("local.json").read_text()

    assert run("train", "--positions", 1000, "--epochs", 1, *executors["remote"]).exit_code == 0
    assert Path("training/shard-00000.npz").exists()
    study = run(
        "tune", "--budget", 2, "--games", 2, "--plan", "plan.toml", "--out", "s", "--json", *executors["remote"]
    )
    assert json.loads(study.stdout)["confirmation"]["games"] == 2


def test_a_scheduler_that_is_not_there_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.5)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        refusal = run("match", "random", "random", "--scheduler", address, "--out", tmp_path)
    assert refusal.exit_code == 1 and f"cannot reach a Dask scheduler at {address}" in refusal.stderr


def test_the_manuals_cluster_listens_on_loopback_alone(tmp_path):
    manual = (PROJECT / "docs/stronger.md").read_text()
    scheduler, worker = re.findall(r"^uv run --extra cluster (dask .*) &$", manual, re.M)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    lines = (f"{scheduler} --port {port}", worker.replace("8786", str(port)))
    started = [
        psutil.Popen([sys.executable, "-m", *line.split()], cwd=tmp_path, stderr=subprocess.DEVNULL) for line in lines
    ]

    def processes():
        return [*started, *(child for process in started for child in process.children(recursive=True))]

    try:
        with distributed.Client(f"tcp://127.0.0.1:{port}", timeout=60, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=60)
        sockets = [each for process in processes() for each in process.net_connections() if each.status == "LISTEN"]
    finally:
        for process in processes():
            process.kill()
        psutil.wait_procs(started)
    assert len(sockets) >= 3 and {each.laddr.ip for each in sockets} == {"127.0.0.1"}
