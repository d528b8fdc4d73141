"""Hands tasks to an executor, and calls them back when the caller stops."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from ..errors import StayAliveError, quoted
from ..kernel.watch import Watch
from ..runtime import limits
from . import cluster as dask_cluster

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")
_POLL_SECONDS = 0.05
_PARTING_SECONDS = 0.3


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: int
    memory: int | None
    """What each may use, or None to let each decide by its own machine."""

    def results(
        self,
        work: Callable[[_Task, threading.Event | None], _Result],
        tasks: Iterable[_Task],
        watch: Watch,
        queued: int = 2,
    ) -> Generator[tuple[_Task, _Result], None, None]:
        """Each task with its result, as they finish, until the tasks run out or the watch is stopped.

        Tasks are drawn only as they are needed, `queued` for each worker. Close the iterator to end early.
        """
        recall = threading.Event()
        shared = recall if isinstance(self.executor, ThreadPoolExecutor) else None
        waiting, running = iter(tasks), dict[Future[_Result], _Task]()
        try:
            while not watch.stopped:
                for task in islice(waiting, queued * self.count - len(running)):
                    running[self.executor.submit(work, task, shared)] = task
                if not running:
                    return
                for future in wait(running, _POLL_SECONDS, FIRST_COMPLETED).done:
                    yield running.pop(future), _result_of(future)
                watch.report()
        except BrokenExecutor as error:
            raise _lost(error) from None
        finally:
            recall.set()
            started = [future for future in running if not future.cancel()]
            wait(started, _PARTING_SECONDS if shared else 0)


def _result_of(future: Future[_Result]) -> _Result:
    try:
        return future.result()
    except BaseException as error:
        if dask_cluster.is_loss_of_workers(error):
            raise _lost(error) from None
        raise


def _lost(error: BaseException) -> StayAliveError:
    return StayAliveError(f"the workers were lost: {quoted(str(error) or type(error).__name__, 200)}")


@contextmanager
def hire(
    workers: Any = None, memory: Any = None, executor: Executor | None = None, cluster: str | None = None
) -> Iterator[Workers]:
    """The caller's executor, a Dask cluster's, or by default a thread for each core.

    Threads are enough because compiled code runs without the GIL, and they cannot be left behind.
    """
    count = (
        limits.cores()
        if workers is None
        else limits.whole_number("workers", workers, most=limits.MOST_THREADS)
    )
    total = limits.check_memory(memory)
    if executor is not None and cluster is not None:
        raise StayAliveError("give an executor or a cluster, not both")
    if cluster is not None:
        with dask_cluster.connect(cluster) as (remote, threads):
            count = threads if workers is None else count
            yield Workers(remote, count, None if memory is None else total // count)
    elif executor is not None:
        if not isinstance(executor, Executor):
            raise StayAliveError(f"executor must be a concurrent.futures.Executor, not {quoted(executor)}")
        yield Workers(executor, count, total // count)
    else:
        pool = ThreadPoolExecutor(count, thread_name_prefix="stayalive-worker")
        try:
            yield Workers(pool, count, total // count)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
