"""The one place where a call's work is started, and started again."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from ..errors import LimitError, OutOfMemory
from .control import Control
from .memory import MemoryBudget, system_refused

_Result = TypeVar("_Result")
BRIEF_NODES, BRIEF_SECONDS = 2**16, 0.25
"""So many nodes end well within this time, so that nobody need watch the clock or Ctrl-C meanwhile."""


def attempt(
    work: Callable[[], _Result], control: Control, memory: MemoryBudget, *, may_be_brief: bool = False
) -> _Result:
    """Do a call's work within its limits, or raise LimitError.

    Work that may be brief first gets a few nodes on the caller's thread, which saves waking another.
    """
    if may_be_brief and control.seconds_left > BRIEF_SECONDS and not control.stop.poll():
        with suppress(LimitError, MemoryError), control.on_this_thread(), control.at_most(BRIEF_NODES):
            return work()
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
