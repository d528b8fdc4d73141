"""What every benchmark uses: a row of results, a stopwatch, kept parts, seeded starts and a fresh process."""

import json
import os
import platform
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from stayalive_solver import Board, Position
from stayalive_solver.notation.files import write_text
from stayalive_solver.study.intervals import wilson

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "docs" / "results.json"
MIB = 2**20
FRESH_SEED = 10_001
TUNING_SEED = 1_000_000
"""Tuning and warming up use seeds from here on."""

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Row:
    measure: str
    value: str
    target: str = ""
    met: bool | None = None


class DisagreementError(Exception):
    """A baseline gave another answer, so no timing counts."""


def agree(ours: object, theirs: object, position: Position) -> None:
    if ours != theirs:
        raise DisagreementError(f"at '{position}' we say {ours}, and the baseline {theirs}")


def speed_up(measure: str, ours: float, theirs: float, wanted: float) -> Row:
    value = f"{theirs / ours:.1f}× ({ours:.3g} s against {theirs:.3g} s)"
    return Row(measure, value, f"{wanted:g}×", theirs / ours >= wanted)


def timed(work: Callable[..., _Result], *arguments: Any, **options: Any) -> tuple[_Result, float]:
    started = time.perf_counter()
    return work(*arguments, **options), time.perf_counter() - started


def kept_parts() -> dict[str, Any]:
    return json.loads(RESULTS.read_text()) if RESULTS.exists() else {}


_read_back: dict[str, Callable[[], Any]] = {}
"""The parts that this run has taken from the file, each with the work that would make it again."""


def part(name: str, work: Callable[[], Any]) -> Any:
    """The kept result of this name, or else the new one, which is then kept."""
    if name in kept_parts():
        _read_back[name] = work
        return kept_parts()[name]
    result = work()
    parts = kept_parts() | {name: result}  # Another run may have added some meanwhile.
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(parts[key])}" for key in sorted(parts))
    write_text(RESULTS, f"{{\n{lines}\n}}\n")
    return kept_parts()[name]


def _are_alike(kept: Any, fresh: Any) -> bool:
    """Shares of the points are the only floats. They may differ a little, as processors round differently."""
    if isinstance(kept, list) and kept and all(isinstance(each, float) for each in kept):
        return all(abs(old - new) <= 0.05 for old, new in zip(kept, fresh, strict=True))
    return kept == json.loads(json.dumps(fresh))


def check_of_kept_parts() -> Iterator[Row]:
    """Says that a benchmark has shown kept results, and works one of them out again."""
    if _read_back:
        name = random.choice(sorted(_read_back))
        is_alike = _are_alike(kept_parts()[name], _read_back[name]())
        yield Row(
            f"{len(_read_back)} parts above are from docs/results.json",
            f"'{name}' was run again",
            "the same",
            is_alike,
        )
        _read_back.clear()


def fresh_seeds(count: int) -> range:
    """Nothing is tuned on these."""
    return range(FRESH_SEED, FRESH_SEED + count)


def placements(board: Board | str, count: int, marbles: int | None = None) -> list[Position]:
    return [Position.new(board, marbles=marbles, seed=seed, placed=True) for seed in fresh_seeds(count)]


def cap_memory(limit: int = 12 * 2**30) -> None:
    """For a child process, so that one whose memory runs away cannot take the machine with it."""
    resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


def in_fresh_process(
    function: Callable[..., Any], *arguments: Any, env: Mapping[str, str] | None = None
) -> Any:
    """Call one of the benchmarks' functions, whose arguments and result are JSON, in a new interpreter."""
    call = f"{function.__name__}(*json.loads(sys.argv[1]))"
    module = sys.modules[function.__module__].__spec__.name  # Its own name may be __main__.
    code = f"import json, sys; from {module} import {function.__name__}; print(json.dumps({call}))"
    command = [sys.executable, "-c", code, json.dumps(arguments)]
    variables = os.environ | dict(env or {})
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=variables, preexec_fn=cap_memory))


def resident(field: str = "VmHWM", process: int | str = "self") -> int:
    """A process's peak (VmHWM) or present (VmRSS) resident bytes. It needs Linux."""
    return int(Path(f"/proc/{process}/status").read_text().partition(f"{field}:")[2].split()[0]) * 1024


def growth(work: Callable[[], object]) -> int:
    """How far this process's peak rises above its present size."""
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = resident("VmRSS")
    work()
    return resident() - before


def machine() -> dict[str, Any]:
    import llvmlite.binding
    import numba

    from stayalive_solver.machine import cores, machine_memory

    return {
        "processor": f"{platform.machine()} {llvmlite.binding.get_host_cpu_name()}",
        "cores": cores(),
        "memory": f"{machine_memory() / 2**30:.0f} GiB",
        "system": platform.system(),
        "python": platform.python_version(),
        "numba": numba.__version__,
    }


def mid_game(board: str, players: int, seed: int, rules: str = "standard") -> Position:
    """A position with three or four in, from a random ply of a random game."""
    generator = random.Random(seed)
    while True:
        seen = [
            Position.new(board, players=players, rules=rules, seed=generator.getrandbits(30), placed=True)
        ]
        while len(seen[-1].alive) > 2:
            seen.append(seen[-1].play(generator.choice(seen[-1].legal_moves())))
        if len(seen) > 2:
            return generator.choice(seen[1:-1])


def share_of(part: float, whole: int) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(part / whole, *wilson(part, whole))
