"""`solve`, `best_move` and the `Solver` that keeps their tables."""

import math
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from ..errors import IllegalMoveError, LimitError, StayAliveError
from ..game.position import Position, as_position
from ..game.results import BestMove, Outcome, Solution
from ..game.text import FilePath
from ..kernel.watch import Reporter, Watch
from ..proof.store import Root, Store
from ..runtime import limits
from . import values
from .call import Call, Knowledge
from .engines import ENGINES
from .multiplayer import solve_multiplayer
from .placing import solve_placing
from .searches import Budget
from .sliding import solve_sliding
from .vacant_seats import has_vacant_seats, solve_with_vacant_seats

# The part of a solve's time that is held back to find a move, should the answer be unknown.
_FALLBACK_SHARE, _FALLBACK_SECONDS = 0.05, 0.5


class Solver:
    """Keeps its tables between calls. Threads may share one: a call that finds it busy starts afresh.

    Proofs are read from `store` and written to it. A `book` is a store that is only read.
    """

    def __init__(
        self,
        *,
        memory: float | None = None,
        threads: int | None = None,
        store: FilePath | None = None,
        book: FilePath | None = None,
    ) -> None:
        self._memory, self._threads = limits.check_memory(memory), limits.check_threads(threads)
        if store is not None and book is not None:
            raise StayAliveError("give a store or a book, not both")
        self._path, self._writes = book if store is None else store, store is not None
        self._idle: list[Knowledge] = []
        if self._path is not None:
            Store(self._path, writable=self._writes, thorough=self._writes).close()

    def solve(
        self,
        position: Position | str,
        *,
        seconds: float | None = None,
        all_moves: bool = False,
        plies: bool = True,
        progress: Reporter | None = None,
        stop: threading.Event | None = None,
    ) -> Solution:
        """The exact value, or UNKNOWN with the reason if a limit comes first."""
        position = as_position(position)
        watch = Watch(limits.check_seconds(seconds, limits.SOLVE_SECONDS), stop, progress)
        if position.is_over:
            return values.finished(position)
        with self._call(position, watch, writes=self._writes) as call:
            is_kept = self._writes and len(position.alive) == 2 and not has_vacant_seats(position)
            store = call.store if is_kept else None
            if store and position.is_placing:
                store.add([], [Root(position, None)])
            solution = _solve(position, call, all_moves, plies)
            if store and solution.outcome != Outcome.UNKNOWN:
                store.add([], [Root(position, solution.outcome)])
        return replace(solution, seconds=watch.elapsed)

    def best_move(
        self,
        position: Position | str,
        *,
        engine: str = "auto",
        seconds: float | None = None,
        nodes: int | None = None,
        seed: int | None = None,
        progress: Reporter | None = None,
        stop: threading.Event | None = None,
    ) -> BestMove:
        """A legal move within the budget, which is `seconds` or `nodes`."""
        position, engine = as_position(position), limits.check_engine(engine)
        seconds, nodes = limits.check_budget(seconds, nodes, limits.MOVE_SECONDS)
        seed = random.SystemRandom().getrandbits(31) if seed is None else limits.check_seed(seed)
        if position.is_over:
            raise IllegalMoveError(
                f"there is no move to make: the game is over, and player {position.winner} has won"
            )
        watch = Watch(seconds or math.inf, stop, progress)
        with self._call(position, watch, writes=False, repeatable=nodes is not None) as call:
            found = ENGINES[engine](position, call, Budget(nodes or math.inf, seed or 0))
        return replace(found, engine=engine, seconds=watch.elapsed)

    def __reduce__(self) -> tuple[object, ...]:
        return _rebuild, (self._memory, self._threads, self._path, self._writes)

    @contextmanager
    def _call(
        self, position: Position, watch: Watch, *, writes: bool, repeatable: bool = False
    ) -> Iterator[Call]:
        """After an exception the knowledge is dropped, since its thread may not have let go of it yet."""
        knowledge = None if repeatable else self._take_idle()
        if knowledge is None or not knowledge.suits(position):
            knowledge = Knowledge(position)
        with (
            nullcontext()
            if self._path is None
            else Store(self._path, writable=writes, thorough=False) as store
        ):
            yield Call(watch, self._memory, 1 if repeatable else self._threads, knowledge, store)
        if not repeatable:
            self._idle = [knowledge]

    def _take_idle(self) -> Knowledge | None:
        try:
            return self._idle.pop()  # atomic, so no lock is needed and none can be held across a fork
        except IndexError:
            return None


def _rebuild(memory: int, threads: int, path: FilePath | None, writes: bool) -> Solver:
    return Solver(
        memory=memory, threads=threads, store=path if writes else None, book=None if writes else path
    )


def _solve(position: Position, call: Call, all_moves: bool, plies: bool) -> Solution:
    def work() -> Solution:
        if len(position.alive) > 2:
            return solve_multiplayer(position, call, all_moves=all_moves)
        if has_vacant_seats(position):
            return solve_with_vacant_seats(position, call, all_moves=all_moves)
        if position.is_placing:
            return solve_placing(position, call, all_moves=all_moves)
        return solve_sliding(position, call, plies=plies, all_moves=all_moves)

    watch = call.watch
    try:
        return watch.run(work, 1 - min(_FALLBACK_SHARE, _FALLBACK_SECONDS / watch.seconds))
    except LimitError as error:
        reason = str(error)
    if len(position.alive) > 2:
        reason += "; allow more, or settle for the best move of a search"
    watch.seconds = min(watch.seconds, watch.elapsed + _FALLBACK_SECONDS)
    guess = ENGINES["alphabeta" if len(position.alive) == 2 else "mcts"](position, call, Budget(math.inf, 0))
    return Solution(position, Outcome.UNKNOWN, best=guess.move, line=guess.line, reason=reason)


def solve(
    position: Position | str,
    *,
    seconds: float | None = None,
    all_moves: bool = False,
    plies: bool = True,
    memory: float | None = None,
    threads: int | None = None,
    store: FilePath | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Solution:
    """The exact value of a position, or UNKNOWN with the reason if a limit comes first.

    `seconds` is 60 by default, and `memory` is in bytes. `plies=False` gives up the distances for speed.
    """
    position, seconds = as_position(position), limits.check_seconds(seconds, limits.SOLVE_SECONDS)
    solver = Solver(memory=memory, threads=threads, store=store)
    return solver.solve(
        position, seconds=seconds, all_moves=all_moves, plies=plies, progress=progress, stop=stop
    )


def best_move(
    position: Position | str,
    *,
    engine: str = "auto",
    seconds: float | None = None,
    nodes: int | None = None,
    seed: int | None = None,
    store: FilePath | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> BestMove:
    """A strong move within `seconds` (1 by default) or `nodes`. `store` is read as an opening book."""
    solver = Solver(book=store)
    return solver.best_move(
        position, engine=engine, seconds=seconds, nodes=nodes, seed=seed, progress=progress, stop=stop
    )
