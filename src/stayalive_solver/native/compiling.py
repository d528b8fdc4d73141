"""Compiles in another process, so that this one never imports Numba, and can stop waiting at any moment."""

import atexit
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import StayAliveError
from . import cache
from .targets import Target

if TYPE_CHECKING:
    from subprocess import Popen

while_waiting: ContextVar[Callable[[], None]] = ContextVar("while_waiting", default=lambda: None)
"""It is called many times a second during a wait for the compiler, and ends the wait if it raises."""

_POLL_SECONDS = 0.02
_NO_CACHE = "Compiling will be needed again: set NUMBA_CACHE_DIR to a folder that can be written."
_SERVE = f"import sys; sys.path[:] = sys.argv[1:]; from {__package__}.build import serve; serve()"


class CompilerProcess:
    """It starts at the first request, and keeps the helpers that it has compiled for the next."""

    def __init__(self) -> None:
        self._process: Popen[str] | None = None

    def _start(self, target: Target) -> "Popen[str]":
        import subprocess  # Most runs compile nothing.
        import sysconfig

        # The user's settings for Numba must not change code that is stored under a name that ignores them.
        variables = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
        return subprocess.Popen(
            [sys.executable, "-c", _SERVE, *(str(Path(entry).absolute()) for entry in sys.path)],
            cwd=sysconfig.get_path("stdlib"),  # Numba would read a .numba_config.yaml in the user's folder.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="ascii",
            env=variables | {"NUMBA_BOUNDSCHECK": str(int(target.checks_bounds))},
        )

    def _ask(self, module: str, target: Target) -> str:
        while_waiting.get()()
        process = self._process = self._process or self._start(target)
        assert process.stdin and process.stdout
        print(module, target.instructions, file=process.stdin, flush=True)
        answers, read = list[str](), process.stdout.readline
        reader = threading.Thread(target=lambda: answers.append(read()), daemon=True)
        reader.start()
        while reader.is_alive():
            reader.join(_POLL_SECONDS)
            while_waiting.get()()
        return answers[0]

    def compile(self, module: str, target: Target) -> bytes:
        """A module's object code. `build.serve` describes the exchange."""
        try:
            digest, _, answer = self._ask(module, target).strip().partition(" ")
            if digest == cache.digest_of(module):
                return bytes.fromhex(answer)
            cause = {"failed": answer, "": "the compiler's process ended without an answer"}.get(
                digest, "the package's files have changed since this program started, so start it again"
            )
        except (OSError, RuntimeError) as error:
            cause = f"the compiler's process could not be run: {error}"
        except BaseException:
            self.close()
            raise
        self.close()
        raise StayAliveError(f"cannot compile {module}: {cause}")

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError), process:  # Leaving the block closes the pipes, and waits for the end.
                pass


class _OnDemand:
    """This process's compiler, which serves one thread at a time."""

    def __init__(self) -> None:
        self.process, self.lock, self.has_announced = CompilerProcess(), threading.Lock(), False
        self.timing: tuple[float, float | None] = (0.0, None)
        """The seconds of the finished waits, and when the present one began."""

    @contextmanager
    def turn(self) -> Iterator[None]:
        while not self.lock.acquire(timeout=_POLL_SECONDS):
            while_waiting.get()()
        self.timing = (self.timing[0], time.perf_counter())
        try:
            yield
        finally:
            self.timing = (seconds_compiling(), None)
            self.lock.release()


_on_demand = _OnDemand()
atexit.register(lambda: _on_demand.process.close())
if hasattr(os, "register_at_fork"):  # A child must not share its parent's pipes or lock.
    os.register_at_fork(after_in_child=_on_demand.__init__)  # type: ignore[misc]


def is_compiling() -> bool:
    return _on_demand.timing[1] is not None


def seconds_compiling() -> float:
    """How long this process has waited for its compiler so far."""
    total, since = _on_demand.timing
    return total if since is None else total + time.perf_counter() - since


def _say(message: str) -> None:
    import logging

    logging.getLogger(cache.PACKAGE).info(message)


def compile_now(module: str, target: Target) -> bytes:
    """Compile a module that a call is waiting for, and keep it in the user's cache."""
    name = cache.file_name(module, str(target))
    with _on_demand.turn():
        if code := cache.read(name):  # Another thread has just compiled it.
            return code
        is_first, _on_demand.has_announced = not _on_demand.has_announced, True
        folder = cache.writable_folder()
        if is_first:
            _say(f"Compiling for this machine. {'Later runs start at once.' if folder else _NO_CACHE}")
        code = _on_demand.process.compile(module, target)
        try:
            if folder:
                cache.write(name, code, folder)
        except OSError:
            if is_first:
                _say(_NO_CACHE)
        return code
