"""How many cores this process may use, by its affinity and by its control group's quota, as in a container."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path

import psutil

OWN_GROUPS, HIERARCHY = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def _version_2(group: Path) -> float:
    allowed, period = map(int, (HIERARCHY / group / "cpu.max").read_text().split())
    return allowed / period


def _version_1(group: Path) -> float:
    allowed, period = (
        int((HIERARCHY / "cpu" / group / f"cpu.cfs_{name}_us").read_text()) for name in ("quota", "period")
    )
    return allowed / period


def _quotas() -> Iterator[float]:
    """In cores. A limit may be set on any group above ours. A group with none says "max" or -1, or lacks the files."""
    for line in OWN_GROUPS.read_text().splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            own, read = Path(path.lstrip("/")), _version_1 if controllers else _version_2
            for group in (own, *own.parents):
                with contextlib.suppress(OSError, ValueError):
                    yield read(group)


def usable_cores() -> int:
    """How many this process may keep busy at once."""
    process, quota = psutil.Process(), math.inf
    allowed = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1
    with contextlib.suppress(OSError, ValueError):  # Other systems have no control groups.
        quota = min((cores for cores in _quotas() if cores > 0), default=quota)
    return max(int(min(allowed, quota)), 1)
