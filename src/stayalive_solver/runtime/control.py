"""What one call hands to the methods that it uses: its clock, stop flag, meter, threads and node count."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ..errors import LimitError, OutOfMemory, OutOfNodes, OutOfTime, Stopped
from ..native.compiling import is_compiling, seconds_compiling, while_waiting
from ..native.jit import Array
from ..native.signals import DONE, STOP
from .limits import check_watchers
from .threads import POLL_SECONDS, Job

_Result = TypeVar("_Result")
_ABANDON_SECONDS = 0.25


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

    def counted(self, stage: str) -> tuple[int, int] | None:
        """What is done of how much, if this is the stage."""
        name, done, total = self._stage
        return (done, total) if name == stage and done is not None and total else None

    def report(self) -> None:
        """Call the reporter, unless that was done a moment ago."""
        if self._reporter and time.perf_counter() - self._reported >= _REPORT_SECONDS:
            self._reported, (stage, counted, total) = time.perf_counter(), self._stage
            done = int(self._signals[DONE]) if counted is None else counted
            if is_compiling():
                stage, done, total = "compiling", 0, None
            self._reporter(Progress(stage, done, total, self._clock.elapsed))


class StopFlag:
    """Compiled code reads it with `should_stop`, and Python with `check`."""

    def __init__(self, clock: Clock, signals: Array, event: threading.Event | None) -> None:
        self.cause: LimitError | None = None
        self.deadline = clock.limit
        self.changed = threading.Event()
        """Wakes the thread that polls, when the deadline moves before its next look."""
        self._clock, self._signals, self._event = clock, signals, event
        self._interrupted = False
        self._lock = threading.RLock()

    @property
    def requested(self) -> bool:
        """Whether the caller asked to stop."""
        return self._interrupted or (self._event is not None and self._event.is_set())

    def interrupt(self) -> None:
        self._interrupted = True
        self.poll()

    def halt(self, cause: LimitError) -> None:
        """Raise the flag until the end of the innermost `scope`. The first cause is the one that is kept."""
        with self._lock:
            self.cause, self._signals[STOP] = self.cause or cause, 1

    def poll(self) -> LimitError | None:
        """Raise the flag if the caller asked to stop or the deadline has passed. Returns why it is up."""
        with self._lock:
            if self.cause is None and self.requested:
                self.halt(Stopped("stopped on request"))
            elif self.cause is None and self._clock.elapsed >= self.deadline:
                self.halt(OutOfTime(f"the time limit of {self._clock.limit:g} s came first"))
            return self.cause

    def as_event(self) -> threading.Event:
        """To stop a call inside this one."""
        return _Polled(self)

    def check(self) -> None:
        """It polls too, since the thread that should may be waiting for Python's global lock."""
        if cause := self.poll():
            raise type(cause)(*cause.args)  # a copy, since a traceback keeps the work's arrays alive

    @contextmanager
    def scope(self, seconds: float = math.inf) -> Iterator[None]:
        """A part of the work that may be halted, or run out of `seconds`, without ending the rest."""
        outer_deadline, outer_cause = self.deadline, self.cause
        try:
            self._move_deadline(min(outer_deadline, self._clock.elapsed + seconds))
            yield
        finally:
            with self._lock:
                self.cause, self._signals[STOP] = outer_cause, outer_cause is not None
                self._move_deadline(outer_deadline)

    def _move_deadline(self, deadline: float) -> None:
        self.deadline = deadline
        if not self.poll() and deadline - self._clock.elapsed < 2 * POLL_SECONDS:
            self.changed.set()


class _Polled(threading.Event):
    def __init__(self, flag: StopFlag) -> None:
        super().__init__()
        self._stop = flag

    def is_set(self) -> bool:
        return self._stop.poll() is not None


class Control:
    def __init__(
        self,
        seconds: float = math.inf,
        stop: threading.Event | None = None,
        progress: Reporter | None = None,
        *,
        threads: int = 1,
        nodes: float = math.inf,
    ) -> None:
        check_watchers(progress, stop)
        self.signals = np.zeros(2, np.int64)
        self.clock = Clock(seconds)
        self.stop = StopFlag(self.clock, self.signals, stop)
        self.meter = Meter(self.clock, self.signals, progress)
        self.threads = threads
        self.nodes = 0
        """The work done so far. Each method counts in its own units."""
        self.so_far: Any = None
        """The verdict that stands if a limit comes now, where a method has proved a part of its answer."""
        self._most_nodes = nodes

    def run(self, work: Callable[[], _Result]) -> _Result:
        """Do a call's work in another thread, while this one reports progress and raises the stop flag.

        Compiled code never sees Ctrl-C (numba#6011), so the caller's own thread must stay in Python.
        """
        before = while_waiting.set(self._heed_stop)
        job = Job(work, lambda _: self.stop.changed.set())
        while_waiting.reset(before)
        self.stop.poll()
        try:
            if not job.begin():
                raise OutOfMemory("the system has no room for another thread")
            while not job.finished:
                pause = POLL_SECONDS if self.stop.poll() else min(POLL_SECONDS, self.seconds_left)
                if self.stop.changed.wait(max(pause, 1e-4)):
                    self.stop.changed.clear()
                self.meter.report()
        except BaseException:
            self.stop.interrupt()
            job.join(_ABANDON_SECONDS)
            raise
        return job.result()

    @contextmanager
    def on_this_thread(self) -> Iterator[None]:
        """For work outside `run`, so that a wait for the compiler reports progress and can be stopped."""

        def watch() -> None:
            self.meter.report()
            self._heed_stop()

        before = while_waiting.set(watch)
        try:
            yield
        finally:
            while_waiting.reset(before)

    def _heed_stop(self) -> None:
        if self.stop.requested:
            raise Stopped("stopped on request")

    @property
    def nodes_left(self) -> int:
        """As compiled code takes it, so no limit is a huge number."""
        return int(min(2**60, self._most_nodes - self.nodes))

    @property
    def seconds_left(self) -> float:
        return max(0.0, self.stop.deadline - self.clock.elapsed)

    def affords(self, rate: float) -> float:
        """How many nodes fit in what is left, at so many a second."""
        return min(self.nodes_left, rate * self.seconds_left)

    def check(self) -> None:
        """Raise the LimitError of a limit that has been reached."""
        self.stop.check()
        if self.nodes_left <= 0:
            raise OutOfNodes("the node limit came first")

    @contextmanager
    def at_most(self, nodes: float) -> Iterator[None]:
        """Keep a part of the work within this many nodes."""
        most_nodes, self._most_nodes = self._most_nodes, min(self._most_nodes, self.nodes + nodes)
        try:
            yield
        finally:
            self._most_nodes = most_nodes

    @contextmanager
    def share(self, fraction: float) -> Iterator[None]:
        """Keep a part of the work within a fraction of the time and the nodes that are left."""
        with (
            self.at_most(fraction * (self._most_nodes - self.nodes)),
            self.stop.scope(fraction * self.seconds_left),
        ):
            yield
