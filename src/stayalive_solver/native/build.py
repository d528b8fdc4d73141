"""Compiles every kernel ahead of its use: python -m stayalive_solver.native.build [FOLDER]

With a folder, it writes the object files of a wheel there. Without, it fills the user's cache.
"""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from ..errors import StayAliveError
from ..machine import cores
from . import cache, targets
from .compiling import CompilerProcess

TESTED_NUMBA = "0.68.1"
_MOST_PROCESSES = 4
"""Each takes about 400 MiB, and compiles the common helpers again. More would wait for the largest module."""


def kernel_modules() -> list[str]:
    """Those that import the most come first, since they take the longest."""
    root = Path(__file__).parents[1]
    files = (file for file in root.rglob("*.py") if re.search(rb"(?m)^@compiled", file.read_bytes()))
    modules = sorted(".".join(file.relative_to(root.parent).with_suffix("").parts) for file in files)
    return sorted(modules, key=lambda module: -len(cache.sources_of(module)))


def compile_all(into: Path | None = None) -> None:
    if (folder := into or cache.folder()) is None:
        raise StayAliveError("there is no home folder to keep compiled code in: set NUMBA_CACHE_DIR")
    jobs = [
        (module, target, name)
        for target in (targets.to_ship() if into else targets.runnable()[:1])
        for module in kernel_modules()
        if (name := cache.file_name(module, str(target))) and (into or not cache.read(name))
    ]
    waiting = iter(jobs)

    def work(_: int) -> None:
        with closing(CompilerProcess()) as process:
            for module, target, name in waiting:
                cache.write(name, process.compile(module, target), folder)

    processes = min(_MOST_PROCESSES, cores())
    with ThreadPoolExecutor(processes) as pool:
        list(pool.map(work, range(processes)))


def serve() -> None:
    """The compiler's process. A request is a line with a module's name and an instruction set.

    The answer is a line with the digest of the source and the object code in hexadecimal, or with the word
    "failed" and the cause.
    """
    answers, sys.stdout = sys.stdout, sys.stderr
    for request in sys.stdin:
        module, instructions = request.split()
        try:
            from .compiler import compile_module

            code = compile_module(module, instructions)
            answer = f"{cache.digest_of(module)} {code.hex()}"
        except Exception as error:
            answer = f"failed {_cause(error)}"
        print(answer.encode("ascii", "replace").decode(), file=answers, flush=True)


def _cause(error: Exception) -> str:
    version = getattr(sys.modules.get("numba"), "__version__", None)
    details = " ".join(f"{type(error).__name__}: {error}".split())[:1500]
    if version is None:
        return f"Numba could not be imported ({details})"
    return f"Numba {version} failed ({details}). Unless the source was edited, install numba=={TESTED_NUMBA}"


def main() -> None:
    try:
        compile_all(*map(Path, sys.argv[1:2]))
    except (StayAliveError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
