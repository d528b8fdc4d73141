"""The work that a census or a shared proof hands out. Workers touch no store: they send their claims back."""

from typing import NamedTuple

from ..errors import LimitError, OutOfMemory
from ..game.crossing import solution_of, state_of, unknown
from ..game.position import Position
from ..game.results import Solution
from ..runtime.control import Control
from ..runtime.workers import Grant
from ..tables.tablebase import Tablebase
from .claim_cache import ClaimCache
from .claims import Claims, Start
from .placement_search import LocalSearch
from .verdicts import solve_placing


class ProofTask(NamedTuple):
    position: Position
    seconds: float
    known: Claims
    seat: int | None = None  # ask only whether this seat wins
    all_moves: bool = False
    wants_claims: bool = True


class ProofReport(NamedTuple):
    solution: Solution | None  # None where the one seat's question was answered
    answer: int | None
    claims: Claims  # the new ones
    seconds: float
    limit: type[LimitError] | None  # the kind of limit that came first


def ran_short(report: ProofReport) -> bool:
    return report.limit is OutOfMemory


def prove(task: ProofTask, grant: Grant) -> ProofReport:
    position, start, control = task.position, Start(task.position), Control(task.seconds, grant.stop)
    # Tables do not depend on the start's setting, so all the tasks of one process share them.
    tablebase = grant.kept((position.board, position.rules), lambda memory: Tablebase(start.layout, memory))
    claims = ClaimCache(start, tablebase.memory, keeps_journal=task.wants_claims)
    claims.learn(task.known)

    def work() -> tuple[Solution | None, int | None]:
        search = LocalSearch(claims, control, tablebase, keeps_all=task.wants_claims)
        if task.seat is None:
            return solution_of(
                position, solve_placing(state_of(position), search, all_moves=task.all_moves)
            ), None
        return None, search.ask(state_of(position), task.seat)

    try:
        (solution, answer), limit = control.run(lambda: tablebase.memory.alone_if_short(work, control)), None
    except LimitError as error:
        solution, answer, limit = unknown(position, error), None, type(error)
    return ProofReport(solution, answer, claims.journal, control.clock.elapsed, limit)
