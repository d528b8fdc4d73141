"""All that is particular to Dask, on the coordinator and on its workers."""

import sys
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

from ..errors import StayAliveError, missing_extra, quoted
from ..runtime import limits

CONNECT_SECONDS = 5


@contextmanager
def connect(address: str) -> Iterator[tuple[Executor, int]]:
    """The cluster's executor, and how many tasks it can run at once."""
    try:
        from distributed import Client
    except ImportError:
        raise StayAliveError(missing_extra("dask", "a cluster")) from None
    if not isinstance(address, str) or not address.strip():
        raise StayAliveError(
            f"a cluster's address is text such as tcp://127.0.0.1:8786, not {quoted(address)}"
        )
    try:
        client = Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise StayAliveError(
            f"cannot reach a Dask scheduler at {quoted(address)}: {quoted(str(error), 120)}"
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise StayAliveError(
                f"the cluster at {quoted(address)} has no workers: start one with 'dask worker'"
            ) from None
        yield client.get_executor(pure=False), sum(client.nthreads().values())


def is_loss_of_workers(error: BaseException) -> bool:
    return isinstance(error, CancelledError) or type(error).__module__.startswith("distributed.")


def _this_worker() -> Any:
    try:
        return sys.modules["distributed"].get_worker()
    except (KeyError, ValueError):
        return None


class _Cancellation(threading.Event):
    """Set once the scheduler no longer wants this task. Dask itself lets a running task go on."""

    def __init__(self, worker: Any) -> None:
        super().__init__()
        self._task = worker.state.tasks.get(worker.get_current_task())

    def is_set(self) -> bool:
        return self._task is not None and self._task.state == "cancelled"


def cancellation() -> threading.Event | None:
    """Inside a task on a Dask worker, its stop event."""
    worker = _this_worker()
    return None if worker is None else _Cancellation(worker)


def memory_for_task() -> int:
    """This thread's part of the default limit, well under the level at which Dask restarts a worker."""
    worker, memory = _this_worker(), limits.check_memory(None)
    if worker is None:
        return memory // limits.cores()
    return min(memory, (worker.memory_manager.memory_limit or 2 * memory) // 2) // worker.state.nthreads
