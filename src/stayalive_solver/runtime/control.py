"""What one call hands to the methods that it uses: its clock, stop flag, meter, threads and node count."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

import numpy as np

from ..errors import LimitError, OutOfNodes, Stopped
from ..native.compiling import while_waiting
from .limits import check_watchers
from .progress import Clock, Meter, Reporter
from .stopping import StopFlag
from .threads import supervise

_Result = TypeVar("_Result")
_BRIEF_NODES, _BRIEF_SECONDS = 2**16, 0.25
"""So many nodes end well within this time, so that nobody need watch the clock or Ctrl-C meanwhile."""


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
        self._most_nodes = nodes

    def run(self, work: Callable[[], _Result]) -> _Result:
        """Do all of a call's work, with the limits in force."""
        before = while_waiting.set(self._heed_stop)
        try:
            return supervise(work, self.clock, self.stop, self.meter)
        finally:
            while_waiting.reset(before)

    def try_here(self, work: Callable[[], _Result]) -> _Result | None:
        """Do work on this thread, which saves waking another. None if it does not turn out to be brief."""
        if self.seconds_left > _BRIEF_SECONDS and not self.stop.poll():
            with suppress(LimitError), self.on_this_thread(), self.at_most(_BRIEF_NODES):
                return work()
        return None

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
