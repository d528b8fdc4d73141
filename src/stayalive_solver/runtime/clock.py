"""A call's clock. It stands still while Numba compiles, which counts against nobody's limit."""

import math
import threading
import time
from typing import Any

from numba.core import event


class _CompileTimer(event.Listener):
    def __init__(self) -> None:
        self._local = threading.local()
        self._state: tuple[float, float | None] = (0.0, None)

    def on_start(self, _: Any) -> None:
        self._local.depth = getattr(self._local, "depth", 0) + 1
        if self._state[1] is None:
            self._state = (self._state[0], time.perf_counter())

    def on_end(self, _: Any) -> None:
        self._local.depth = getattr(self._local, "depth", 1) - 1
        if not self._local.depth:
            self._state = (self.seconds(), None)

    def seconds(self) -> float:
        total, since = self._state
        return total if since is None else total + time.perf_counter() - since


_compiling = _CompileTimer()
event.register("numba:compiler_lock", _compiling)


def is_compiling() -> bool:
    """Whether some thread has been in the compiler for longer than it takes to load from the cache."""
    return _compiling.seconds() - _compiling._state[0] > 0.5


class Clock:
    def __init__(self, limit: float = math.inf) -> None:
        self.limit = limit
        self._started = time.perf_counter() - _compiling.seconds()

    @property
    def elapsed(self) -> float:
        return max(0.0, time.perf_counter() - _compiling.seconds() - self._started)

    @property
    def remaining(self) -> float:
        return self.limit - self.elapsed
