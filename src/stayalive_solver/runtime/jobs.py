"""A piece of work on another thread.

Starting a thread takes a tenth of a small solve's time, so one that is done waits a moment for the next job.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from queue import Empty, SimpleQueue
from typing import Any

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
