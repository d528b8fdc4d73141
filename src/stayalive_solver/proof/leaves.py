"""Checks the leaves of a proof: sliding positions in which a player must win, or must not.

The prover is asked for lemmas, and nothing that it says counts until `check_lemmas` has accepted it.
The exact tables decide every leaf that is left.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..errors import LimitError, OutOfMemory
from ..game.conversion import layout_of
from ..game.position import Position
from ..native.jit import Array
from ..parallel.workers import WorkerContext
from ..rules.layout import SLIDERS
from ..rules.rules import NOBODY, State
from ..rules.state_set import BYTES_A_STATE
from ..rules.states import facts_of, has_lingering_lock, make_state_set, marble_count
from ..runtime.attempts import attempt
from ..runtime.control import Control
from ..tablebase.arena import Tablebase
from ..tablebase.builder import Builder
from ..tablebase.lookup import tables_of
from ..tablebase.outcomes import MOST_PLANES
from ..twoplayer.duel import LEMMA
from ..twoplayer.outcome_prover import CHECKING, Effort, OutcomeProver
from . import audit
from .audit import Audit
from .checker import CHECK_INFO, Checker, check_lemmas
from .survival import survivals_on

_MOST_LEMMAS, _MOST_SETTINGS, _LOG_ROWS = 2**18, 2**16, 2**11


class LeavesTask(NamedTuple):
    like: Position
    states: Array  # with the same two seats in, or finished
    seat: int
    wins: bool
    seconds: float


class LeavesReport(NamedTuple):
    wrong: State | None  # the first leaf for which it is not true
    limit: LimitError | None = None


def ran_short(report: LeavesReport) -> bool:
    return isinstance(report.limit, OutOfMemory)


def _shown_by_lemmas(
    tablebase: Tablebase, control: Control, task: LeavesTask, states: Array, effort: Effort
) -> tuple[Array, bool]:
    """Which states are shown to be as claimed, and whether there was no room for some lemmas.

    A seat does not win where the other one does, or else where the other one does not lose.
    """
    memory, first, is_won = tablebase.memory, State(*states[0].tolist()), np.zeros(len(states), np.bool_)
    room, info = memory.spare // 32, np.zeros(1, CHECK_INFO)[0]
    other = (first.alive ^ 1 << task.seat).bit_length() - 1
    attacker, defender = (task.seat, other) if task.wins else (other, task.seat)
    info["attacker"], info["defender"], info["is_holding"] = attacker, defender, not task.wins
    survivals = survivals_on(task.like.board).ravel()
    won = make_state_set(
        max(2, min(_MOST_LEMMAS, room // BYTES_A_STATE, 2 ** marble_count(first) * len(states) * 8)),
        memory.array,
    )
    scratch = make_audit(min(_MOST_SETTINGS, room // audit.BYTES_A_SETTING), memory.array)

    def on_return(lemmas: Array) -> None:
        # If another thread has evicted a lemma's tables meanwhile, the lemma is rejected.
        with tablebase.lock.shared(control.stop):
            checker = Checker(tablebase.tables, scratch, info, won, survivals)
            check_lemmas(tablebase.layout, checker, lemmas, states, is_won)

    prover = OutcomeProver(tablebase, control, marble_count(first), len(states))
    prover.log = memory.array(max(1, min(_LOG_ROWS, room // LEMMA.itemsize)), LEMMA)
    prover.on_return = on_return
    # Whatever is won is held too, so one kind of search serves for all of a claim's leaves.
    prover.prove(states, attacker, effort, is_holding=not task.wins)
    return is_won, info["accepted"] + 1 == len(won.states)


def _left_by_lemmas(tablebase: Tablebase, control: Control, task: LeavesTask) -> Array:
    states = task.states
    for effort in CHECKING:
        is_worth_trying = True
        while is_worth_trying and len(states):
            is_shown, was_full = _shown_by_lemmas(tablebase, control, task, states, effort)
            states = states[~is_shown]
            is_worth_trying = was_full and bool(is_shown.any())
    return states


def _first_wrong(task: LeavesTask, tablebase: Tablebase, control: Control) -> State | None:
    layout, states, first = tablebase.layout, task.states, State(*task.states[0].tolist())
    is_duel = first.alive.bit_count() == 2 and first.alive >> task.seat & 1
    if is_duel and not has_lingering_lock(layout, first):
        states = _left_by_lemmas(tablebase, control, task)
    builder = Builder(tablebase, control, expected_words=1)
    for state in map(State._make, states.tolist()):
        if (winner := facts_of(layout, state).winner) == NOBODY:
            with tables_of(state, builder) as tables:
                winner = tables.forced(state).seat
        if (winner == task.seat) != task.wins:
            return state
    return None


def check_leaves(task: LeavesTask, worker: WorkerContext) -> LeavesReport:
    like, control = task.like, Control(task.seconds, worker.stop)
    tablebase = worker.kept(
        ("verify", like.board, like.rules, like.players), partial(Tablebase, layout_of(like))
    )
    work = partial(_first_wrong, task, tablebase, control)
    try:
        return LeavesReport(attempt(work, control, tablebase.memory))
    except LimitError as error:
        return LeavesReport(None, type(error)(*error.args))


def make_audit(settings: int, allocate: Callable[..., Array]) -> Audit:
    return Audit(
        allocate(settings, np.int64),
        allocate(MOST_PLANES * settings, np.int64),
        allocate(MOST_PLANES * settings, np.int64),
        allocate(2 * SLIDERS * settings, np.uint32),
        allocate(settings, np.uint32),
        np.empty(MOST_PLANES, np.int64),
        np.empty(2 * SLIDERS, np.int64),
        np.empty(2 * SLIDERS, np.int64),
    )
