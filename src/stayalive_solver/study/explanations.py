"""Says what a move does. Every fact comes from the rules, or from a proved value."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from ..game.board import move_on
from ..game.crossing import position_of, seat_of, state_of
from ..game.move import Move, slider_in_words
from ..game.notation import Cell
from ..game.position import Position, as_position
from ..game.results import WORTH, MoveValue, Outcome, Solution, outcome_of
from ..game.text import counted
from ..kernel.rules import forgetting
from ..runtime import limits
from ..runtime.clock import Clock
from ..solver.api import Solver, as_solver

_MOST_NAMED = 3
_LEAST_SECONDS = 1e-3


@dataclass(frozen=True)
class Threat:
    """A slide, and the marbles that it would drop."""

    move: Move
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Explanation:
    """What `move` does in `position`. Cells are (row, column)."""

    position: Position
    move: Move
    drops: tuple[Cell, ...]
    threatens: tuple[Threat, ...]
    """The new ways in which its maker could drop others' marbles next turn, if nothing else moved."""
    saves: tuple[Cell, ...]
    """Its maker's marbles that one slide could drop before, and none can now."""
    forbids: tuple[Threat, ...]
    """The replies that would drop its maker's marbles, but for its lock."""
    exposes: tuple[Cell, ...]
    """Its maker's marbles that the next player can now drop, and that no one slide dropped before."""
    punished_by: Move | None = None
    """If it is proved to throw value away, the reply that shows it."""

    def describe(self) -> str:
        """A sentence or two, such as: Drops r3c1, and threatens r2c3 with c3+."""
        first = _sentence(self._what_it_does() or ["drops nothing, and makes no new threat"])
        second = self._punishment() or self._what_it_allows()
        return f"{first} {_sentence([second])}" if second else first

    def _what_it_does(self) -> list[str]:
        position, reached = self.position, self.position.play(self.move)
        if self.move.cell:
            slides = slides_to_open(position, self.move.cell)
            fate = "never opens" if slides is None else f"is {counted(slides, 'slide')} from opening"
            return [f"takes a cell that {fate}"]
        own = [cell for cell in self.drops if position.marbles[cell] == position.turn]
        others = [cell for cell in self.drops if cell not in own]
        dropped = [_cells(others)] * bool(others) + [f"its own {_cells(own)}"] * bool(own)
        clauses = [f"drops {' and '.join(dropped)}"] * bool(self.drops)
        if reached.winner == position.turn:
            return [*clauses, "wins the game"]
        if out := [f"player {player}" for player in position.alive if player not in reached.alive]:
            clauses.append(f"puts {_listed(out)} out")
        if self.saves:
            clauses.append(f"stops the threat to {_cells(self.saves)}")
        if self.threatens:
            clauses.append(
                "threatens "
                + " or ".join(f"{_cells(each.cells)} with {each.move}" for each in self.threatens[:2])
            )
        return clauses

    def _punishment(self) -> str:
        if self.punished_by is None:
            return ""
        reached = self.position.play(self.move)
        lost = [
            cell for cell, owner in reached.drops(self.punished_by).items() if owner == self.position.turn
        ]
        return (
            f"player {reached.turn} punishes it with {self.punished_by}"
            + f", which drops {_cells(lost)}" * bool(lost)
        )

    def _what_it_allows(self) -> str:
        if self.forbids:
            return (
                f"its lock forbids {self.forbids[0].move}, which would drop {_cells(self.forbids[0].cells)}"
            )
        if self.exposes:
            return f"it leaves {_cells(self.exposes)} open to the next slide"
        is_set_up = self.move.slider and any(each.move.slider != self.move.slider for each in self.threatens)
        return (
            f"its lock keeps {slider_in_words(self.move.slider or '')} from sliding straight back"
            if is_set_up
            else ""
        )


def _listed(words: Sequence[str]) -> str:
    if len(words) > _MOST_NAMED + 1:
        words = [*words[:_MOST_NAMED], f"{len(words) - _MOST_NAMED} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def _cells(cells: Iterable[Cell]) -> str:
    return _listed([str(Move(cell=cell)) for cell in cells])


def _sentence(clauses: Sequence[str]) -> str:
    text = ", and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]]))
    return f"{text[0].upper()}{text[1:]}."


def slides_to_open(position: Position, cell: Cell) -> int | None:
    """How many slides it takes to bring a hole of both strips under a cell."""
    (row, column), board, (row_notches, column_notches) = cell, position.board, position.notches
    return min(
        (
            abs(across - row_notches[row - 1]) + abs(down - column_notches[column - 1])
            for across, down in product((1, 2, 3), repeat=2)
            if board.rows[row - 1][column + across - 2] == board.columns[column - 1][row + down - 2] == "o"
        ),
        default=None,
    )


def _on_turn(position: Position, player: int, remembering: bool = False) -> Position:
    """As if the player were to move, with no lock but that of their own repeats, if `remembering`."""
    state = state_of(position)._replace(turn=seat_of(player))
    for seat in range(position.players):
        state = state if remembering and seat == state.turn else forgetting(state, seat)
    return position_of(state, position)


def _drops_of(position: Position, owners: Iterable[int]) -> list[Threat]:
    """The mover's slides that drop these players' marbles, and do not put the mover out for nothing."""
    marbles, owners, found = position.marbles, set(owners), []
    for move in () if position.is_placing else position.legal_moves():
        reached = position.play(move)
        left = reached.marbles
        cells = tuple(cell for cell, owner in marbles.items() if owner in owners and cell not in left)
        if cells and (position.turn in reached.alive or reached.winner == position.turn):
            found.append(Threat(move, cells))
    return sorted(found, key=lambda each: -len(each.cells))


def under_threat(position: Position) -> list[Cell]:
    """The marbles that one slide would drop, whoever made it and whatever is locked."""
    return [cell for cell in position.marbles if not position.is_over and slides_to_open(position, cell) == 1]


def facts_about(position: Position, move: Move, punished_by: Move | None = None) -> Explanation:
    mover, reached, drops = position.turn, position.play(move), tuple(position.drops(move))
    if move.cell or reached.is_over or mover not in reached.alive:
        return Explanation(position, move, drops, (), (), (), (), punished_by)
    others, left = [player for player in position.alive if player != mover], reached.marbles
    old = {cell for each in _drops_of(_on_turn(position, mover), others) for cell in each.cells}
    threatens = [
        each for each in _drops_of(_on_turn(reached, mover, True), others) if not old.issuperset(each.cells)
    ]
    before, after = under_threat(position), under_threat(reached)
    saves = [cell for cell in before if left.get(cell) == mover and cell not in after]
    forbids = [
        each
        for each in _drops_of(_on_turn(reached, reached.turn), [mover])
        if each.move.slider == move.slider
    ]
    exposes = {cell for each in _drops_of(reached, [mover]) for cell in each.cells if cell not in before}
    return Explanation(
        position,
        move,
        drops,
        tuple(threatens),
        tuple(saves),
        tuple(forbids),
        tuple(sorted(exposes)),
        punished_by,
    )


def punishment(before: Solution, after: Solution) -> Move | None:
    """The best reply, if the move between these two is proved to throw value away needlessly."""
    if Outcome.UNKNOWN in (before.outcome, after.outcome) or before.moves[0].outcome == Outcome.LOSS:
        return None
    mover = before.position.turn
    has_fallen = WORTH[outcome_of(mover, after.winner, after.position.alive)] < WORTH[before.outcome]
    # Where the reply's maker is lost or out of it, their best move punishes nothing.
    return (
        after.best if has_fallen and after.outcome != Outcome.LOSS and mover in after.position.alive else None
    )


def explain_values(
    solution: Solution, moves: Iterable[Move], solver: Solver, seconds: float
) -> list[Explanation]:
    """Within `seconds` in all, it finds the reply to each move that the solution shows to be a mistake."""
    position, clock, explained = solution.position, Clock(seconds), []
    values: dict[Move, MoveValue] = {value.move: value for value in solution.moves}
    for move in moves:
        reply, value = None, values.get(move)
        if (
            value
            and WORTH[value.outcome] < WORTH.get(solution.outcome, -1)
            and clock.remaining > _LEAST_SECONDS
        ):
            reply = punishment(solution, solver.solve(position.play(move), seconds=clock.remaining))
        explained.append(facts_about(position, move, reply))
    return explained


def explain(
    position: Position | str,
    move: Move | str | int,
    *,
    seconds: float | None = None,
    solver: Solver | None = None,
) -> Explanation:
    """What a move does. It takes up to `seconds` (1 by default) to find out whether a reply punishes it."""
    position, solver = as_position(position), as_solver(solver)
    reached, clock = position.play(move), Clock(limits.check_seconds(seconds, limits.MOVE_SECONDS))
    before = solver.solve(position, seconds=0.7 * clock.limit)
    after = solver.solve(reached, seconds=max(_LEAST_SECONDS, min(clock.limit, clock.remaining)))
    return facts_about(position, move_on(position.board, move)[0], punishment(before, after))
