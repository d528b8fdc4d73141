"""`solve`, `best_move` and the `Solver` that keeps their tables."""

import logging
import math
import random
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from ..engines.choice import BestMove, Choice
from ..errors import IllegalMoveError, LimitError, StayAliveError, quoted
from ..game.conversion import line_of, move_of, player_of, state_of
from ..game.move import Move
from ..game.position import Position, as_position
from ..game.solutions import MoveEstimate, Outcome, Solution, outcome_of
from ..game.verdicts import Verdict, solution_of, unknown
from ..hidden.blind import BlindGame, blind_game_in, seen_position
from ..hidden.looks import are_settled_at
from ..notation.files import FilePath
from ..proof.store import Store
from ..runtime import limits
from ..runtime.control import Control, Reporter
from ..runtime.limits import check_engine
from ..runtime.memory import MemoryBudget
from ..tablebase.arena import Statistics
from ..twoplayer.claims import has_claims
from .blind import choose_blind
from .engines import choose, choose_guided, choose_with_chances
from .methods import Caches, is_likely_brief, solve_exactly

if TYPE_CHECKING:
    from ..engines.tree_search import Evaluate

# The part of a solve's time that is held back to find a move, should the answer be unknown.
_CLOSING_SECONDS = 0.0007
"""An engine stops this long before its budget ends, since reading out its move takes about that."""
_FALLBACK_SHARE, _FALLBACK_SECONDS = 0.05, 0.5


class Solver:
    """Keeps its tables between calls. Threads may share one: a call that finds it busy starts afresh.

    Proofs are read from `store` and written to it. A `book` is a store that is only read.
    """

    def __init__(
        self,
        *,
        memory: limits.Size | None = None,
        threads: int | None = None,
        store: FilePath | None = None,
        book: FilePath | None = None,
    ) -> None:
        self._memory, self._threads = limits.usable_memory(memory), limits.check_threads(threads)
        if store is not None and book is not None:
            raise StayAliveError("give a store or a book, not both")
        self._path, self._writes = book if store is None else store, store is not None
        self._idle: list[Caches] = []
        self._is_checked = self._has_warned = False
        if self._path is not None:
            with suppress(LimitError), self._store(Control(0), self._writes):
                pass  # If another connection holds the file, the first call checks it, within its own limits.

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
        control = Control(
            limits.check_seconds(seconds, limits.SOLVE_SECONDS), stop, progress, threads=self._threads
        )
        if position.is_over:
            return Solution(
                position, outcome_of(position.turn, position.winner, position.alive), position.winner, 0
            )
        with self._caches(position) as caches:
            exactly = partial(solve_exactly, position, caches, control, all_moves=all_moves, plies=plies)
            is_brief = self._path is None and progress is None and is_likely_brief(position)
            if is_brief and (verdict := control.try_here(exactly)):
                return solution_of(position, verdict, control.clock.elapsed)
            solution = control.run(lambda: self._solve(position, caches, control, exactly))
        return replace(solution, seconds=control.clock.elapsed)

    def _solve(
        self, position: Position, caches: Caches, control: Control, exactly: Callable[[], Verdict]
    ) -> Solution:
        def solved() -> Solution:
            return solution_of(position, exactly())

        is_root = self._writes and (
            has_claims(position) or (len(position.alive) == 2 and not position.is_placing)
        )
        if self._writes and not is_root and not self._has_warned:
            self._has_warned = True
            logging.getLogger("stayalive_solver").warning(
                "A store holds only two-player proofs, so nothing is saved for this position."
            )
        try:
            with (
                control.share(1 - min(_FALLBACK_SHARE, _FALLBACK_SECONDS / control.clock.limit)),
                self._store(control, self._writes) as caches.store,
            ):
                return caches.store.as_root(position, solved) if caches.store and is_root else solved()
        except LimitError as error:
            solution = unknown(position, error)
        if solution.best:
            return solution
        with control.stop.scope(_FALLBACK_SECONDS):
            guess = choose("alphabeta" if len(position.alive) == 2 else "mcts", position, caches, control, 0)
        line = line_of(state_of(position), guess.line)
        return replace(solution, best=line[0], line=line)

    def best_move(
        self,
        position: Position | BlindGame | str,
        *,
        engine: str = "auto",
        seconds: float | None = None,
        nodes: int | None = None,
        seed: int | None = None,
        evaluate: "Evaluate | None" = None,
        progress: Reporter | None = None,
        stop: threading.Event | None = None,
    ) -> BestMove:
        """A legal move within the budget, which is `seconds` or `nodes`.

        `evaluate` leads `mcts`. It takes a Batch of leaves, and returns their priors and their chances.
        """
        if evaluate is not None and not callable(evaluate):
            raise StayAliveError(f"evaluate must be a function that takes a Batch, not {quoted(evaluate)}")
        if evaluate is not None and check_engine(engine) != "mcts":
            raise StayAliveError(f'evaluate goes with engine="mcts", not {quoted(engine)}')
        game = blind_game_in(position) or position if isinstance(position, str) else position
        options = engine, seconds, nodes, seed, progress, stop
        if not isinstance(game, BlindGame):
            return self._move(choose_with_chances, game, *options, evaluate)
        # Once all is placed, only the holes under the marbles matter.
        if game.looks.board or (not game.is_placing and are_settled_at(game.looks, game.marbles)):
            found = self._move(choose_with_chances, seen_position(game), *options, evaluate)
        elif evaluate is not None:
            raise StayAliveError("evaluate needs a known board, and this game's holes are not all known")
        else:
            found = self._move(partial(_choose_blind, game), seen_position(game), *options)
        return replace(found, position=game)

    def _move(
        self,
        chooser: Callable[[str, Position, Caches, Control, int], Choice],
        position: Position | str,
        engine: str,
        seconds: float | None,
        nodes: int | None,
        seed: int | None,
        progress: Reporter | None,
        stop: threading.Event | None,
        evaluate: "Evaluate | None" = None,
    ) -> BestMove:
        position, engine = as_position(position), check_engine(engine)
        seconds, nodes = limits.check_budget(seconds, nodes, limits.MOVE_SECONDS)
        seed = random.SystemRandom().getrandbits(31) if seed is None else limits.check_seed(seed)
        if position.is_over:
            raise IllegalMoveError(
                f"there is no move to make: the game is over, and player {position.winner} has won"
            )
        threads = self._threads if nodes is None else 1
        seconds = max(seconds - _CLOSING_SECONDS, seconds / 2) if seconds else math.inf
        control = Control(seconds, stop, progress, threads=threads, nodes=nodes or math.inf)

        def work(caches: Caches) -> Choice:
            with suppress(LimitError), self._store(control, writes=False) as caches.store:
                return chooser(engine, position, caches, control, seed or 0)
            caches.store = None  # another connection held the book for all of the time
            return chooser(engine, position, caches, control, seed or 0)

        with self._caches(position, fresh=nodes is not None) as caches:
            if evaluate is None:
                found = control.run(lambda: work(caches))
            else:
                found = choose_guided(evaluate, position, caches, control, seed or 0)
        return _best_move_of(position, engine, found, control)

    def __reduce__(self) -> tuple[object, ...]:
        return _rebuild, (self._memory, self._threads, self._path, self._writes)

    def _store(self, control: Control, writes: bool) -> AbstractContextManager[Store | None]:
        if self._path is None:
            return nullcontext()
        store = Store(self._path, control.stop, writable=writes, thorough=writes and not self._is_checked)
        self._is_checked |= writes
        return store

    @contextmanager
    def _caches(self, position: Position, *, fresh: bool = False) -> Iterator[Caches]:
        """After an exception they are dropped, since the working thread may not have let go of them yet."""
        caches = self._take_idle()
        if fresh or caches is None or not caches.suits(position):
            # The old ones go, or both would hold memory.
            caches = Caches(position, MemoryBudget(self._memory))
        caches.memory.subject = state_of(position)
        yield caches
        self._idle = [caches]

    def _take_idle(self) -> Caches | None:
        try:
            return self._idle.pop()  # atomic, so no lock is needed and none can be held across a fork
        except IndexError:
            return None


def _choose_blind(
    game: BlindGame, engine: str, _: Position, caches: Caches, control: Control, seed: int
) -> Choice:
    control.threads = 1  # Each board is too little work to share.
    return choose_blind(game, engine, caches.memory, control, seed)


def _best_move_of(position: Position, engine: str, found: Choice, control: Control) -> BestMove:
    state, forced = state_of(position), found.forced
    line = line_of(state, found.line)
    outcome = outcome_of(position.turn, player_of(forced.seat), position.alive) if forced else Outcome.UNKNOWN
    return BestMove(
        position,
        line[0],
        proved=forced is not None,
        outcome=outcome,
        score=found.score,
        depth=found.depth,
        nodes=control.nodes,
        line=line,
        engine=engine,
        method=found.method,
        moves=tuple(MoveEstimate(move_of(state, each.move), *each[1:]) for each in found.estimates),
        seconds=control.clock.elapsed,
        chances=found.chances,
    )


def statistics_of(solver: Solver) -> Statistics:
    """For tests and benchmarks: what the tables that a solver keeps have cost."""
    return solver._idle[0].tablebase.statistics()


def move_alone(
    solver: Solver,
    position: Position,
    engine: str,
    budget: tuple[float | None, int | None],
    seed: int,
    stop: threading.Event | None,
) -> Move:
    """For a match, in which none of the budget should go on chances."""
    return solver._move(choose, position, engine, *budget, seed, None, stop).move


def as_solver(solver: Solver | None, book: FilePath | None = None) -> Solver:
    if solver is not None and not isinstance(solver, Solver):
        raise StayAliveError(f"solver must be a Solver, not {quoted(solver)}")
    if solver is not None and book is not None:
        raise StayAliveError("give a store or a solver, not both")
    return solver or Solver(book=book)


def _rebuild(memory: int, threads: int, path: FilePath | None, writes: bool) -> Solver:
    return Solver(
        memory=memory, threads=threads, store=path if writes else None, book=None if writes else path
    )


def solve(
    position: Position | str,
    *,
    seconds: float | None = None,
    all_moves: bool = False,
    plies: bool = True,
    memory: limits.Size | None = None,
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
    position: Position | BlindGame | str,
    *,
    engine: str = "auto",
    seconds: float | None = None,
    nodes: int | None = None,
    seed: int | None = None,
    evaluate: "Evaluate | None" = None,
    store: FilePath | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> BestMove:
    """A strong move within `seconds` (1 by default) or `nodes`. `store` is read as an opening book."""
    solver = Solver(book=store)
    return solver.best_move(
        position,
        engine=engine,
        seconds=seconds,
        nodes=nodes,
        seed=seed,
        evaluate=evaluate,
        progress=progress,
        stop=stop,
    )
