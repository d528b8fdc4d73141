"""Which machine code this process can run."""

import os
import sys
from functools import cache
from typing import NamedTuple

from llvmlite import binding

from ..errors import StayAliveError, quoted
from .llvm import ARCHITECTURE

CHOICE = "STAYALIVE_INSTRUCTIONS"
"""The environment variable that narrows the instruction sets, as a list with commas."""

# The levels of the x86-64 psABI, each with the features that it adds to the one before.
_X86_LEVELS = {
    "x86-64": "",
    "x86-64-v2": "cx16 popcnt sahf sse3 sse4.1 sse4.2 ssse3",
    "x86-64-v3": "avx avx2 bmi bmi2 f16c fma lzcnt movbe xsave",
    "x86-64-v4": "avx512bw avx512cd avx512dq avx512f avx512vl",
}


class Target(NamedTuple):
    """`instructions` is a level of x86-64. On other processors it is "generic": what all of them have."""

    instructions: str
    checks_bounds: bool

    def __str__(self) -> str:
        return f"{sys.platform}-{ARCHITECTURE}-{self.instructions}" + "-checked" * self.checks_bounds


def _supported() -> list[str]:
    """The newest first. LLVM counts a feature only if the operating system supports it too."""
    if ARCHITECTURE != "x86_64":
        return ["generic"]
    features, levels = binding.get_host_cpu_features(), list[str]()
    for level, added in _X86_LEVELS.items():
        if not all(features.get(feature) for feature in added.split()):
            break
        levels.insert(0, level)
    return levels


def _chosen() -> list[str]:
    known = list(_X86_LEVELS) if ARCHITECTURE == "x86_64" else ["generic"]
    chosen = os.environ.get(CHOICE, "").lower().replace(",", " ").split()
    for name in chosen:
        if name not in known:
            raise StayAliveError(f"{CHOICE} holds {quoted(name)}: the known ones are {', '.join(known)}")
    return chosen


def _target(instructions: str) -> Target:
    return Target(instructions, os.environ.get("NUMBA_BOUNDSCHECK", "0") not in ("", "0"))


@cache
def runnable() -> list[Target]:
    """The fastest first."""
    supported, chosen = _supported(), _chosen()
    if chosen and not set(chosen) & set(supported):
        raise StayAliveError(f"{CHOICE} asks for {chosen[0]}, but this processor has only {supported[0]}")
    return [_target(name) for name in supported if name in chosen or not chosen]


def to_ship() -> list[Target]:
    """What a wheel is built for: the chosen sets, even if this processor lacks them, or else its best."""
    return [_target(name) for name in _chosen() or _supported()[:1]]
