import itertools
from types import SimpleNamespace

import psutil
import pytest

from bot import cores
from bot.cores import FreeCores, Usage, read_usage
from tree_builder import quota
from tree_builder.quota import usable_cores


def after_turns(most, available):
    """Of one second each, with so many cores to be had in each."""
    totals = [0, *itertools.accumulate(available)]
    readings = iter([Usage(at, totals[at]) for turn in range(len(available)) for at in (turn, turn + 1)])
    free = FreeCores(most, lambda: next(readings))
    for _ in available:
        free.start_turn()
        free.end_turn()
    return free.count


@pytest.mark.parametrize(
    ("most", "available", "count"),
    [(8, [], 8), (8, [2.1], 2), (2, [7.9], 2), (2, [0.4], 1), (8, [1, 1, 7.9, 7.9, 7.9, 7.9], 8), (8, [8, 2, 2, 2], 2)],
)
def test_threads_follow_the_cores_that_are_free(most, available, count):
    assert after_turns(most, available) == count


def test_one_thread_asks_the_system_nothing():
    free = FreeCores(1, lambda: pytest.fail("asked"))
    free.start_turn()
    free.end_turn()
    assert free.count == 1


def test_our_own_work_counts_as_available():
    before = read_usage()
    sum(range(1_000_000))
    assert read_usage().available > before.available


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Sets up what Linux would say of the cores and the control groups."""

    def set_up(allowed, online="", idle=(), groups="", files=None):
        for name, text in {"online": online, "cgroup": groups, **(files or {})}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n" if text else "")
        monkeypatch.setattr(cores, "ONLINE_CORES", tmp_path / "online")
        monkeypatch.setattr(quota, "OWN_GROUPS", tmp_path / "cgroup")
        monkeypatch.setattr(quota, "HIERARCHY", tmp_path)
        monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _: list(allowed), raising=False)
        monkeypatch.setattr(psutil, "cpu_times", lambda percpu: [SimpleNamespace(idle=each) for each in idle])
        monkeypatch.setattr(cores.time, "process_time", lambda: 0.0)

    return set_up


@pytest.mark.parametrize(
    ("allowed", "online", "idle"),
    [([8, 9, 24, 25], "0-31", 15), ([9, 25], "8-9,24-25", 10), ([0, 5], "0,3-5", 9), ([1, 2], "", 6)],
)
def test_idle_time_is_that_of_our_cores_however_they_are_numbered(system, allowed, online, idle):
    system(allowed, online, idle=[1, 2, 4, 8])
    assert read_usage().available == idle


def version_2(group, limit):
    return {f"{group}/cpu.max": f"{limit} 100000", f"{group}/cpu.stat": "usage_usec 7000000\nuser_usec 1"}


def version_1(limit):
    return {"cpu/cpu.cfs_quota_us": limit, "cpu/cpu.cfs_period_us": 100000, "cpuacct/cpuacct.usage": 7 * 10**9}


@pytest.mark.parametrize(
    ("groups", "files", "count"),
    [
        ("", {}, 64),
        ("0::/", version_2(".", "max"), 64),
        ("0::/", version_2(".", 200000), 2),
        ("0::/", version_2(".", 50000), 1),
        ("0::/", version_2(".", 10**7), 64),
        ("0::/pod/box", version_2("pod", 350000) | version_2("pod/box", 800000), 3),
        ("4:memory:/a\n2:cpu,cpuacct:/docker/a", version_1(200000), 2),
        ("2:cpu,cpuacct:/", version_1(-1), 64),
    ],
)
def test_a_containers_quota_limits_the_usable_cores(system, groups, files, count):
    system(range(64), groups=groups, files=files)
    assert usable_cores() == count


@pytest.mark.parametrize(("others", "count"), [(0, 4), (3, 1)])
def test_threads_keep_within_what_other_games_leave_of_the_quota(system, monkeypatch, others, count):
    free = FreeCores(8)
    for second, step in enumerate((free.start_turn, free.end_turn)):
        files = version_2(".", 400000) | {"cpu.stat": f"usage_usec {second * others * 10**6}"}
        system(range(64), idle=[second] * 64, groups="0::/", files=files)
        monkeypatch.setattr(cores.time, "monotonic", lambda now=second: now)
        step()
    assert free.count == count
