"""Says what a move does. Every fact comes from the rules."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

from ..notation.observations import Cell
from ..notation.text import counted
from ..rules.fortresses import fortress_holders
from ..rules.rules import without_last_move
from .conversion import layout_of, position_of, seat_of, state_of
from .move import Move, slider_in_words
from .position import Position
from .result import Result
from .situation import Document

_MOST_NAMED, _MANY_OVER_A_SLIDER = 3, 3
TAKES, HOLDS, GIVES_UP = "takes", "holds", "gives up"
BY_RULE_10 = "by dropping all of the last marbles (rule 10)"


@dataclass(frozen=True)
class Threat(Result):
    """A slide, and the marbles that it would drop."""

    move: Move
    cells: tuple[Cell, ...]

    def describe(self) -> str:
        """Such as "c3+ would drop r2c3"."""
        return f"{self.move} would drop {_cells(self.cells)}"


@dataclass(frozen=True)
class Explanation(Result):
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
    better: Move | None = None
    """For a mistake: a move that keeps the value, or where nothing is proved, one that looks better."""
    answer: Move | None = None
    """After `better` and the same reply, its maker's best move."""
    fortress: str | None = None
    """Whether it "takes", "holds" or "gives up" a fortress: a marble that its maker can keep for ever."""
    prepares: Threat | None = None
    """For a quiet move that is proved to win: its maker's first drop along the best line."""

    def describe(self) -> str:
        """Up to three sentences, or none, such as: Threatens player 2's r2c3 with c3+."""
        clauses = [*self._what_it_does(), *self._what_of_the_fortress(), *self._what_it_prepares()]
        rest = self._punishment() or self._what_it_allows(), self._difference()
        return " ".join(filter(None, [sentence(clauses), *(sentence([each]) for each in rest if each)]))

    def _document(self) -> Document:
        return self.position._about() | vars(self) | {"explanation": self.describe()}

    def _marbles(self, cells: Iterable[Cell], position: Position) -> str:
        """The others' marbles, and then its maker's, each with its owner."""
        owners, mover, parts = {cell: position.marbles[cell] for cell in cells}, self.position.turn, []
        for player in sorted(set(owners.values()), key=lambda player: (player == mover, player)):
            whose = "its own" if player == position.turn == mover else f"player {player}'s"
            parts.append(f"{whose} {_cells(cell for cell in owners if owners[cell] == player)}")
        return " and ".join(parts)

    def _what_it_does(self) -> list[str]:
        position, reached = self.position, self.position.play(self.move)
        if self.move.cell:
            return [] if self.fortress else [f"takes a cell that {_fate(position, self.move.cell)}"]
        clauses = [f"drops {self._marbles(self.drops, position)}"] * bool(self.drops)
        if reached.winner == position.turn:
            return [*clauses, "wins the game" if reached.alive else f"wins the game {BY_RULE_10}"]
        if position.turn not in reached.alive:
            return [f"loses at once: it {clauses[0]}, and player {position.turn} has no marble left"]
        if out := [f"player {player}" for player in position.alive if player not in reached.alive]:
            clauses.append(f"puts {_listed(out)} out")
        if self.saves:
            clauses.append(f"stops the threat to {_cells(self.saves)}")
        if self.threatens:
            ways: dict[tuple[Cell, ...], list[str]] = {}
            for threat in self.threatens[:2]:
                ways.setdefault(threat.cells, []).append(str(threat.move))
            threats = (f"{self._marbles(cells, position)} with {' or '.join(ways[cells])}" for cells in ways)
            clauses.append("threatens " + ", or ".join(threats))
        return clauses

    def _what_of_the_fortress(self) -> list[str]:
        if self.fortress is None:
            return []
        holding = self.position if self.fortress == GIVES_UP else self.position.play(self.move)
        cells = _on_fortresses(holding, self.position.turn)
        where = f" on {_cells(cells)}" if len(cells) == 1 else ""
        if self.fortress == TAKES:
            return [f"takes a fortress{where}, so that player {self.position.turn} cannot lose"]
        return [f"{self.fortress} its fortress{where}"]

    def _what_it_prepares(self) -> list[str]:
        if self.prepares is None:
            return []
        move, cells = self.prepares.move, _cells(self.prepares.cells)
        return [f"wins by force: against the best defence, {move} later drops {cells}"]

    def _punishment(self) -> str:
        if self.punished_by is None:
            return ""
        reached = self.position.play(self.move)
        dropped = self._marbles(reached.drops(self.punished_by), reached)
        return (
            f"player {reached.turn} punishes it with {self.punished_by}"
            + f", which drops {dropped}" * bool(dropped)
        )

    def _difference(self) -> str:
        """How `better` differs: by what becomes of the punishing reply, or else by the plain facts."""
        if self.better is None or self.better == self.move:
            return ""
        difference = self._fate_of_reply(self.better) or self._plain_difference(self.better)
        return difference and f"after {self.better}, {difference}"

    def _fate_of_reply(self, better: Move) -> str:
        """Only what speaks for `better` is said."""
        reply, instead, mover = self.punished_by, self.position.play(better), self.position.turn
        if instead.is_over:
            return "the game is won" if instead.winner == mover else ""
        if reply is None:
            return ""
        if reply not in instead.legal_moves():
            if reply == better and reply.cell:
                return f"player {self.position.play(self.move).turn} cannot have that cell"
            return f"{reply} is not possible: that slider is locked" if reply.slider in instead.locked else ""
        lost, left = self.position.play(self.move).drops(reply), instead.drops(reply)
        if _cost(left, mover) < _cost(lost, mover):
            return f"{reply} would drop {self._marbles(left, instead) or 'nothing'}"
        if self.answer is None or self.answer.cell:
            return ""
        answer = facts_about(instead.play(reply), self.answer)
        achieves = [
            *answer._what_it_does(),
            *answer._what_of_the_fortress(),
            answer._what_its_lock_forbids(),
        ][0]
        return achieves and f"{reply} can be answered by {self.answer}, which {achieves}"

    def _plain_difference(self, better: Move) -> str:
        position, other = self.position, facts_about(self.position, better)
        if self.move.cell and better.cell:
            return _why_another_cell(position, self.move.cell, better.cell)
        if spared := [
            cell for cell in self.drops if cell not in other.drops and position.marbles[cell] == position.turn
        ]:
            return f"{_cells(spared)} would stay up"
        if missed := [
            cell for cell in other.drops if cell not in self.drops and position.marbles[cell] != position.turn
        ]:
            return f"{self._marbles(missed, position)} would be down"
        at_risk, at_risk_instead = (
            _droppable(position.play(move), position.turn) for move in (self.move, better)
        )
        if at_risk - at_risk_instead:
            return f"the next slide could not drop {_cells(sorted(at_risk - at_risk_instead))}"
        return ""

    def _what_its_lock_forbids(self) -> str:
        if not self.forbids:
            return ""
        return f"forbids {self.forbids[0].move}, which would drop {_cells(self.forbids[0].cells)}"

    def _what_it_allows(self) -> str:
        if self.move.cell:
            marbles, slider = _most_over_a_slider(self.position, self.move.cell)
            tip = f"it puts {marbles} own marbles over {slider}: the leaflet warns against too many"
            return tip if marbles >= _MANY_OVER_A_SLIDER else ""
        if self.forbids:
            return f"its lock {self._what_its_lock_forbids()}"
        if self.exposes and self.prepares:
            return f"the win does not need {_cells(self.exposes)}, which the next slide can drop"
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


def sentence(clauses: Sequence[str]) -> str:
    if not clauses:
        return ""
    text = ", and ".join(filter(None, [", ".join(clauses[:-1]), clauses[-1]]))
    return f"{text[0].upper()}{text[1:]}."


def _fate(position: Position, cell: Cell) -> str:
    slides = slides_to_open(position, cell)
    return "never opens" if slides is None else f"is {counted(slides, 'slide')} from opening"


def _most_over_a_slider(position: Position, cell: Cell) -> tuple[int, str]:
    """With the mover's next marble on this cell: how many of theirs share its row or column, and which."""
    own = [cell, *(each for each, owner in position.marbles.items() if owner == position.turn)]
    return max(
        (sum(each[axis] == cell[axis] for each in own), f"{line} {cell[axis]}")
        for axis, line in enumerate(("row", "column"))
    )


def _cost(fallen: dict[Cell, int], player: int) -> int:
    """A player's own marbles among those that fall, less the others'."""
    return sum(1 if owner == player else -1 for owner in fallen.values())


def _openings(position: Position, cell: Cell) -> int:
    """At how many of its nine pairs of notches a cell is open."""
    row, column = cell[0] - 1, cell[1] - 1
    return position.board.rows[row][column:][:3].count("o") * position.board.columns[column][row:][:3].count(
        "o"
    )


def _why_another_cell(position: Position, cell: Cell, better: Cell) -> str:
    """The first plain way in which the better cell is safer, if there is one."""
    if (slides_to_open(position, better) or math.inf) > (slides_to_open(position, cell) or math.inf):
        return f"the marble stands on a cell that {_fate(position, better)}"
    if (fewer := _openings(position, better)) < (more := _openings(position, cell)):
        return f"the marble's cell is open at only {fewer} of its 9 pairs of notches, and not at {more}"
    if _most_over_a_slider(position, better)[0] < _most_over_a_slider(position, cell)[0]:
        return f"player {position.turn}'s marbles are spread over more sliders"
    return ""


def _droppable(position: Position, owner: int) -> set[Cell]:
    """A player's marbles that the player to move could drop."""
    return {cell for each in _drops_of(position, [owner]) for cell in each.cells}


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
        state = state if remembering and seat == state.turn else without_last_move(state, seat)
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


def _on_fortresses(position: Position, player: int) -> list[Cell]:
    return [
        cell
        for cell, owner in position.marbles.items()
        if owner == player and cell in position.board.fortresses
    ]


def holds_a_fortress(position: Position, player: int) -> bool:
    return bool(fortress_holders(layout_of(position), state_of(position)[:]) >> seat_of(player) & 1)


def _fortress_change(position: Position, reached: Position) -> str | None:
    mover = position.turn
    if not (_on_fortresses(position, mover) or _on_fortresses(reached, mover)) or reached.is_over:
        return None
    held, holds = holds_a_fortress(position, mover), holds_a_fortress(reached, mover)
    if held != holds:
        return GIVES_UP if held else TAKES
    # A fortress is only worth a word where most other slides would lose it.
    keeping = [holds_a_fortress(position.play(move), mover) for move in position.legal_moves() if held]
    return HOLDS if 2 * sum(keeping) < len(keeping) else None


def facts_about(position: Position, move: Move, punished_by: Move | None = None) -> Explanation:
    mover, reached, drops = position.turn, position.play(move), tuple(position.drops(move))
    fortress = _fortress_change(position, reached)
    if move.cell or reached.is_over or mover not in reached.alive:
        return Explanation(position, move, drops, (), (), (), (), punished_by, fortress=fortress)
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
    exposes = _droppable(reached, mover).difference(before)
    return Explanation(
        position,
        move,
        drops,
        tuple(threatens),
        tuple(saves),
        tuple(forbids),
        tuple(sorted(exposes)),
        punished_by,
        fortress=fortress,
    )
