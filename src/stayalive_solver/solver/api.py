"""`solve`, `best_move` and the `Solver` that keeps their tables."""

import logging
import math
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

from ..engines.choice import BestMove, Choice
from ..errors import IllegalMoveError, LimitError, StayAliveError, quoted
from ..game.blind import BlindGame
from ..game.conversion import line_of, move_of, player_of, state_of
from ..game.move import Move
from ..game.position import Position, as_position, on_board
from ..game.referee import as_situation
from ..game.situation import Situation
from ..game.solutions import MoveEstimate, Outcome, Solution, outcome_of
from ..game.verdicts import cut_short, solution_of, unknown
from ..notation.files import FilePath
from ..proof.store import Store
from ..rules.rules import State
from ..rules.states import marble_count
from ..runtime import limits
from ..runtime.attempts import attempt
from ..runtime.control import Clock, Control, Reporter
from ..runtime.limits import EngineName, check_engine
from ..runtime.memory import MemoryBudget
from ..tablebase.arena import Statistics
from ..twoplayer.claims import has_claims
from ..twoplayer.placement_solver import REPLIES
from ..twoplayer.short_solver import SHORT_BYTES, SHORT_SECONDS, release_short_space
from .engines import Chooser, choose, choose_guided, choose_with_chances, guess
from .methods import solve_exactly, solve_in_one_call
from .request import Caches, Request

if TYPE_CHECKING:
    from ..engines.tree_search import Evaluate

_CLOSING_SECONDS = 0.0007
"""An engine stops this long before its budget ends, since reading out its move takes about that."""
_FALLBACK_SHARE, _FALLBACK_SECONDS = 0.05, 0.5
"""The part of a solve's time that is held back to find a move, should the answer be unknown."""
_GUESSES = 3
_FEWEST_WORTH_KEEPING = 5
"""The tables of fewer marbles are built again sooner than a thread is woken to read them."""


class _Options(NamedTuple):
    seconds: float
    all_moves: bool
    plies: bool
    shortest: bool
    progress: Reporter | None
    stop: threading.Event | None


class Solver:
    """Solves many positions, and keeps its tables from one call to the next.

    `memory` and `threads` are its limits. Proofs are read from `store` and written to it, and a `book` is a
    store that is only read. A file that is no store raises StoreError. Threads may share a solver.

    >>> solver = Solver(memory="256M")
    >>> solver.solve(".11/..2/2.. 132/211 1").plies
    7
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
        shortest: bool = False,
        progress: Reporter | None = None,
        stop: threading.Event | None = None,
    ) -> Solution:
        """The function `solve`, with this solver's tables, limits and store."""
        position = as_position(position)
        seconds = limits.check_seconds(seconds, limits.SOLVE_SECONDS)
        options = _Options(seconds, all_moves, plies, shortest, progress, stop)
        # A later call could use the tables only if both want every move's value.
        keeps_tables = (plies or all_moves) and marble_count(state_of(position)) >= _FEWEST_WORTH_KEEPING
        return self._solve(position, options, keeps_tables=keeps_tables)

    def _solve(self, position: Position, options: _Options, *, keeps_tables: bool) -> Solution:
        seconds, all_moves, plies, shortest, progress, stop = options
        if not keeps_tables and (solution := self._short_solution(position, options)):
            return solution
        control = Control(seconds, stop, progress, threads=self._threads)
        if position.is_over:
            outcome = outcome_of(position.turn, position.winner, position.alive)
            return Solution(position, outcome, position.winner, 0)
        shortest = shortest and position.is_placing and len(position.alive) == 2
        with self._caches(position) as caches:
            request = Request(position, caches, control, all_moves, plies, shortest)
            try:
                with control.share(1 - min(_FALLBACK_SHARE, _FALLBACK_SECONDS / seconds)):
                    solution = attempt(partial(self._proved, request), control, caches.memory)
            except LimitError as error:
                solution = (cut_short if shortest else unknown)(position, error, control.so_far)
            if solution.best is None:
                solution = control.run(partial(_with_guess, solution, request))
        return replace(solution, seconds=control.clock.elapsed)

    def _short_solution(self, position: Position, options: _Options) -> Solution | None:
        """A short solve watches no limit and keeps nothing, so it is tried only where neither is wanted."""
        is_watched = (
            options.progress is not None or options.stop is not None or options.seconds <= SHORT_SECONDS
        )
        if is_watched or self._path is not None or self._memory < 4 * SHORT_BYTES:
            return None
        clock = Clock()
        verdict = solve_in_one_call(position, options.all_moves, options.plies, self._threads)
        return verdict and solution_of(position, verdict, clock.elapsed)

    def _proved(self, request: Request) -> Solution:
        """With the store open, if there is one."""
        position, caches = request.position, request.caches
        is_root = has_claims(position) or (len(position.alive) == 2 and not position.is_placing)
        if self._writes and not is_root and not self._has_warned:
            self._has_warned = True
            logging.getLogger("stayalive_solver").warning(
                "A store holds only two-player proofs, so nothing is saved for this position."
            )
        with self._store(request.control, self._writes) as caches.store:
            if caches.store and self._writes and is_root:
                outcome_alone = (
                    request._replace(all_moves=False, shortest=False) if request.shortest else request
                )
                solution = caches.store.as_root(position, partial(_exact_solution, outcome_alone))
                if not request.shortest:
                    return solution
            return _exact_solution(request)

    def best_move(
        self,
        position: Situation | str,
        *,
        engine: EngineName = "auto",
        seconds: float | None = None,
        nodes: int | None = None,
        seed: int | None = None,
        evaluate: "Evaluate | None" = None,
        progress: Reporter | None = None,
        stop: threading.Event | None = None,
    ) -> BestMove:
        """The function `best_move`, with this solver's tables, limits and store.

        `evaluate` leads "mcts". It takes a Batch of leaves, and returns their priors and their chances.
        """
        if evaluate is not None and not callable(evaluate):
            raise StayAliveError(f"evaluate must be a function that takes a Batch, not {quoted(evaluate)}")
        if evaluate is not None and check_engine(engine) != "mcts":
            raise StayAliveError(f'evaluate goes with engine="mcts", not {quoted(engine)}')
        subject = as_situation(position)
        engine, seed = check_engine(engine), limits.seed_or_fresh(seed)
        control = self._control_for_move(subject, seconds, nodes, progress, stop)
        with self._request(subject, control, engine, seed, fresh=nodes is not None) as request:
            if evaluate is None:
                found = control.run(partial(self._with_book, choose_with_chances, request))
            else:
                found = choose_guided(evaluate, request)
        return _best_move_of(subject, request, found)

    @contextmanager
    def _request(
        self, subject: Situation, control: Control, engine: str, seed: int, fresh: bool
    ) -> Iterator[Request]:
        """The one choice between exact and estimated methods: with a `subject`, nothing is exact."""
        exact = subject._exact_board
        position = on_board(subject, exact or subject._likely_board or subject._board)
        with self._caches(position, fresh=fresh) as caches:
            yield Request(
                position, caches, control, engine=engine, seed=seed, subject=None if exact else subject
            )

    def _control_for_move(
        self,
        position: Situation,
        seconds: float | None,
        nodes: int | None,
        progress: Reporter | None,
        stop: threading.Event | None,
    ) -> Control:
        seconds, nodes = limits.check_budget(seconds, nodes, limits.MOVE_SECONDS)
        if position.is_over:
            raise IllegalMoveError(
                f"there is no move to make: the game is over, and player {position.winner} has won"
            )
        if seconds is None:
            return Control(math.inf, stop, progress, nodes=nodes or math.inf)
        return Control(max(seconds - _CLOSING_SECONDS, seconds / 2), stop, progress, threads=self._threads)

    def _with_book(self, chooser: Chooser, request: Request) -> Choice:
        with suppress(LimitError), self._store(request.control, writes=False) as request.caches.store:
            return chooser(request)
        request.caches.store = None  # Another connection held the book for all of the time.
        return chooser(request)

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
            release_short_space()
            caches = Caches(position, MemoryBudget(self._memory))
        caches.memory.subject = state_of(position)
        yield caches
        self._idle = [caches]

    def _take_idle(self) -> Caches | None:
        try:
            return self._idle.pop()  # atomic, so no lock is needed and none can be held across a fork
        except IndexError:
            return None


def _exact_solution(request: Request) -> Solution:
    return solution_of(request.position, solve_exactly(request))


def _with_guess(solution: Solution, request: Request) -> Solution:
    """What an unfinished proof can still tell: how far it came, and the moves that look best."""
    state, control = request.state, request.control
    refuted = control.meter.counted(REPLIES)
    with control.stop.scope(_FALLBACK_SECONDS):
        found = guess(request)
    line = line_of(state, found.line)
    estimates = _estimates_of(state, found)[:_GUESSES]
    return replace(solution, best=line[0], line=line, estimates=estimates, refuted=refuted)


def _estimates_of(state: State, found: Choice) -> tuple[MoveEstimate, ...]:
    return tuple(MoveEstimate(move_of(state, each.move), *each[1:]) for each in found.estimates)


def _best_move_of(subject: Situation, request: Request, found: Choice) -> BestMove:
    position, control = request.position, request.control
    state, forced = request.state, found.forced
    line = line_of(state, found.line)
    outcome = outcome_of(position.turn, player_of(forced.seat), position.alive) if forced else Outcome.UNKNOWN
    return BestMove(
        cast(Position | BlindGame, subject),
        line[0],
        proved=forced is not None,
        outcome=outcome,
        score=found.score,
        depth=found.depth,
        nodes=control.nodes,
        line=line,
        engine=request.engine,
        method=found.method,
        moves=_estimates_of(state, found),
        seconds=control.clock.elapsed,
        chances=found.chances,
    )


def statistics_of(solver: Solver) -> Statistics:
    """For tests and benchmarks: what the tables that a solver keeps have cost."""
    return solver._idle[0].tablebase.statistics()


def move_alone(
    solver: Solver,
    game: Situation,
    engine: str,
    budget: tuple[float | None, int | None],
    seed: int,
    stop: threading.Event | None,
) -> Move:
    """For a match, in which none of the budget should go on chances."""
    control = solver._control_for_move(game, *budget, None, stop)
    with solver._request(game, control, engine, seed, fresh=budget[1] is not None) as request:
        return move_of(request.state, control.run(partial(solver._with_book, choose, request)).line[0])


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
    shortest: bool = False,
    memory: limits.Size | None = None,
    threads: int | None = None,
    store: FilePath | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Solution:
    """The exact value of a position, with a best move and the best line.

    While two players slide, every move gets its plies, unless `plies=False` gives them up for speed. While
    they place, `shortest=True` adds the plies, and `all_moves=True` solves every placement.

    `seconds` is 60 by default. `memory` is in bytes, or text such as "2G". If a limit comes first, the
    outcome is UNKNOWN and `reason` names the limit. `threads` is one for each core by default. A `store` is a
    file that keeps a proof, so that a later call goes on from it. `progress` is called about ten times a
    second, and setting the event `stop` ends the call early.

    Bad input raises a StayAliveError, which names the cause.

    >>> solution = solve(".11/..2/2.. 132/211 1")
    >>> print(solution)
    player 1 wins in 7 plies
    >>> solution.best
    Move.parse('r2-')
    """
    # Bad input is refused before a store is made.
    position, seconds = as_position(position), limits.check_seconds(seconds, limits.SOLVE_SECONDS)
    options = _Options(seconds, all_moves, plies, shortest, progress, stop)
    return Solver(memory=memory, threads=threads, store=store)._solve(position, options, keeps_tables=False)


def best_move(
    position: Situation | str,
    *,
    engine: EngineName = "auto",
    seconds: float | None = None,
    nodes: int | None = None,
    seed: int | None = None,
    evaluate: "Evaluate | None" = None,
    store: FilePath | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> BestMove:
    """A strong move in any position or blind game, within `seconds` (1 by default) or `nodes`.

    The `engine` is "auto", "alphabeta", "mcts" or "random". "auto" is the strongest, and proves its move
    where it can. With `nodes` and a `seed`, the move is repeatable. `evaluate` leads "mcts" by your own
    function, and `store` is read as an opening book. `progress` is called about ten times a second, and
    setting the event `stop` ends the call early.

    A finished game raises IllegalMoveError.

    >>> print(best_move(".11/..2/2.. 132/211 1"))
    r2- (proved: win)
    """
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
