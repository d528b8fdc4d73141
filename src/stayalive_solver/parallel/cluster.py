"""All that is particular to Dask, on the coordinator and on its workers."""

import logging
import pkgutil
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from ..errors import StayAliveError, missing_extra, quoted
from ..runtime import limits
from ..version import __version__

CONNECT_SECONDS, _CONNECT_TRIES = 5, 3
EMPTY_SECONDS = 30
"""How long work waits on a cluster that has lost every worker."""
_WATCH_SECONDS = 0.25
_USABLE_SHARE, _LEAST_ROOM = 0.7, 2**20
"""Dask pauses a worker whose whole process takes 80% of its limit."""
_VERSION = "stayalive_solver:__version__"


class Cluster:
    """A connection. A thread keeps `workers` and `threads` up to date, so that nothing else waits on it."""

    def __init__(self, client: Any, address: str) -> None:
        self.executor: Executor = client.get_executor(pure=False)
        self.workers = self.threads = 0
        self.closed = threading.Event()
        self._client, self._name = client, quoted(address)
        self._checked: set[str] = set()
        self._problem: str | None = None
        self._last_staffed, self._paused = time.monotonic(), 0
        try:
            version = client.run_on_scheduler(pkgutil.resolve_name, _VERSION)
        except ImportError as error:
            version = error
        self._check_version("the scheduler", version)
        self._look()
        self.check()
        threading.Thread(target=self._watch, name="stayalive-cluster", daemon=True).start()

    def _check_version(self, who: str, version: object) -> None:
        if isinstance(version, str | ImportError) and version != __version__:
            lacks = f"has version {quoted(version)} of" if isinstance(version, str) else "lacks"
            self._problem = (
                f"{who} of the cluster at {self._name} {lacks} stayalive-solver: install {__version__} there"
            )

    def _look(self) -> None:
        # Unlike running a function there, asking this leaves no line in the scheduler's log.
        workers = self._client.scheduler_info(n_workers=-1)["workers"]
        threads = {address: worker["nthreads"] for address, worker in workers.items()}
        if new := list(threads.keys() - self._checked):
            with suppress(KeyError):  # one has left already
                for version in self._client.run(
                    pkgutil.resolve_name, _VERSION, workers=new, on_error="return"
                ).values():
                    self._check_version("a worker", version)
                self._checked.update(new)
        paused = {address for address, worker in workers.items() if worker["status"] == "paused"}
        working = [count for worker, count in threads.items() if worker not in paused]
        had_workers, self._paused = self.workers > 0, len(paused)
        self.workers, self.threads = len(working), sum(working)
        if working:
            self._last_staffed = time.monotonic()
        elif had_workers and not self.closed.is_set():
            logging.getLogger("stayalive_solver").warning(
                "Waiting up to %g s: %s.", EMPTY_SECONDS, self.trouble
            )

    @property
    def trouble(self) -> str:
        """Why no worker is at work."""
        if self._paused:
            return f"Dask has paused every worker of the cluster at {self._name} for lack of memory"
        return f"the cluster at {self._name} has lost all its workers"

    def require_workers(self) -> None:
        if not self.workers:
            none = f"the cluster at {self._name} has no workers: start one with 'dask worker'"
            raise StayAliveError(self.trouble if self._paused else none)

    def _watch(self) -> None:
        while not self.closed.wait(_WATCH_SECONDS):
            try:
                self._look()
            except Exception:
                self._problem = f"the Dask scheduler at {self._name} was lost"

    def check(self) -> None:
        if self._problem:
            raise StayAliveError(self._problem)
        if not self.threads and time.monotonic() - self._last_staffed > EMPTY_SECONDS:
            raise StayAliveError(self.trouble)


@contextmanager
def _quiet() -> Iterator[None]:
    """Dask logs pages of traceback for the failures that are reported here in a line."""
    loggers = [
        logging.getLogger(name) for name in ("distributed", "distributed.client", "tornado", "asyncio")
    ]
    levels = [logger.level for logger in loggers]
    for logger in loggers:
        logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        for logger, level in zip(loggers, levels, strict=True):
            logger.setLevel(level)


@contextmanager
def connect(address: str) -> Iterator[Cluster]:
    try:
        from distributed import Client
    except ImportError:
        raise StayAliveError(missing_extra("dask", "a cluster")) from None
    if not isinstance(address, str) or not address.strip():
        raise StayAliveError(
            f"a cluster's address is text such as tcp://127.0.0.1:8786, not {quoted(address)}"
        )
    with _quiet(), ExitStack() as stack:
        yield stack.enter_context(watching(_started(Client, address, stack), address))


def _started(client_class: Any, address: str, stack: ExitStack) -> Any:
    for _ in range(_CONNECT_TRIES):
        # A client that fails to start must be closed too, or Python's exit waits for it and complains.
        client = client_class.__new__(client_class)
        stack.callback(_close, client)
        try:
            client.__init__(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
        except AssertionError:
            continue  # Dask asserts that the scheduler's greeting comes alone, but a busy one may add news.
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise _unreachable(address, error) from None
        return client
    raise StayAliveError(f"the Dask scheduler at {quoted(address)} is too busy to take a new client")


def _unreachable(address: str, error: Exception) -> StayAliveError:
    return StayAliveError(f"cannot reach a Dask scheduler at {quoted(address)}: {quoted(str(error), 160)}")


def client_of(executor: Executor) -> Any:
    """The Dask client behind an executor from `Client.get_executor`, or None for any other executor."""
    return (
        getattr(executor, "_client", None) if type(executor).__module__.startswith("distributed.") else None
    )


@contextmanager
def watching(client: Any, address: str) -> Iterator[Cluster]:
    try:
        with suppress(TimeoutError):
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        cluster = Cluster(client, address)
    except StayAliveError:
        raise
    except (OSError, ValueError, TypeError, RuntimeError, AttributeError) as error:
        raise _unreachable(address, error) from None
    try:
        cluster.require_workers()
        yield cluster
    finally:
        cluster.closed.set()


def _close(client: Any) -> None:
    with suppress(Exception):
        client.close(timeout=1)
    client.status = "closed"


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


def worker_room() -> int:
    """Inside a task: the most memory that it can take before Dask would pause the worker."""
    worker = _this_worker()
    if not (cap := worker and worker.memory_manager.memory_limit):
        return sys.maxsize
    size = worker.monitor.get_process_memory()
    room = int(_USABLE_SHARE * cap) - size
    if room < _LEAST_ROOM:
        raise StayAliveError(
            f"a worker's memory limit of {limits.format_size(cap)} leaves no room beside the "
            f"{limits.format_size(size)} that its process takes: raise --memory-limit of 'dask worker'"
        )
    return min(cap // 2, room)
