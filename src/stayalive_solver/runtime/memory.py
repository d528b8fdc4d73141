"""One budget for all the memory of a call. Every large array comes from it, and it knows every cache."""

import contextlib
import gc
import math
import mmap
import sys
import threading
import weakref
from typing import Any, Protocol

import numpy as np
from numpy.typing import DTypeLike

from ..errors import OutOfMemory
from ..native.jit import Array
from ..rules.rules import State
from .limits import format_limit

_UNCOUNTED = 32 * 2**10
"""Arrays up to this size are fixed working space, so that an engine has a move under any limit."""
_BYTES_A_THREAD = 4 * 2**20
"""A thread's stack, heap and fixed working space take a few percent of this."""


class Cache(Protocol):
    """Something that is kept only to save time."""

    @property
    def bytes(self) -> int: ...

    def covers(self, state: State) -> bool:
        """Whether it holds anything about this state."""

    def evict(self) -> None:
        """Give up the least useful part. Repeated calls bring `bytes` to 0."""


class EvictionNeeded(Exception):
    """A cache can grow only if others give way. It must let go of its lock, and call `evict_for`."""


class Lease:
    """Bytes that count against a budget for as long as this object lives."""

    def __init__(self, leased: dict[int, int], size: int) -> None:
        self.size = leased[id(self)] = size
        self._leased = leased

    def __del__(self) -> None:
        del self._leased[id(self)]


class MemoryBudget:
    """Safe to share between threads. `name` is how messages speak of the limit."""

    def __init__(self, limit: int, name: str | None = None) -> None:
        self.limit = limit
        self.subject: State | None = None
        """The state being solved. Caches that do not cover it are the first to go."""
        self.name = name
        self._leased: dict[int, int] = {}
        self._caches: weakref.WeakKeyDictionary[Cache, None] = weakref.WeakKeyDictionary()
        self._lock = threading.Lock()

    def register(self, cache: Cache) -> None:
        with self._lock:
            self._caches[cache] = None

    @property
    def free(self) -> int:
        return self.limit - sum(self._leased.copy().values())

    @property
    def spare(self) -> int:
        """What a cache may take to grow. The rest stays free, so that no cache can starve another."""
        return self.free * 3 // 4

    @property
    def workspace(self) -> int:
        """What a search may take for itself, whether or not caches must go."""
        return self.limit // 2

    def threads_for(self, wanted: int) -> int:
        return max(1, min(wanted, self.limit // _BYTES_A_THREAD))

    def exhausted(self) -> OutOfMemory:
        return OutOfMemory(f"it needs more than {self.name or format_limit(self.limit)}")

    def _in_eviction_order(self) -> list[Cache]:
        with self._lock:
            caches = list(self._caches)
        subject = self.subject
        return sorted(caches, key=lambda cache: (subject is not None and cache.covers(subject), -cache.bytes))

    def try_lease(self, size: int) -> Lease | None:
        with self._lock:
            return Lease(self._leased, size) if size <= self.free else None

    def lease(self, size: int, asker: Cache | None = None) -> Lease:
        """Take bytes, evicting from the caches if need be, or raise OutOfMemory.

        A cache that asks holds its own lock, and must not wait for another's. So it gets EvictionNeeded.
        """
        while not (lease := self.try_lease(size)):
            if size > self.limit or not self._evictable(asker):
                raise self.exhausted()
            if asker is not None:
                raise EvictionNeeded
            self.evict_for(None)
        return lease

    def _evictable(self, asker: Cache | None) -> list[Cache]:
        return [cache for cache in self._in_eviction_order() if cache is not asker and cache.bytes]

    def evict_for(self, asker: Cache | None) -> None:
        """Give up the least useful part of any other cache."""
        for cache in self._evictable(asker)[:1]:
            cache.evict()

    def resize(self, limit: int) -> None:
        """Change the limit. The caches stay, as far as they fit."""
        self.limit = limit
        while self.free < 0 and self._evictable(None):
            self.evict_for(None)

    def array(
        self,
        shape: int | tuple[int, ...],
        kind: DTypeLike,
        *,
        zeroed: bool = False,
        asker: Cache | None = None,
    ) -> Array:
        """A new array, which counts against the budget for as long as it lives."""
        size = np.dtype(kind).itemsize * (math.prod(shape) if isinstance(shape, tuple) else shape)
        make: Any = np.zeros if zeroed else np.empty
        if size <= _UNCOUNTED:
            return make(shape, kind)
        lease = self.lease(size, asker)
        try:
            # The C library keeps what is freed, which is quick, but would show beside a small limit.
            array = np.frombuffer(_pages(size), kind) if 64 * size > self.limit else make(shape, kind)
        except (MemoryError, OSError):
            raise system_refused() from None
        weakref.finalize(array, id, lease).atexit = False
        return array.reshape(shape)

    def clear(self) -> None:
        for cache in self._in_eviction_order():
            while cache.bytes:
                cache.evict()
        if self.free < self.limit:
            gc.collect()


def system_refused() -> OutOfMemory:
    return OutOfMemory("it needs more memory than the system gives this process")


def _pages(size: int) -> mmap.mmap:
    if sys.platform == "win32":
        return mmap.mmap(-1, size)
    pages = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    with contextlib.suppress(AttributeError, OSError):
        pages.madvise(mmap.MADV_HUGEPAGE)
    return pages
