"""How many cores and how much memory this process may use, in a container or not."""

import math
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_ROOT = Path("/")


def _words(path: Path) -> list[str]:
    try:
        return path.read_text().split()
    except OSError:
        return []


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's control groups and of those above them, in versions 1 and 2."""
    for line in _words(_ROOT / "proc/self/cgroup") or ["0::/", f"1:{controller}:/"]:
        _, controllers, path = [*line.split(":", 2), "", ""][:3]
        if not controllers or controller in controllers.split(","):
            group, mount = (
                Path(path.lstrip("/")),
                _ROOT / "sys/fs/cgroup" / (controller if controllers else ""),
            )
            yield from (mount / part for part in (group, *group.parents))


@cache
def _processor_quota() -> float:
    quotas = [math.inf]
    for group in _groups("cpu"):
        words = (
            _words(group / "cpu.max")
            + _words(group / "cpu.cfs_quota_us")
            + _words(group / "cpu.cfs_period_us")
        )
        if len(words) == 2 and words[0].isdigit():
            quotas.append(math.ceil(int(words[0]) / int(words[1])))
    return min(quotas)


def cores() -> int:
    present = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, int(min(present, _processor_quota())))


def _physical_memory() -> int:
    if sys.platform == "win32":
        import psutil

        return int(psutil.virtual_memory().total)
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def _address_space_left() -> Iterator[int]:
    """Under `ulimit -v`."""
    if sys.platform != "win32":
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            pages = _words(_ROOT / "proc/self/statm") or ["0"]
            yield max(2**20, limit - int(pages[0]) * resource.getpagesize())


@cache
def machine_memory() -> int:
    """The least of the physical memory, any container's limit, and the address space that is left."""
    names = ("memory.max", "memory.high", "memory.limit_in_bytes")
    words = [word for group in _groups("memory") for name in names for word in _words(group / name)]
    return min([_physical_memory(), *_address_space_left(), *(int(word) for word in words if word.isdigit())])
