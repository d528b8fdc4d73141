"""The one place where a call's work is started, and started again."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from ..errors import OutOfMemory
from .control import Control
from .memory import MemoryBudget, system_refused

_Result = TypeVar("_Result")


def attempt(work: Callable[[], _Result], control: Control, memory: MemoryBudget) -> _Result:
    """Do a call's work within its limits, or raise LimitError."""
    return control.run(partial(with_memory_retry, work, control, memory))


def with_memory_retry(work: Callable[[], _Result], control: Control, memory: MemoryBudget) -> _Result:
    """If memory runs out, try again as a fresh solver on one thread would.

    So neither threads nor earlier calls can be the cause of an unknown.
    """
    threads = control.threads
    is_last_try = threads == 1 and memory.free == memory.limit
    try:
        if not is_last_try:
            control.threads = memory.threads_for(threads)
            with suppress(OutOfMemory, MemoryError):
                return work()
            memory.clear()
        control.threads = 1
        return work()
    except MemoryError:
        raise system_refused() from None
    finally:
        control.threads = threads
