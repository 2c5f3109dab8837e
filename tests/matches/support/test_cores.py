import psutil
import pytest

from matches.support import cores


def version_2(group, limit):
    return {f"{group}/cpu.max": f"{limit} 100000"}


def version_1(limit):
    return {"cpu/cpu.cfs_quota_us": limit, "cpu/cpu.cfs_period_us": 100000}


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
def test_a_containers_quota_limits_the_usable_cores(tmp_path, monkeypatch, groups, files, count):
    for name, text in {"cgroup": groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n" if text else "")
    monkeypatch.setattr(cores, "OWN_GROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(cores, "HIERARCHY", tmp_path)
    monkeypatch.setattr(psutil.Process, "cpu_affinity", lambda _: list(range(64)), raising=False)
    assert cores.usable_cores() == count
