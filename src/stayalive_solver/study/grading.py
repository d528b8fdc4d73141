"""Measures a policy against perfect play."""

import math
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import StayAliveError, quoted
from ..game.batch import Batch, as_array, like_of, refuse_rows, seen_by_row
from ..game.move import Move
from ..game.position import Position
from ..game.result import Result
from ..game.situation import Document
from ..game.solutions import Outcome
from ..native.jit import Array
from ..notation.text import counted
from ..runtime import limits
from ..runtime.control import Control, Reporter
from .intervals import allowing_for
from .labels import Labeller, Labels
from .sittings import ask, name_of

_GROUP = 256
"""Played out together: enough to give the policy real batches, and few enough for their tables to stay."""
_CIRCLES = 3
_WORST = 10
_OUTCOMES = {1: Outcome.WIN, 0: Outcome.DRAW, -1: Outcome.LOSS}


@dataclass(frozen=True)
class Slip(Result):
    """A move that threw value away.

    `before` and `after` are the mover's outcomes, and `plies` is that of `best`.
    """

    position: Position
    move: Move
    best: Move
    before: Outcome
    after: Outcome
    plies: int | None = None

    def describe(self) -> str:
        """Such as "r1+ turns a win into a loss, and r2- keeps it"."""
        return f"{self.move} turns a {self.before} into a {self.after}, and {self.best} keeps it"


@dataclass(frozen=True)
class Grade(Result):
    """A position is `critical` if one move keeps its value and another does not.

    Of the `won` positions, those that were not `converted` were thrown away, or else `circled`.
    """

    positions: int
    critical: int
    errors: int
    won: int
    converted: int
    circled: int
    worst: tuple[Slip, ...]
    reason: str | None = None
    """The limit that left some positions out of these counts."""
    seconds: float = field(default=0.0, compare=False)
    unjudged: int = 0
    """How many positions a limit left out. The intervals allow for them, and for the next too."""
    unfinished: int = 0
    """How many won positions were not played out to a verdict."""

    @property
    def error_rate(self) -> float:
        """The share of the critical positions in which it threw value away, or NaN if there were none."""
        return self.errors / self.critical if self.critical else math.nan

    @property
    def error_interval(self) -> tuple[float, float]:
        """The error rate's 95% interval."""
        return allowing_for(self.unjudged, self.errors, self.critical)

    @property
    def conversion_rate(self) -> float:
        """The share of the won positions that it really won, or NaN if there were none."""
        return self.converted / self.won if self.won else math.nan

    @property
    def conversion_interval(self) -> tuple[float, float]:
        """The conversion rate's 95% interval."""
        return allowing_for(self.unjudged + self.unfinished, self.converted, self.won)

    def _document(self) -> Document:
        rates = ("error_rate", "error_interval", "conversion_rate", "conversion_interval")
        return super()._document() | {name: getattr(self, name) for name in rates}

    def describe(self) -> str:
        """Both rates, in words."""
        errors = f"errs in {self.errors:,} of {counted(self.critical, 'critical position')}"
        errors += _share(self.error_rate, self.error_interval)
        wins = f"converts {self.converted:,} of {counted(self.won, 'win')}"
        wins += _share(self.conversion_rate, self.conversion_interval)
        return f"{errors}; {wins}" + (f"; partial, since {self.reason}" if self.reason else "")


def _share(rate: float, interval: tuple[float, float]) -> str:
    return "" if math.isnan(rate) else " ({:.1%}; {:.1%} to {:.1%})".format(rate, *interval)


def _severity(slip: Slip) -> tuple[bool, float]:
    """Wins that became losses come first, and the shortest of them."""
    return (slip.before, slip.after) != (Outcome.WIN, Outcome.LOSS), slip.plies or math.inf


def _is_matrix(answer: Any) -> bool:
    if isinstance(answer, list | tuple):
        return any(np.ndim(row) for row in answer[:1])
    return getattr(answer, "ndim", 1) == 2


def _is_known(labels: Labels) -> Array:
    return labels.proved & (labels.action_proved == labels.batch.legal).all(axis=1)


class _Examiner:
    def __init__(
        self, policy: Callable[[Any], Any], batched: bool, labeller: Labeller, control: Control, ply_cap: int
    ) -> None:
        self._policy, self._batched, self._labeller, self._ply_cap = policy, batched, labeller, ply_cap
        self._control = control
        self.counts = Counter(positions=0, critical=0, errors=0, won=0, converted=0, circled=0, unfinished=0)
        self.slips: list[Slip] = []
        self.reason: str | None = None

    def _label(self, batch: Batch) -> Labels:
        """Under a control of its own, so that progress counts whole positions."""
        control = Control(
            self._control.seconds_left,
            self._control.stop.as_event(),
            lambda _: self._control.meter.report(),
            threads=self._control.threads,
        )
        labels = self._labeller.label(batch, control)
        if labels.reason:
            self.reason = str(self._control.stop.poll() or labels.reason)
        self._control.meter.report()
        return labels

    def _actions(self, batch: Batch) -> Array:
        name = name_of(self._policy)
        if not self._batched:
            return np.array(
                [like_of(batch).board.action(ask(self._policy, name, position)) for position in batch],
                np.int64,
            )
        answer = self._policy(batch)
        if _is_matrix(answer):
            scores = as_array("the policy's scores", answer, batch.legal.shape)
            refuse_rows(np.isnan(scores) & batch.legal, "the policy's scores hold a NaN in row {}")
            return np.where(batch.legal, np.maximum(scores, np.finfo(float).min), -np.inf).argmax(axis=1)
        actions = as_array("the policy's actions", answer, (len(batch),), whole=True)
        batch.play(actions)
        return actions

    def examine(self, batch: Batch) -> None:
        labels = self._label(batch)
        rows = np.flatnonzero(_is_known(labels) & (batch.winner == 0))
        if not len(rows):
            return
        batch, before, outcomes = batch[rows], labels.outcome[rows], labels.action_outcome[rows]
        actions = self._actions(batch)
        after = outcomes[np.arange(len(rows)), actions]
        is_critical = (batch.legal & (outcomes < before[:, None])).any(axis=1)
        self.counts.update(
            positions=len(rows), critical=int(is_critical.sum()), errors=int((after < before).sum())
        )
        for row in np.flatnonzero(after < before).tolist():
            move, best = (
                like_of(batch).board.move(actions[row]),
                like_of(batch).board.move(labels.best[rows[row]]),
            )
            plies = int(labels.plies[rows[row]])
            self.slips.append(
                Slip(
                    batch[row],
                    move,
                    best,
                    _OUTCOMES[before[row]],
                    _OUTCOMES[after[row]],
                    plies if plies > 0 else None,
                )
            )
        self.slips = sorted(self.slips, key=_severity)[:_WORST]
        self._convert(batch[before == 1].play(actions[before == 1]), batch.turn[before == 1])

    def _convert(self, games: Batch, heroes: Array) -> None:
        """Play on against the longest defence.

        A game counts once it is won, thrown away, or going round in circles.
        """
        numbers, met = np.arange(len(games)), Counter[tuple[int, bytes]]()
        for ply in range(1, self._ply_cap + 1):
            if not len(games):
                return
            labels, places = (
                self._label(games),
                list(zip(numbers.tolist(), seen_by_row(games), strict=True)),
            )
            met.update(places)
            is_known, is_won = _is_known(labels), labels.winner == heroes
            is_converted = games.winner == heroes
            is_circling = is_known & is_won & ~is_converted
            is_circling &= np.array([met[place] >= _CIRCLES or ply == self._ply_cap for place in places])
            going = is_known & is_won & ~is_converted & ~is_circling
            self.counts.update(
                won=int((is_known & ~going).sum()),
                converted=int(is_converted.sum()),
                circled=int(is_circling.sum()),
                unfinished=int((~is_known).sum()),
            )
            games, heroes, numbers, actions = (
                games[going],
                heroes[going],
                numbers[going],
                labels.best[going].astype(np.int64),
            )
            if (own := games.turn == heroes).any():
                actions[own] = self._actions(games[own])
            games = games.play(actions)


def grade(
    policy: Callable[[Any], Any],
    positions: Batch | Iterable[Position | str],
    *,
    batched: bool = False,
    ply_cap: int = limits.PLY_CAP,
    seconds: float | None = None,
    memory: limits.Size | None = None,
    threads: int | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Grade:
    """How often a policy throws value away, and how often it really wins a won position.

    It is for two players.

    `policy` takes a Position and gives a move. If `batched`, it takes a Batch, and gives an action for each
    row, or a score for each row and action. An illegal move raises IllegalMoveError. At a limit or a stop,
    the grade is of the positions that were finished.

    >>> grade(lambda position: solve(position).best, [".11/..2/2.. 132/211 1"]).errors
    0
    """
    if not callable(policy):
        raise StayAliveError(f"the policy must be a function, not {quoted(policy)}")
    batch = Batch.of(positions)
    if batch.players != 2:
        raise StayAliveError(f"grade is for two players, and these positions have {batch.players}")
    control = Control(
        limits.check_seconds(seconds, math.inf), stop, progress, threads=limits.check_threads(threads)
    )
    labeller = Labeller(memory, None)
    examiner = _Examiner(policy, batched, labeller, control, limits.whole_number("the ply cap", ply_cap))
    for first in range(0, len(batch), _GROUP):
        control.meter.count("positions", first, len(batch))
        if cause := control.stop.poll():
            examiner.reason = str(cause)
            break
        examiner.examine(batch[first : first + _GROUP])
    return Grade(
        **examiner.counts,
        worst=tuple(examiner.slips),
        reason=examiner.reason,
        seconds=control.clock.elapsed,
        unjudged=int((batch.winner == 0).sum()) - examiner.counts["positions"],
    )
