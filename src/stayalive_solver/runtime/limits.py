"""The limits that callers set: their checks and their defaults."""

import math
import numbers
import operator
import os
import random
import re
from typing import Any, Literal, get_args

from ..errors import StayAliveError, quoted
from ..machine import cores, machine_memory

SOLVE_SECONDS = 60.0
EngineName = Literal["auto", "alphabeta", "mcts", "random"]
ENGINES = get_args(EngineName)
MOVE_SECONDS = 1.0
MATCH_SECONDS = 0.05
BOOK_SAMPLE = 20
PLY_CAP = 300
MOST_THREADS = 1024

_LARGEST_DEFAULT_MEMORY = 3 * 2**30
_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}


Size = float | str
"""Bytes, or text such as "512M"."""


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
    return float(seconds) if seconds < 1e30 else math.inf


def check_budget(seconds: Any, nodes: Any, default: float) -> tuple[float | None, int | None]:
    """A move's budget: one of the two, and None for the other."""
    if nodes is None:
        return check_seconds(seconds, default), None
    if seconds is not None:
        raise StayAliveError("the budget is seconds or nodes, not both")
    return None, whole_number("nodes", nodes)


def check_seed(seed: Any) -> int | None:
    return None if seed is None else whole_number("seed", seed, -(2**64), 2**64)


def check_threads(threads: Any) -> int:
    return cores() if threads is None else whole_number("threads", threads, most=MOST_THREADS)


def check_memory(memory: Any) -> int | None:
    if memory is None:
        return None
    if isinstance(memory, str):
        memory = parse_size(memory)
    if isinstance(memory, bool) or not isinstance(memory, numbers.Real) or not memory >= 1:  # type: ignore[operator]
        raise StayAliveError(
            f"memory must be a number of bytes above zero, or text such as '512M', not {quoted(memory)}"
        )
    return int(min(memory, 2**62))  # type: ignore[call-overload]


def usable_memory(memory: Any) -> int:
    """The limit on this machine. One beyond the machine's memory would end in a kill, so it is lowered."""
    if memory is None:
        return min(_LARGEST_DEFAULT_MEMORY, machine_memory() // 2)
    return min(check_memory(memory) or 0, machine_memory() * 7 // 8)


def check_watchers(progress: Any, stop: Any) -> None:
    if progress is not None and not callable(progress):
        raise StayAliveError(f"progress must be a function that takes a Progress, not {quoted(progress)}")
    if stop is not None and not callable(getattr(stop, "is_set", None)):
        raise StayAliveError(f"stop must be a threading.Event, not {quoted(stop)}")


def listed(name: str, values: Any, error: type[StayAliveError] = StayAliveError) -> tuple[Any, ...]:
    """The items of any collection but text."""
    try:
        if not isinstance(values, str | bytes):
            return tuple(values)
    except TypeError:
        pass
    raise error(f"{name} must be a list, not {quoted(values)}")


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


def format_limit(memory: int) -> str:
    return f"the memory limit of {format_size(memory)}"


def check_room(size: int, what: str, memory: int | None = None) -> None:
    """Refuse an array before it is made. With no limit of the caller's, it may take half of the machine."""
    if size > (room := memory or (machine_memory() // 2 if size > 2**24 else size)):
        whose = format_limit(room) if memory else f"half of this machine's memory, {format_size(room)}"
        raise StayAliveError(f"{what} would take {format_size(size)}, which is more than {whose}")


def check_engine(engine: Any, also: str | None = None) -> Any:
    """An engine's name in lower case. `also` is one more name that is allowed."""
    name, known = engine.strip().lower() if isinstance(engine, str) else "", (*filter(None, [also]), *ENGINES)
    if name not in known:
        raise StayAliveError(f"unknown engine {quoted(engine)}: the known ones are {', '.join(known)}")
    return name


def seed_or_fresh(seed: int | None) -> int:
    given = check_seed(seed)
    return int.from_bytes(os.urandom(4)) >> 1 if given is None else given


def generator_of(seed: Any) -> random.Random:
    """Python's own generator would drop a seed's sign."""
    seed = check_seed(seed)
    return random.Random(str(seed) if seed is not None and seed < 0 else seed)


def seed_word(seed: int) -> int:
    """For the counter of compiled code. Seeds that are close begin far apart."""
    return (seed * 0x9E3779B97F4A7C15 + 2**63) % 2**64 - 2**63
