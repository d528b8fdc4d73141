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
from ..version import __version__
from . import limits

CONNECT_SECONDS = 5
EMPTY_SECONDS = 30
"""How long work waits on a cluster that has lost every worker."""
_WATCH_SECONDS = 0.25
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
        self._last_staffed = time.monotonic()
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
        threads = self._client.nthreads()
        if new := list(threads.keys() - self._checked):
            with suppress(KeyError):  # one has left already
                for version in self._client.run(
                    pkgutil.resolve_name, _VERSION, workers=new, on_error="return"
                ).values():
                    self._check_version("a worker", version)
                self._checked.update(new)
        self.workers, self.threads = len(threads), sum(threads.values())
        if threads:
            self._last_staffed = time.monotonic()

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
            raise StayAliveError(f"the cluster at {self._name} has lost all its workers")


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
        try:
            client = Client(address.strip(), timeout=CONNECT_SECONDS, set_as_default=False)
            stack.callback(_close, client)
            with suppress(TimeoutError):
                client.wait_for_workers(1, timeout=CONNECT_SECONDS)
            cluster = Cluster(client, address)
        except StayAliveError:
            raise
        except (OSError, ValueError, TypeError) as error:
            cause = quoted(str(error), 120)
            raise StayAliveError(f"cannot reach a Dask scheduler at {quoted(address)}: {cause}") from None
        stack.callback(cluster.closed.set)
        if not cluster.workers:
            raise StayAliveError(
                f"the cluster at {quoted(address)} has no workers: start one with 'dask worker'"
            )
        yield cluster


def _close(client: Any) -> None:
    with suppress(Exception):
        client.close(timeout=1)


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


def worker_memory(share: int | None) -> int:
    """Inside a task: the share or the default, but well under the level at which Dask restarts a worker."""
    worker, memory = _this_worker(), limits.usable_memory(share)
    cap = worker and worker.memory_manager.memory_limit
    return min(memory, cap // 2) if cap else memory
