"""Hands tasks to an executor with their share of the memory, and calls them back when the caller stops."""

import itertools
import threading
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

from ..errors import StayAliveError, quoted
from ..machine import cores
from ..runtime import limits
from ..runtime.control import Control
from ..runtime.memory import MemoryBudget
from . import cluster as dask

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
_Kept = TypeVar("_Kept")
_POLL_SECONDS = 0.05
_PARTING_SECONDS = 0.3


class _ProcessCache:
    """What the tasks of one run keep in one process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._name: Hashable = None
        self._kept: Any = None
        self._budget = MemoryBudget(0)
        self._room = 0

    def get(self, name: Hashable, make: Callable[[MemoryBudget], Any], worker: "WorkerContext") -> Any:
        with self._lock:
            if self._name != name:
                self._name = self._kept = None
                # It is measured only now, since later the process holds the tables themselves.
                self._room = dask.worker_room()
                self._budget = worker.budget(self._room)
                self._kept = make(self._budget)
                self._name = name
            elif (wanted := worker.budget(self._room)).limit != self._budget.limit:
                self._budget.name = wanted.name  # A worker has joined or left.
                self._budget.resize(wanted.limit)
            return self._kept


_process_cache = _ProcessCache()


@dataclass(frozen=True)
class WorkerContext:
    """What a task may use. `memory` is the user's limit, if any, which `processes` processes divide."""

    memory: int | None
    processes: int
    on_cluster: bool = False
    recall: threading.Event | None = None
    cache: _ProcessCache | None = None

    @property
    def stop(self) -> threading.Event | None:
        return self.recall or dask.cancellation()

    def budget(self, room: int) -> MemoryBudget:
        """This process's share, on a cluster within the `room` that Dask leaves it."""
        if self.on_cluster:
            share = min(room, limits.usable_memory(self.memory and max(1, self.memory // self.processes)))
        else:
            share = limits.usable_memory(self.memory) // self.processes
        whole = self.memory if self.on_cluster and self.memory else limits.usable_memory(self.memory)
        name = None if share == whole else f"one worker's share of {limits.format_limit(whole)}"
        return MemoryBudget(max(1, share), name)

    def kept(self, name: Hashable, make: Callable[[MemoryBudget], _Kept]) -> _Kept:
        """What an earlier task left under this name, or else a new one."""
        return (self.cache or _process_cache).get((name, self.memory), make, self)


class Workers:
    def __init__(
        self, executor: Executor, count: int | None, memory: int | None, cluster: dask.Cluster | None
    ) -> None:
        self._executor, self._count, self._memory, self._cluster = executor, count, memory, cluster
        self._cache = _ProcessCache() if isinstance(executor, ThreadPoolExecutor) else None
        self._size: int = getattr(executor, "_max_workers", None) or (0 if cluster else count or cores())

    @property
    def count(self) -> int:
        """How many tasks run at once. On a cluster, it follows the workers that come and go."""
        if self._cluster:
            return self._count or max(1, self._cluster.threads)
        return min(self._count or self._size, self._size)

    @property
    def trouble(self) -> str:
        """Words to add to a limit's own, if the workers were its cause."""
        return ", and the cluster has no workers left" if self._cluster and not self._cluster.threads else ""

    def _context(self, recall: threading.Event) -> WorkerContext:
        if self._cluster:
            return WorkerContext(self._memory, max(1, self._cluster.workers), on_cluster=True)
        return (
            WorkerContext(self._memory, 1, recall=recall, cache=self._cache)
            if self._cache
            else WorkerContext(self._memory, self._size)
        )

    def results(
        self,
        work: Callable[[_Task, WorkerContext], _Result],
        tasks: Iterable[_Task],
        control: Control,
        ran_short: Callable[[_Result], bool] = lambda _: False,
        queued: bool = False,
    ) -> Generator[tuple[_Task, _Result], None, None]:
        """Each task with its result, as they finish, until the tasks run out or the control stops.

        Tasks are drawn only as they are needed, or if `queued` one ahead for each worker. Those that a stop
        cuts short come back too, if they end in a moment. Threads share one budget, so a task that
        `ran_short` of memory beside others is run again alone. Close the iterator to end early.
        """
        again: list[_Task] = []
        # An executor with more workers than were asked for would run the queued tasks at once.
        ahead = 2 if queued and self._count in (None, self._size) else 1
        for task, result in self._run(work, iter(tasks), control, lambda: self.count * ahead):
            if self._cache and self.count > 1 and ran_short(result):
                again.append(task)
            else:
                yield task, result
        yield from self._run(work, iter(again), control, lambda: 1)

    def _run(
        self,
        work: Callable[[_Task, WorkerContext], _Result],
        waiting: Iterator[_Task],
        control: Control,
        places: Callable[[], int],
    ) -> Iterator[tuple[_Task, _Result]]:
        recall, running = threading.Event(), dict[Future[_Result], _Task]()
        try:
            while not control.stop.poll():
                for task in itertools.islice(waiting, max(0, places() - len(running))):
                    running[self._submit(work, task, recall)] = task
                if not running:
                    return
                # Results come before an error, which would otherwise lose them.
                for future in sorted(wait(running, _POLL_SECONDS, FIRST_COMPLETED).done, key=_has_failed):
                    yield running.pop(future), _result_of(future)
                if self._cluster:
                    self._cluster.check()
                control.meter.report()
            recall.set()
            for future in wait(running, _PARTING_SECONDS).done:
                if not future.cancelled():
                    yield running.pop(future), _result_of(future)
        except BrokenExecutor as error:
            raise _lost(error) from None
        finally:
            recall.set()
            started = [future for future in running if not future.cancel()]
            wait(started, _PARTING_SECONDS if self._cache else 0)

    def _submit(
        self, work: Callable[[_Task, WorkerContext], _Result], task: _Task, recall: threading.Event
    ) -> Future[_Result]:
        try:
            return self._executor.submit(work, task, self._context(recall))
        except Exception as error:
            raise _lost(error) from None


def _has_failed(future: Future[_Result]) -> bool:
    return future.cancelled() or future.exception() is not None


def _result_of(future: Future[_Result]) -> _Result:
    try:
        return future.result()
    except BaseException as error:
        if dask.is_loss_of_workers(error):
            raise _lost(error) from None
        raise


def _lost(error: BaseException) -> StayAliveError:
    return StayAliveError(f"the workers were lost: {quoted(str(error) or type(error).__name__, 200)}")


@contextmanager
def open_workers(
    workers: Any = None, memory: Any = None, executor: Executor | None = None, cluster: str | None = None
) -> Iterator[Workers]:
    """The caller's executor, a Dask cluster's, or by default a thread for each core.

    Threads are enough because compiled code runs without the GIL, and they cannot be left behind.
    """
    count = None if workers is None else limits.whole_number("workers", workers, most=limits.MOST_THREADS)
    memory = limits.check_memory(memory)
    if executor is not None and cluster is not None:
        raise StayAliveError("give an executor or a cluster, not both")
    if cluster is not None:
        with dask.connect(cluster) as connected:
            yield Workers(connected.executor, count, memory, connected)
    elif executor is not None:
        if not isinstance(executor, Executor):
            raise StayAliveError(f"executor must be a concurrent.futures.Executor, not {quoted(executor)}")
        client = dask.client_of(executor)
        with (
            dask.watching(client, getattr(client.scheduler, "address", "?"))
            if client
            else nullcontext() as connected
        ):
            yield Workers(executor, count, memory, connected)
    else:
        pool = ThreadPoolExecutor(count or cores(), thread_name_prefix="stayalive-worker")
        try:
            yield Workers(pool, count, memory, None)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
