"""A call's clock. It stands still while this package's compiler runs, which counts against no limit."""

import math
import time

from ..kernel.compiling import seconds_compiling


class Clock:
    def __init__(self, limit: float = math.inf) -> None:
        self.limit = limit
        self._started = time.perf_counter() - seconds_compiling()

    @property
    def elapsed(self) -> float:
        return max(0.0, time.perf_counter() - seconds_compiling() - self._started)

    @property
    def remaining(self) -> float:
        return self.limit - self.elapsed
