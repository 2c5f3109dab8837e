"""The processor time that this process may use: its cores, and its control group's quota, as in a container."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

OWN_GROUPS, HIERARCHY = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


class Quota(NamedTuple):
    cores: float
    used: float  # seconds so far, by all the group's processes


def _version_2(group: Path) -> Quota:
    allowed, period = map(int, (HIERARCHY / group / "cpu.max").read_text().split())
    counts = dict(line.split() for line in (HIERARCHY / group / "cpu.stat").read_text().splitlines())
    return Quota(allowed / period, int(counts["usage_usec"]) / 1e6)


def _version_1(group: Path) -> Quota:
    allowed, period = (
        int((HIERARCHY / "cpu" / group / f"cpu.cfs_{name}_us").read_text()) for name in ("quota", "period")
    )
    usage = HIERARCHY / "cpuacct" / group / "cpuacct.usage"
    return Quota(allowed / period, int(usage.read_text()) / 1e9 if usage.exists() else 0.0)


def _quotas() -> Iterator[Quota]:
    """A limit may be set on any group above ours. One that has none says "max" or -1, or lacks the files."""
    for line in OWN_GROUPS.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            own, read = Path(path.lstrip("/")), _version_1 if controllers else _version_2
            for group in (own, *own.parents):
                with contextlib.suppress(OSError, ValueError, KeyError):
                    yield read(group)


def tightest_quota() -> Quota | None:
    """None if there is no limit, and on other systems."""
    with contextlib.suppress(OSError, ValueError):
        return min((quota for quota in _quotas() if quota.cores > 0), default=None)
    return None


def allowed_cores() -> list[int]:
    process = psutil.Process()
    return process.cpu_affinity() if hasattr(process, "cpu_affinity") else list(range(psutil.cpu_count() or 1))


def usable_cores() -> int:
    """How many this process may keep busy at once, by its affinity and its container's quota."""
    quota = tightest_quota()
    return max(int(min(len(allowed_cores()), quota.cores if quota else math.inf)), 1)
