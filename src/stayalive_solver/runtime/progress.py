"""A call's clock, and the meter that counts its work and tells the caller how far it is."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from ..native.compiling import is_compiling, seconds_compiling
from ..native.jit import Array
from ..native.signals import DONE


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


_REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class Progress:
    """What a `progress=` callable is given: `done` of `total` units, where `total` may be unknown."""

    stage: str
    done: int
    total: int | None
    seconds: float


Reporter = Callable[[Progress], object]


class Meter:
    def __init__(self, clock: Clock, signals: Array, reporter: Reporter | None) -> None:
        self._clock, self._signals, self._reporter = clock, signals, reporter
        self._stage: tuple[str, int | None, int | None] = ("starting", None, None)
        self._reported = -math.inf

    def begin(self, stage: str) -> None:
        """Start a stage whose work compiled code counts, with `report_work`."""
        self._stage, self._signals[DONE] = (stage, None, None), 0

    def expect(self, amount: int) -> None:
        """Say how much more work compiled code is about to count."""
        if self._stage[1] is None:
            self._stage = (self._stage[0], None, int(self._signals[DONE]) + amount)

    def count(self, stage: str, done: int, total: int | None = None) -> None:
        """Count a stage from Python, in place of what compiled code counts."""
        self._stage = (stage, done, total)

    def report(self) -> None:
        """Call the reporter, unless that was done a moment ago."""
        if self._reporter and time.perf_counter() - self._reported >= _REPORT_SECONDS:
            self._reported, (stage, counted, total) = time.perf_counter(), self._stage
            done = int(self._signals[DONE]) if counted is None else counted
            if is_compiling():
                stage, done, total = "compiling", 0, None
            self._reporter(Progress(stage, done, total, self._clock.elapsed))
