"""Threads that take a job, threads that share work, and a lock for what they share."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from ..errors import LimitError

_PARKED_SECONDS = 0.05
_parked: list["SimpleQueue[Job]"] = []
"""The inboxes of the threads that wait. Whoever removes one decides whether its thread works or ends."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_parked.clear)


class Job:
    def __init__(self, work: Callable[[], Any], on_end: Callable[["Job"], None]) -> None:
        self.error: BaseException | None = None
        self.finished = False
        self._work, self._on_end, self._context = work, on_end, copy_context()
        self._result: Any = None
        self._running = threading.Lock()

    def begin(self) -> bool:
        """Start on another thread, unless the system has no room for one."""
        self._running.acquire()
        with suppress(IndexError):
            _parked.pop().put(self)
            return True
        inbox: SimpleQueue[Job] = SimpleQueue()
        inbox.put(self)
        try:
            threading.Thread(target=_serve, args=(inbox,), name="stayalive-solver", daemon=True).start()
        except (RuntimeError, MemoryError):
            self._running.release()
            return False
        return True

    def run(self) -> None:
        """Do it on this thread."""
        try:
            self._result = self._context.run(self._work)
        except BaseException as error:
            self.error = error
        finally:
            self.finished = True
            self._on_end(self)

    def join(self, seconds: float = -1) -> None:
        """Wait for the thread that `begin` found, if any. By default there is no limit."""
        if self._running.acquire(timeout=seconds):
            self._running.release()

    def result(self) -> Any:
        if self.error is None:
            return self._result
        try:
            raise self.error
        finally:
            # The traceback leads back here, and the cycle would keep the work's arrays alive.
            self.error = None


def _serve(inbox: "SimpleQueue[Job]") -> None:
    while True:
        try:
            job = inbox.get(timeout=_PARKED_SECONDS)
        except Empty:
            with suppress(ValueError):  # then a job is on its way
                return _parked.remove(inbox)
        else:
            running = job._running
            job.run()
            del job  # a thread that waits must not keep the work's arrays alive
            _parked.append(inbox)
            running.release()


_Result = TypeVar("_Result")
POLL_SECONDS = 0.02


class Stoppable(Protocol):
    """What threads need of a call's stop flag."""

    def halt(self, cause: LimitError) -> None: ...

    def check(self) -> None: ...

    def scope(self) -> AbstractContextManager[None]: ...


thread_number: ContextVar[int] = ContextVar("thread_number", default=0)
"""Which of `share_out`'s threads this is."""


class PerThread(Generic[_Result]):
    """Working space of which each of `share_out`'s threads has its own, made when it is first needed."""

    def __init__(self, make: Callable[[int], _Result]) -> None:
        self._make = make
        self._made: dict[int, _Result] = {}

    def get(self) -> _Result:
        number = thread_number.get()
        if number not in self._made:
            self._made[number] = self._make(number)
        return self._made[number]


def share_out(
    work: Callable[[int], _Result], threads: int, stop: Stoppable, *, race: bool = False
) -> list[_Result]:
    """Call `work` with each thread's number, at once. Any one call must be able to do all of the work.

    The first to fail halts the others. In a `race`, so does the first to finish, and only its result counts.
    """
    if threads == 1:
        return [work(0)]
    deciding: list[Job] = []

    def on_end(job: Job) -> None:
        if race or job.error:
            # Ctrl-C counts even where another thread has finished first.
            deciding.insert(0 if isinstance(job.error, KeyboardInterrupt) else len(deciding), job)
            stop.halt(LimitError("another thread has ended the work"))

    def numbered(number: int) -> _Result:
        thread_number.set(number)
        return work(number)

    jobs = [Job(partial(numbered, number), on_end) for number in range(threads)]
    try:
        with stop.scope():
            helpers = [job for job in jobs[1:] if not deciding and job.begin()]
            jobs[0].run()
            for job in helpers:
                job.join()
        return [job.result() for job in deciding[:1] or [jobs[0], *helpers]]
    finally:
        deciding.clear()
        for job in jobs:
            job.error = None


class SharedLock:
    """Many threads hold it at once, or one alone. Waiting ends when the stop flag is raised.

    A thread that takes it twice would wait for itself, so that raises RuntimeError instead.
    """

    def __init__(self) -> None:
        self._condition = threading.Condition()
        self._holders: set[int] = set()
        self._lone_holder: int | None = None
        self.wanted_alone = np.zeros(1, np.int64)
        """By how many threads. Compiled code that holds the lock for long can look, and come back."""

    @property
    def is_held_here(self) -> bool:
        return threading.get_ident() in self._holders

    def _wait(self, is_free: Callable[[], bool], stop: Stoppable | None) -> None:
        while not self._condition.wait_for(is_free, POLL_SECONDS):
            if stop:
                stop.check()

    @contextmanager
    def shared(self, stop: Stoppable | None = None) -> Iterator[None]:
        thread = threading.get_ident()
        if thread in self._holders:
            raise RuntimeError("this thread holds the lock already")
        with self._condition:
            self._wait(lambda: not self.wanted_alone[0], stop)
            self._holders.add(thread)
        try:
            yield
        finally:
            with self._condition:
                self._holders.remove(thread)
                self._condition.notify_all()

    @contextmanager
    def alone(self, stop: Stoppable | None = None) -> Iterator[None]:
        """Inside `shared`. Others may go alone first, but none does between its end and `shared`'s."""
        thread = threading.get_ident()
        if thread not in self._holders or thread == self._lone_holder:
            raise RuntimeError("a thread takes the lock alone only once, and only while it holds it shared")
        with self._condition:
            self._holders.remove(thread)
            self.wanted_alone[0] += 1
            try:
                self._wait(lambda: not self._holders, stop)
            except BaseException:
                self.wanted_alone[0] -= 1
                raise
            finally:
                self._holders.add(thread)
            self._lone_holder = thread
        try:
            yield
        finally:
            with self._condition:
                self._lone_holder = None
                self.wanted_alone[0] -= 1
                self._condition.notify_all()
