"""The work that a census or a shared proof hands out. Workers touch no store: they send their claims back."""

import threading
from typing import NamedTuple

from ..errors import LimitError
from ..game.position import Position
from ..game.results import Outcome, Solution
from ..kernel.watch import Watch
from ..proof.claims import Claim
from ..solver import placing
from ..solver.call import Call, Knowledge
from . import cluster

# A worker keeps its tables from task to task: they do not depend on the start's setting.
_kept = threading.local()


class ProofTask(NamedTuple):
    position: Position
    seconds: float
    memory: int | None
    known: tuple[Claim, ...] = ()
    player: int | None = None  # ask only whether this player wins
    all_moves: bool = False
    wants_claims: bool = True


class ProofReport(NamedTuple):
    solution: Solution | None  # None where the one player's question was answered
    claims: list[Claim]  # the new ones, each after those that it rests on
    seconds: float
    timed_out: bool


def prove(task: ProofTask, stop: threading.Event | None) -> ProofReport:
    position, watch = task.position, Watch(task.seconds, stop or cluster.cancellation())
    knowledge, _kept.knowledge = getattr(_kept, "knowledge", None), None
    if knowledge is None or not knowledge.suits(position):
        knowledge = Knowledge(position)
    knowledge.placements = None
    placements = knowledge.placements_for(position)
    placements.learn(task.known)
    call = Call(watch, task.memory or cluster.memory_for_task(), 1, knowledge)

    def work() -> Solution | None:
        if task.player is None:
            return placing.solve_placing(position, call, all_moves=task.all_moves)
        placing.get_ready(position, call).ask(position, task.player, knowledge.provers)
        return None

    try:
        solution = watch.run(work)
    except LimitError as error:
        solution = Solution(position, Outcome.UNKNOWN, reason=str(error))
    _kept.knowledge = knowledge
    claims = placements.claims(skip=len(task.known)) if task.wants_claims else []
    return ProofReport(solution, claims, watch.elapsed, watch.halted)
