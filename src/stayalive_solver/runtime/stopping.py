"""The flag that tells work to end, and the record of why."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import LimitError, OutOfTime, Stopped
from ..native.jit import Array
from ..native.signals import STOP
from .progress import Clock

POLL_SECONDS = 0.02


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
