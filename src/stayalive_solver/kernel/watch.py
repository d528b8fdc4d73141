"""Runs compiled work so that a clock, an event or Ctrl-C can stop it.

Compiled code never sees signals (numba#6011). So it runs in another thread, without the GIL, and polls
a flag, while the calling thread waits, reports progress and raises the flag.
"""

import math
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numba.core import event

from .bits import add_shared, read_shared
from .jit import Array, inline

_Result = TypeVar("_Result")
_STOP, _DONE = range(2)
_POLL_SECONDS = 0.02
_REPORT_SECONDS = 0.1
_ABANDON_SECONDS = 0.25


@inline
def should_stop(signals: Array) -> bool:
    return read_shared(signals, _STOP) != 0


@inline
def report_work(signals: Array, amount: int) -> None:
    add_shared(signals, _DONE, amount)


@dataclass(frozen=True)
class Progress:
    """What a `progress=` callable is given: `done` of `total` units, where `total` may be unknown."""

    stage: str
    done: int
    total: int | None
    seconds: float


Reporter = Callable[[Progress], object]


class _CompileClock(event.Listener):
    """Times Numba's compiling and cache loading, which count against nobody's budget."""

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


_compile_clock = _CompileClock()
event.register("numba:compiler_lock", _compile_clock)


def _working_time() -> float:
    return time.perf_counter() - _compile_clock.seconds()


class Watch:
    """The clock, the stop event and the progress reports of one call."""

    def __init__(
        self,
        seconds: float = math.inf,
        stop: threading.Event | None = None,
        progress: Reporter | None = None,
    ) -> None:
        self.seconds = seconds
        self.signals = np.zeros(2, np.int64)
        self._stop, self._progress = stop, progress
        self._started = _working_time()
        self._stage: tuple[str, int | None] = ("starting", None)
        self._counted: int | None = None
        self._reported = -math.inf

    @property
    def elapsed(self) -> float:
        return max(0.0, _working_time() - self._started)

    @property
    def remaining(self) -> float:
        return self.seconds - self.elapsed

    @property
    def stopped(self) -> bool:
        """Whether the caller asked to stop."""
        return self._stop is not None and self._stop.is_set()

    @property
    def expired(self) -> bool:
        return self.stopped or self.remaining <= 0

    @property
    def halted(self) -> bool:
        """Whether the work now running has been told to end."""
        return bool(self.signals[_STOP])

    def halt(self) -> None:
        self.signals[_STOP] = 1

    def begin(self, stage: str, total: int | None = None) -> None:
        """Start a stage whose work compiled code counts, with `report_work`."""
        self._stage, self._counted = (stage, total), None
        self.signals[_DONE] = 0

    def expect(self, amount: int) -> None:
        """Say how much more work compiled code is about to count."""
        if self._counted is None:
            self._stage = (self._stage[0], int(self.signals[_DONE]) + amount)

    def count(self, stage: str, done: int, total: int | None = None) -> None:
        """Count a stage from Python, in place of what compiled code counts."""
        self._stage, self._counted = (stage, total), done

    def report(self) -> None:
        """Tell the caller how far the work is, unless that was done a moment ago."""
        now = time.perf_counter()
        if self._progress and now - self._reported >= _REPORT_SECONDS:
            self._reported = now
            done = int(self.signals[_DONE]) if self._counted is None else self._counted
            self._progress(Progress(self._stage[0], done, self._stage[1], self.elapsed))

    def run(self, work: Callable[[], _Result], share: float = 1.0) -> _Result:
        """Run `work`, and halt it once it has used `share` of the time that is left."""
        deadline = self.elapsed + share * self.remaining
        self.signals[_STOP] = self.expired
        job = _Job(work)
        try:
            job.start()
            while not job.finished.wait(self._pause(deadline)):
                if self.stopped or self.elapsed >= deadline:
                    self.halt()
                self.report()
        except BaseException:
            self.halt()
            # Only the compiler takes longer to notice, and its thread ends when it does.
            job.finished.wait(_ABANDON_SECONDS)
            raise
        self.report()
        return job.result()

    def _pause(self, deadline: float) -> float:
        return _POLL_SECONDS if self.halted else min(_POLL_SECONDS, max(deadline - self.elapsed, 1e-4))

    def share_out(self, works: Sequence[Callable[[], _Result]]) -> list[_Result]:
        """Inside `run`: do these at once, a thread each. If one fails, the others are halted."""
        failed: list[_Job] = []

        def fail(job: _Job) -> None:
            failed.append(job)
            self.halt()

        jobs = [_Job(work, on_failure=fail) for work in works]
        for job in jobs[1:]:
            job.start()
        jobs[0].run()
        for job in jobs:
            job.finished.wait()
        try:
            return [job.result() for job in failed[:1] or jobs]  # later failures only come of the halt
        finally:
            failed.clear()


class _Job(threading.Thread):
    def __init__(
        self, work: Callable[[], Any], on_failure: Callable[["_Job"], None] = lambda _: None
    ) -> None:
        super().__init__(name="stayalive-solver", daemon=True)
        self.finished = threading.Event()
        self._work, self._on_failure = work, on_failure
        self._result: Any = None
        self._error: BaseException | None = None

    def run(self) -> None:
        try:
            self._result = self._work()
        except BaseException as error:
            self._error = error
            self._on_failure(self)
        finally:
            self.finished.set()

    def result(self) -> Any:
        if self._error is None:
            return self._result
        try:
            raise self._error
        finally:
            # The traceback leads back here, and the cycle would keep the work's arrays alive.
            self._error = None
