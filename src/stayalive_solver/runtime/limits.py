"""The limits that callers set: their checks, their defaults, and the words for reaching one."""

import math
import numbers
import operator
import os
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import LimitError, StayAliveError, quoted

if TYPE_CHECKING:
    from ..kernel.watch import Watch

SOLVE_SECONDS = 60.0
MOVE_SECONDS = 1.0
MATCH_SECONDS = 0.05
PLY_CAP = 300
MOST_THREADS = 1024
ENGINE_NAMES = ("auto", "alphabeta", "mcts", "random")

_LARGEST_DEFAULT_MEMORY = 3 * 2**30
_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_CGROUPS = Path("/sys/fs/cgroup")


def whole_number(
    name: str, value: Any, least: int = 1, most: int = 2**62, error: type[StayAliveError] = StayAliveError
) -> int:
    try:
        if not isinstance(value, bool) and least <= operator.index(value) <= most:
            return operator.index(value)
    except TypeError:
        pass
    span = f"of at least {least}" if most == 2**62 else f"from {least} to {most}"
    raise error(f"{name} must be a whole number {span}, not {quoted(value)}")


def check_seconds(seconds: Any, default: float) -> float:
    if seconds is None:
        return default
    if isinstance(seconds, bool) or not isinstance(seconds, numbers.Real) or not seconds > 0:  # type: ignore[operator]
        raise StayAliveError(f"seconds must be a number above zero, not {quoted(seconds)}")
    return float(seconds) if seconds < 1e300 else math.inf


def check_budget(seconds: Any, nodes: Any, default: float) -> tuple[float | None, int | None]:
    """A move's budget: one of the two, and None for the other."""
    if nodes is None:
        return check_seconds(seconds, default), None
    if seconds is not None:
        raise StayAliveError("the budget is seconds or nodes, not both")
    return None, whole_number("nodes", nodes)


def check_engine(engine: Any, also: str | None = None) -> str:
    name, known = (
        engine.strip().lower() if isinstance(engine, str) else "",
        (*filter(None, [also]), *ENGINE_NAMES),
    )
    if name not in known:
        raise StayAliveError(f"unknown engine {quoted(engine)}: the known ones are {', '.join(known)}")
    return name


def check_seed(seed: Any) -> int | None:
    return None if seed is None else whole_number("seed", seed, -(2**64), 2**64)


def check_threads(threads: Any) -> int:
    return cores() if threads is None else whole_number("threads", threads, most=MOST_THREADS)


def check_memory(memory: Any) -> int:
    """A limit in bytes. One beyond the machine's memory would end in a kill, so it is lowered."""
    if memory is None:
        return min(_LARGEST_DEFAULT_MEMORY, machine_memory() // 2)
    if isinstance(memory, bool) or not isinstance(memory, numbers.Real) or not memory >= 1:  # type: ignore[operator]
        raise StayAliveError(f"memory must be a number of bytes above zero, not {quoted(memory)}")
    return int(min(memory, machine_memory() * 7 // 8))  # type: ignore[call-overload]


def parse_size(text: str) -> int:
    """Bytes from text such as `2G`, `512 MiB` or `1.5gb`."""
    found = re.fullmatch(r"(\d{1,20}(?:\.\d{1,9})?) ?(?:([kmgt])i?)?b?", text.strip().lower())
    size = int(float(found[1]) * _UNITS[found[2] or ""]) if found else 0
    if size < 1:
        raise StayAliveError(f"memory must be a size above zero, such as 512M or 2G, not {quoted(text)}")
    return size


def format_size(size: int) -> str:
    unit = next(unit for unit in reversed(_UNITS) if size >= _UNITS[unit] or not unit)
    return f"{size / _UNITS[unit]:.4g} {unit.upper() + 'iB' if unit else 'bytes'}"


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def machine_memory() -> int:
    """The least of the physical memory and any container's limit. Where neither is known, 4 GiB."""
    limits = []
    if hasattr(os, "sysconf") and "SC_PHYS_PAGES" in os.sysconf_names:
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    own_group = Path(_read(Path("/proc/self/cgroup")).partition("0::/")[2].partition("\n")[0])
    files = [_CGROUPS / group / "memory.max" for group in (own_group, *own_group.parents)]
    texts = map(_read, [*files, _CGROUPS / "memory" / "memory.limit_in_bytes"])
    limits += [int(text) for text in texts if text.isdigit()]
    return min(limits, default=4 * 2**30)


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


def out_of_time(watch: "Watch") -> LimitError:
    return LimitError(
        "stopped on request" if watch.stopped else f"the time limit of {watch.seconds:g} s came first"
    )


def out_of_memory(memory: int) -> LimitError:
    return LimitError(f"it needs more than the memory limit of {format_size(memory)}")
