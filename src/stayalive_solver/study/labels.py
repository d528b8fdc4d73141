"""Exact values for a batch of positions and for each of their actions."""

import io
import math
import threading
import zipfile
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ..errors import LimitError, NotationError, OutOfMemory
from ..game.batch import Batch, by_set, like_of, states_of
from ..game.position import Position
from ..game.solutions import SCORES, MoveValue, Outcome, Solution, outcome_of
from ..game.verdicts import cut_short, solution_of
from ..native.jit import Array
from ..notation.files import FilePath, file_name, open_input, write_bytes
from ..notation.text import counted
from ..rules.layout import SLIDERS
from ..rules.rules import State
from ..rules.states import sides
from ..runtime import limits
from ..runtime.control import Control, Reporter
from ..runtime.memory import MemoryBudget
from ..runtime.threads import share_out
from ..solver.methods import most_for_shared_tables, verdict_for
from ..solver.request import Caches, Request
from ..tablebase.builder import Builder
from ..tablebase.probe import NO_PLIES, Columns, label_ready

NO_ACTION = -1
_BYTES_A_LABEL, _BYTES_A_ROW = 5, 64
_ROWS_A_BUILD = 2_000
"""Looking at this many rows for ready tables takes a few percent of the time to build one position's."""
_OCCUPIED, _HAND, _ALIVE = map(State._fields.index, ("occupied", "hand", "alive"))


@dataclass(frozen=True, eq=False)
class Labels:
    """Each array has a row for each position, and those named `action_…` a column for each action.

    An outcome is 1 for the mover's win, -1 for a loss, and 0 for a draw or an open game. A winner is a
    player, or 0. Plies are -1 where there are none. Only what `proved` and `action_proved` mark means
    anything.
    """

    batch: Batch
    outcome: NDArray[np.int8]
    winner: NDArray[np.int8]
    plies: NDArray[np.int16]
    proved: NDArray[np.bool_]
    action_outcome: NDArray[np.int8]
    action_winner: NDArray[np.int8]
    action_plies: NDArray[np.int16]
    action_proved: NDArray[np.bool_]
    best: NDArray[np.int16]
    """An action, or -1."""
    reason: str | None = None
    """The limit that left something unproved."""
    seconds: float = 0.0

    def __len__(self) -> int:
        return len(self.batch)

    def describe(self) -> str:
        """Such as "998 of 1,000 positions proved"."""
        return f"{int(self.proved.sum()):,} of {counted(len(self), 'position')} proved"

    def __str__(self) -> str:
        return self.describe()

    def __repr__(self) -> str:
        return f"<Labels: {self}>"

    def _arrays(self) -> dict[str, Array]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def to_dict(self) -> dict[str, list[Any]]:
        """A list for each column, with an item for each position, in the words that `solve --json` uses."""
        positions, board = list(self.batch), like_of(self.batch).board
        winners = [winner or None for winner in self.winner.tolist()]
        return {
            "position": [str(position) for position in positions],
            "turn": self.batch.turn.tolist(),
            "proved": self.proved.tolist(),
            "outcome": [
                str(outcome_of(position.turn, winner, position.alive) if is_proved else Outcome.UNKNOWN)
                for position, winner, is_proved in zip(positions, winners, self.proved, strict=True)
            ],
            "winner": winners,
            "plies": [None if plies == NO_PLIES else plies for plies in self.plies.tolist()],
            "best": [
                None if action == NO_ACTION else str(board.move(action)) for action in self.best.tolist()
            ],
        }

    def save(self, path: FilePath) -> None:
        """Write the arrays to a `.npz` file, with `legal`, and with the `positions` as text."""
        texts = {"positions": [str(position) for position in self.batch]}
        texts |= {"reason": [self.reason]} if self.reason else {}
        texts |= {} if len(self) else {"like": [str(like_of(self.batch))]}
        arrays = self._arrays() | {name: np.array(items, str) for name, items in texts.items()}
        np.savez_compressed(file := io.BytesIO(), legal=self.batch.legal, **arrays)  # type: ignore[arg-type]
        write_bytes(path, file.getvalue())

    @classmethod
    def load(cls, path: FilePath) -> "Labels":
        """Read a file that `save` wrote."""
        with open_input(path) as stream:
            try:
                return cls._from_arrays(dict(np.load(stream)))
            except (OSError, EOFError, LookupError, TypeError, ValueError, zipfile.BadZipFile, zlib.error):
                raise NotationError(
                    f"{file_name(path, NotationError)} is not a file of labels, or it is damaged"
                ) from None

    @classmethod
    def _from_arrays(cls, arrays: dict[str, Array]) -> "Labels":
        texts = arrays["positions"].tolist()
        batch = Batch.of(texts) if texts else Batch.of(arrays.get("like", [Position.new(seed=0)]))[:0]
        blank = cls(
            batch,
            *_blank(len(batch)),
            *_blank((len(batch), batch.actions)),
            np.zeros(len(batch), np.int16),
        )
        stored: dict[str, Any] = {
            name: arrays[name].astype(like.dtype).reshape(like.shape)
            for name, like in blank._arrays().items()
        }
        for array in stored.values():
            array.flags.writeable = False
        return replace(blank, **stored, reason=str(arrays["reason"][0]) if "reason" in arrays else None)


def _blank(shape: int | tuple[int, int]) -> Columns:
    plies = np.full(shape, NO_PLIES, np.int16)
    return Columns(np.zeros(shape, np.int8), np.zeros(shape, np.int8), plies, np.zeros(shape, np.bool_))


def _bit_counts(words: Array) -> Array:
    return np.unpackbits(np.ascontiguousarray(words)[:, None].view(np.uint8), axis=1).sum(
        axis=1, dtype=np.int16
    )


class _Job:
    """The labelling of one batch."""

    def __init__(
        self, batch: Batch, caches: Caches, control: Control, seconds_each: float, plies: bool
    ) -> None:
        self._batch, self._states, self._caches = batch, states_of(batch), caches
        self._control, self._seconds_each, self._plies = control, seconds_each, plies
        self.own, self.actions = _blank(len(batch)), _blank((len(batch), batch.actions))
        self.best, self.reason = np.full(len(batch), NO_ACTION, np.int16), cast(str | None, None)

    def run(self) -> None:
        states, winners = self._states, self._batch.winner
        over = winners != 0
        self.own.outcome[over] = np.where(winners == self._batch.turn, 1, -1)[over]
        self.own.winner[over], self.own.plies[over], self.own.proved[over] = winners[over], 0, True
        duels = np.flatnonzero((states[:, _HAND] == 0) & (_bit_counts(states[:, _ALIVE]) == 2))
        marbles = _bit_counts(states[duels, _OCCUPIED])
        by_tables = marbles <= most_for_shared_tables(self._plies)
        duels, marbles = duels[by_tables], marbles[by_tables]
        try:
            # The largest first, since their tables hold those of the positions that follow them.
            self._by_tables(duels[np.argsort(-marbles, kind="stable")])
            self._one_by_one()
        except LimitError as error:
            self.reason = str(error)
        if not self._plies:
            self.own.plies[~over] = self.actions.plies[:] = NO_PLIES

    def results(self) -> tuple[list[Array], str | None]:
        return [*self.own, *self.actions, self.best], self.reason

    def _count(self) -> None:
        self._control.meter.count("positions", int(np.count_nonzero(self.own.proved)), len(self._batch))

    def _by_tables(self, rows: Array) -> None:
        tablebase, control, waiting = self._caches.tablebase, self._control, iter(rows)
        flat, taking = Columns(*(column.reshape(-1) for column in self.actions)), threading.Lock()

        def work(_: int) -> None:
            builder, values, built = Builder(tablebase, control, 2**24), np.empty(2 * SLIDERS, np.uint8), 0

            def label(some: Array) -> None:
                label_ready(
                    tablebase.layout, tablebase.tables, self._states, some, self.own, flat, self.best, values
                )

            with builder.reading():
                label(rows)
            while True:
                with taking:
                    row = next((row for row in waiting if not self.own.proved[row]), None)
                if row is None:
                    return
                control.check()
                with suppress(OutOfMemory), builder.built(*sides(State._make(self._states[row].tolist()))):
                    built += 1
                    label(
                        rows if built % (1 + len(rows) // _ROWS_A_BUILD) == 0 else np.array([row], np.int64)
                    )
                self._count()

        if len(rows):
            share_out(work, tablebase.memory.threads_for(min(control.threads, len(rows))), control.stop)

    def _one_by_one(self) -> None:
        """The rest. Equal positions are solved once."""
        rows, twins = np.flatnonzero(~self.own.proved), dict[bytes, list[int]]()
        for row in rows.tolist():
            twins.setdefault(self._states[row].tobytes(), []).append(row)
        for same in twins.values():
            self._control.check()
            self._write(same, self._solve(self._batch[same[0]]))
            self._count()

    def _solve(self, position: Position) -> Solution:
        outer = self._control
        seconds = min(self._seconds_each, outer.seconds_left)
        control = Control(seconds, outer.stop.as_event(), threads=outer.threads)
        request = Request(position, self._caches, control, all_moves=True, plies=self._plies)
        try:
            return solution_of(position, verdict_for(request))
        except LimitError as error:
            self.reason = str(self._control.stop.poll() or error)
            return cut_short(position, error, control.so_far)

    def _write(self, rows: list[int], solution: Solution) -> None:
        board = self._batch.board
        if solution.outcome != Outcome.UNKNOWN and solution.best:
            _put(self.own, rows, solution)
            self.best[rows] = board.action(solution.best)
        for value in solution.moves:
            _put(self.actions, (rows, board.action(value.move)), value)


def _put(columns: Columns, where: list[int] | tuple[list[int], int], value: Solution | MoveValue) -> None:
    columns.outcome[where], columns.winner[where] = SCORES.get(value.outcome, 0), value.winner or 0
    columns.plies[where], columns.proved[where] = NO_PLIES if value.plies is None else value.plies, True


class Labeller:
    """Keeps its tables from one batch to the next, for as long as the board stays the same."""

    def __init__(self, memory: limits.Size | None, seconds_each: float | None, plies: bool = True) -> None:
        self._limit, self._plies = limits.usable_memory(memory), plies
        self._seconds_each = limits.check_seconds(seconds_each, limits.SOLVE_SECONDS)
        self._caches: Caches | None = None

    def _job(self, batch: Batch, control: Control, size: int) -> _Job:
        """`size` is that of all the labels, which count against the limit while it works."""
        if self._caches is None or not self._caches.suits(like_of(batch)):
            self._caches = Caches(like_of(batch), MemoryBudget(self._limit))
        lease = self._caches.memory.lease(size)
        job = _Job(batch, self._caches, control, self._seconds_each, self._plies)
        job.run()
        del lease
        return job

    def label(self, batch: Batch, control: Control) -> Labels:
        size = len(batch) * (_BYTES_A_ROW + _BYTES_A_LABEL * batch.actions)
        limits.check_room(size, f"the labels of {len(batch):,} positions", self._limit)
        parts = list(by_set(batch))
        jobs = control.run(lambda: [self._job(part, control, size).results() for _, part in parts])
        arrays = jobs[0][0]
        if len(parts) > 1:
            order = np.argsort(np.concatenate([rows for rows, _ in parts]))
            arrays = [np.concatenate(column)[order] for column in zip(*(job[0] for job in jobs), strict=True)]
        for array in arrays:
            array.flags.writeable = False
        reason = next((reason for _, reason in reversed(jobs) if reason), None)
        return Labels(batch, *arrays, reason, control.clock.elapsed)  # type: ignore[call-arg, arg-type]


def solve_batch(
    batch: Batch | Iterable[Position | str],
    *,
    seconds: float | None = None,
    seconds_each: float | None = None,
    plies: bool = True,
    memory: limits.Size | None = None,
    threads: int | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Labels:
    """The exact value of each position and each action, as arrays.

    At a limit or a stop, it returns what it has.

    `seconds` is for the whole batch, and by default there is no limit. `seconds_each`, 60 by default, is for
    each position that has marbles in hand or more than two players in. `plies=False` gives up the distances,
    which is faster. Positions of different sizes or rules raise StayAliveError.

    >>> solve_batch([".11/..2/2.. 132/211 1"]).plies.tolist()
    [7]
    """
    control = Control(
        limits.check_seconds(seconds, math.inf), stop, progress, threads=limits.check_threads(threads)
    )
    return Labeller(memory, seconds_each, bool(plies)).label(Batch.of(batch), control)
