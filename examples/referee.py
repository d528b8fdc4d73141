"""Checks the proofs in a store without any of the solver's code: python examples/referee.py proofs.db

It needs only NumPy and Numba. It has three parts, which follow docs/rules.md and docs/proofs.md:

1. The rules, written plainly.
2. A solver for positions in which every marble is placed. It is retrograde analysis.
3. The referee, which plays the stored strategy against every reply, and solves each position that it ends in.

The exit status is 0 if every proof holds, 1 if one does not, and 2 if the file cannot be checked. It is 3 if
none fails, but one is unfinished or too large for this referee.
"""

import itertools
import sqlite3
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np

# 1. The rules, for two players. Rows, columns, notches and the players 0 and 1 all count from 0.

Cell = tuple[int, int]
Cells = frozenset[Cell]


class Game(NamedTuple):
    """The sliders are numbered rows first. For two players, `round-lock` changes nothing."""

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    is_snake: bool
    first_slider: int

    @property
    def sliders(self) -> list[str]:
        rows, columns = range(1, len(self.rows) + 1), range(1, len(self.columns) + 1)
        return [f"r{row}" for row in rows] + [f"c{column}" for column in columns]

    def sliders_under(self, cell: Cell) -> tuple[int, int]:
        return cell[0], len(self.rows) + cell[1]

    def opens(self, cell: Cell, row_notch: int, column_notch: int) -> bool:
        row, column = cell
        return self.rows[row][column + row_notch] == self.columns[column][row + column_notch] == "o"


class Position(NamedTuple):
    """A *last move* is twice the number of its slider, plus 1 if that was moved on two turns running."""

    marbles: tuple[Cells, Cells]
    notches: tuple[int, ...]
    turn: int
    last: tuple[int | None, int | None]
    hand: tuple[int, int]


def is_open(game: Game, notches: tuple[int, ...], cell: Cell) -> bool:
    row, column = game.sliders_under(cell)
    return game.opens(cell, notches[row], notches[column])


def changed(values: tuple, place: int, value: object) -> tuple:
    return (*values[:place], value, *values[place + 1 :])


def placements(game: Game, position: Position) -> dict[str, Position]:
    """The position after each legal placement, by the move's name."""
    mover, reached = position.turn, {}
    hand = changed(position.hand, mover, position.hand[mover] - 1)
    for cell in itertools.product(range(len(game.rows)), range(len(game.columns))):
        if cell in position.marbles[0] | position.marbles[1] or is_open(game, position.notches, cell):
            continue
        marbles = changed(position.marbles, mover, position.marbles[mover] | {cell})
        if not any(hand):
            turn = game.first_slider
        elif not all(hand):
            turn = 0 if hand[0] else 1
        elif game.is_snake:
            first, second = map(len, marbles)
            turn = first % 2 if first == second else int(second < first)
        else:
            turn = 1 - mover
        reached[f"r{cell[0] + 1}c{cell[1] + 1}"] = position._replace(marbles=marbles, turn=turn, hand=hand)
    return reached


def slides(game: Game, position: Position) -> Iterator[Position]:
    """The position after each legal slide."""
    mover = position.turn
    own, theirs = position.last[mover], position.last[1 - mover]
    for slider, step in itertools.product(range(len(position.notches)), (-1, 1)):
        is_locked = theirs in (2 * slider, 2 * slider + 1) or own == 2 * slider + 1  # rules 6 and 7
        if is_locked or position.notches[slider] + step not in range(3):
            continue
        notches = changed(position.notches, slider, position.notches[slider] + step)
        marbles = (frozenset(c for c in cells if not is_open(game, notches, c)) for cells in position.marbles)
        last = changed(position.last, mover, 2 * slider + (own == 2 * slider))
        yield Position(tuple(marbles), notches, 1 - mover, last, position.hand)


# 2. The solver. One player, the *hero*, has a goal: to win, or else only never to lose. The other is its
# *rival*. For one set of marbles and one setting of the sliders, an *entry* says when that goal is reached:
#
#     entry[who is to move, the hero's last move] is a word with a bit for each last move of the rival.
#
# A *table* gives the number of each setting's entry, and has an axis for each slider. A slider with no marble
# on it has a single place on its axis, since it can always be moved and its notch changes nothing.

HERO, RIVAL = 0, 1
LAST_MOVES = 32
NONE, ALL = np.uint32(0), np.uint32(0xFFFF_FFFF)
GOES_ON, NEVER, ALWAYS, IF_HERO_MOVED = range(-1, 3)
"""The first entries are for finished games."""
MOST_ENTRIES = 2**23  # which is 2 GiB


@numba.njit
def work_out(entries: np.ndarray, children: np.ndarray, sliders: np.ndarray, result: np.ndarray) -> None:
    """An entry, from those that each slide leads to.

    The hero needs one slide that reaches the goal, and the goal must survive every slide of the rival.
    """
    result[HERO, :], result[RIVAL, :] = 0, ALL
    for slide in range(len(sliders)):
        child, once, twice = children[slide], np.uint32(2 * sliders[slide]), np.uint32(2 * sliders[slide] + 1)
        did_once, did_twice = np.uint32(1 << once), np.uint32(1 << twice)
        unlocked = ~(did_once | did_twice)  # Rule 6 bars the hero where the rival moved this slider last.
        fresh = np.uint32(entries[child, RIVAL, once] & unlocked)
        repeated = np.uint32(entries[child, RIVAL, twice] & unlocked)
        for last in range(entries.shape[2]):
            was_once, was_twice = np.uint32(last) == once, np.uint32(last) == twice
            # Rule 7: after the same slider once this is a repeat, and after it twice it is barred.
            result[HERO, last] |= repeated if was_once else NONE if was_twice else fresh
            after = entries[child, HERO, last]
            survives = np.uint32(~did_once) if np.uint32(after & did_once) else did_twice
            survives |= did_once if np.uint32(after & did_twice) else NONE
            result[RIVAL, last] &= ALL if was_once | was_twice else survives


@numba.njit
def settle(entries: np.ndarray, table: np.ndarray, standing: np.ndarray, strides: np.ndarray) -> None:
    """Work out the settings in which no marble falls from their neighbours, until nothing changes."""
    # Each slider has two slides. At an outer notch both are the one to the middle.
    sliders = np.repeat(np.arange(len(strides)), 2)
    neighbours = np.empty((len(standing), len(sliders)), np.int64)
    for at, setting in enumerate(standing):
        for slider, stride in enumerate(strides):
            notch = np.uint32(setting) // np.uint32(stride) % 3 if stride else 0
            neighbours[at, 2 * slider] = setting + (stride if notch == 0 else -stride)
            neighbours[at, 2 * slider + 1] = setting + (-stride if notch == 2 else stride)
    children = table[neighbours.ravel()].reshape(neighbours.shape)
    result, is_stale = np.empty(entries.shape[1:], np.uint32), np.ones(len(table), np.bool_)
    while is_stale[standing].any():
        for at, setting in enumerate(standing):
            if is_stale[setting]:
                work_out(entries, children[at], sliders, result)
                entry, changes, is_stale[setting] = entries[table[setting]], NONE, False
                for last in range(entries.shape[2]):
                    changes |= (
                        entry[HERO, last] ^ result[HERO, last] | entry[RIVAL, last] ^ result[RIVAL, last]
                    )
                    entry[HERO, last], entry[RIVAL, last] = result[HERO, last], result[RIVAL, last]
                for slide in range(len(sliders) if changes else 0):
                    is_stale[neighbours[at, slide]] = True


class Solver:
    """Says whether the hero reaches its goal once every marble is placed."""

    def __init__(self, game: Game, hero: int, must_win: bool) -> None:
        self.game, self.hero, self.must_win = game, hero, must_win
        self.entries = np.zeros((MOST_ENTRIES, 2, LAST_MOVES), np.uint32)
        self.entries[ALWAYS] = self.entries[IF_HERO_MOVED, RIVAL] = ALL
        self.tables: dict[tuple[Cells, Cells], np.ndarray] = {}
        self.used = IF_HERO_MOVED + 1
        self.successes = Counter[Cells]()  # These decide only what is tried first.

    def table(self, heroes: Cells, rivals: Cells) -> np.ndarray:
        if (heroes, rivals) not in self.tables:
            self.tables[heroes, rivals] = self.build(heroes, rivals)
        return self.tables[heroes, rivals]

    def ending(self, heroes: Cells, rivals: Cells) -> int:
        """Rules 9 and 10."""
        return GOES_ON if heroes and rivals else ALWAYS if heroes else NEVER if rivals else IF_HERO_MOVED

    def build(self, heroes: Cells, rivals: Cells) -> np.ndarray:
        game = self.game
        used = {slider for cell in heroes | rivals for slider in game.sliders_under(cell)}
        shape = [3 if slider in used else 1 for slider in range(len(game.rows) + len(game.columns))]
        table = np.full(shape, self.ending(heroes, rivals), np.int32)
        for cell, row_notch, column_notch in itertools.product(heroes | rivals, range(3), range(3)):
            if game.opens(cell, row_notch, column_notch):  # Rule 5: the game goes on without this marble.
                where = [slice(None)] * len(shape)
                for slider, notch in zip(game.sliders_under(cell), (row_notch, column_notch), strict=True):
                    where[slider] = slice(notch, notch + 1)
                table[*where] = np.broadcast_to(self.table(heroes - {cell}, rivals - {cell}), shape)[*where]
        standing, first = np.flatnonzero(table == GOES_ON), self.used
        self.used += len(standing)
        if self.used > MOST_ENTRIES:
            raise MemoryError(f"a position needs more than this referee's {MOST_ENTRIES:,} entries")
        table.flat[standing] = np.arange(first, self.used)
        # A win starts out false everywhere, so it must come to an end. Not losing starts out true.
        self.entries[first : self.used] = 0 if self.must_win else ALL
        strides = np.array(table.strides) // table.itemsize * (np.array(shape) == 3)
        settle(self.entries, table.ravel(), standing, strides)
        return table

    def look_up(self, position: Position, kept: Cells) -> bool:
        """After a slide: whether the hero reaches the goal even if only its `kept` marbles count."""
        table = self.table(kept, position.marbles[1 - self.hero])
        entry = table[tuple(notch % size for notch, size in zip(position.notches, table.shape, strict=True))]
        # Someone who has not slid yet is bound no more than if they had moved the locked slider once.
        last = [position.last[1 - position.turn] & ~1 if move is None else move for move in position.last]
        mover = HERO if position.turn == self.hero else RIVAL
        return bool(self.entries[entry, mover, last[self.hero]] >> last[1 - self.hero] & 1)

    def holds(self, position: Position, size: int, plies: int) -> bool:
        """Whether a search of so many plies shows the goal, with tables of at most `size` marbles."""
        own, others = position.marbles[self.hero], position.marbles[1 - self.hero]
        if plies and own and others:
            children = sorted(
                slides(self.game, position), key=lambda child: len(child.marbles[1 - self.hero])
            )
            quantifier = any if position.turn == self.hero else all
            return quantifier(self.holds(child, size, plies - 1) for child in children)
        choices = itertools.combinations(own, min(len(own), size - len(others))) if size > len(others) else ()
        for kept in sorted(map(frozenset, choices), key=lambda kept: -self.successes[kept]):
            if self.look_up(position, kept):
                self.successes[kept] += 1
                return True
        return False

    def reaches_goal(self, position: Position) -> bool:
        """A strategy that works with some of the hero's marbles works with all, and small tables are quick.

        So it starts with the smallest, and says no only once the tables with every marble have said so.
        """
        if self.used > MOST_ENTRIES * 7 // 8:
            self.tables, self.used = {}, IF_HERO_MOVED + 1
        sizes = range(2, len(position.marbles[0] | position.marbles[1]) + 2)
        if position.turn == self.hero:
            return any(self.holds(position, size, 1) for size in sizes)
        return all(any(self.holds(child, size, 1) for size in sizes) for child in slides(self.game, position))


class Survival(Solver):
    """Says whether the hero can keep a marble for ever, even against a rival who cannot fall.

    Then the rival cannot win, whatever else is placed. A store needs no claims beyond such a position.
    """

    def __init__(self, game: Game, hero: int) -> None:
        super().__init__(game, hero, must_win=False)

    def ending(self, heroes: Cells, rivals: Cells) -> int:
        return GOES_ON if heroes else NEVER

    def is_certain(self, position: Position) -> bool:
        turn = self.game.first_slider if any(position.hand) else position.turn
        quantifier = any if turn == self.hero else all
        for kept in itertools.chain(
            *(itertools.combinations(position.marbles[self.hero], n) for n in (1, 2))
        ):
            marbles = changed((frozenset(), frozenset()), self.hero, frozenset(kept))
            children = slides(self.game, position._replace(marbles=marbles, turn=turn))
            if quantifier(self.look_up(child, child.marbles[self.hero]) for child in children):
                return True
        return False


# 3. The referee.


class ProofError(Exception):
    """The store does not show what it says."""


def read_game(board: str, rules: str) -> Game:
    rows, columns = (tuple(layer.split(",")) for layer in board.split("/"))
    names = set(rules.split("+"))
    if unknown := names - {"standard", "round-lock", "snake", "first-slide-2"}:
        raise ValueError(f"this referee does not know the rule {unknown.pop()}")
    return Game(rows, columns, "snake" in names, int("first-slide-2" in names))


def read_position(game: Game, text: str) -> Position:
    grid, notches, turn, last, hand = text.split()
    if hand.count(",") != 1:
        raise ValueError(f"'{text}' has more than two seats, which this referee does not know")
    owners = {(r, c): owner for r, row in enumerate(grid.split("/")) for c, owner in enumerate(row)}
    return Position(
        tuple(frozenset(cell for cell in owners if owners[cell] == player) for player in "12"),
        tuple(int(notch) - 1 for notch in notches.replace("/", "")),
        int(turn) - 1,
        tuple(None if it == "-" else 2 * game.sliders.index(it[:2]) + ("*" in it) for it in last.split(",")),
        tuple(map(int, hand.split(","))),
    )


def text_of(game: Game, position: Position) -> str:
    owners = {cell: str(player + 1) for player in (0, 1) for cell in position.marbles[player]}
    height, width = len(game.rows), len(game.columns)
    grid = "/".join("".join(owners.get((r, c), ".") for c in range(width)) for r in range(height))
    notches = "".join(str(notch + 1) for notch in position.notches)
    last = ",".join("-" if it is None else game.sliders[it // 2] + "*" * (it % 2) for it in position.last)
    hand = ",".join(map(str, position.hand))
    return f"{grid} {notches[:height]}/{notches[height:]} {position.turn + 1} {last} {hand}"


def check_claim(game: Game, moves: dict[str, str | None], root: Position, player: int, wins: bool) -> int:
    """Check that a player wins, or that they cannot. Returns how many positions had to be solved.

    `moves` has the store's claims that say the same, by position. Only their placements are used.
    """
    hero, seen, waiting, leaves = player if wins else 1 - player, {root}, [root], []
    claim = "wins" if wins else "cannot force a win"
    survival = None if wins else Survival(game, hero)
    while waiting:
        position = waiting.pop()
        if survival and text_of(game, position) not in moves and survival.is_certain(position):
            continue
        if not any(position.hand):
            leaves.append(position)
            continue
        text, children = text_of(game, position), placements(game, position)
        if text not in moves:
            raise ProofError(f"the claim that player {player + 1} {claim} is missing at '{text}'")
        if position.turn == hero:
            if moves[text] not in children:
                raise ProofError(f"the store has no legal move for player {hero + 1} at '{text}'")
            children = {moves[text]: children[moves[text]]}
        waiting += set(children.values()) - seen
        seen.update(children.values())
    solver = Solver(game, hero, wins)
    # In this order, neighbours need many of the same tables.
    for leaf in sorted(leaves, key=lambda leaf: (sorted(leaf.marbles[hero]), sorted(leaf.marbles[1 - hero]))):
        if not solver.reaches_goal(leaf):
            raise ProofError(f"it is not true that player {player + 1} {claim} at '{text_of(game, leaf)}'")
    return len(leaves)


def check_root(store: sqlite3.Connection, number: int, game: Game, root: Position, outcome: str) -> int:
    """A draw is two claims: that neither player can force a win."""
    claims = {
        "win": [(root.turn, True)],
        "loss": [(1 - root.turn, True)],
        "draw": [(0, False), (1, False)],
    }[outcome]
    query = "SELECT position, move FROM claims WHERE game = ? AND player = ? AND wins = ?"
    return sum(
        check_claim(game, dict(store.execute(query, (number, player + 1, wins))), root, player, wins)
        for player, wins in claims
    )


HOLDS, FAILS, UNFINISHED = 0, 1, 3


def check_store(path: str) -> int:
    """Print a line for each proof, and return the exit status."""
    statuses = set()
    with closing(sqlite3.connect(f"{Path(path).resolve().as_uri()}?mode=ro", uri=True)) as store:
        query = "SELECT id, board, rules, position, outcome FROM roots JOIN games ON id = game"
        roots = store.execute(query).fetchall()
        if not roots:
            raise ValueError("it holds no proof")
        for number, board, rules, text, outcome in roots:
            game, started = read_game(board, rules), time.monotonic()
            status, verdict = UNFINISHED, "proof is unfinished: solve it again with this store"
            try:
                if outcome:
                    solved = check_root(store, number, game, read_position(game, text), outcome)
                    seconds = time.monotonic() - started
                    status, verdict = (
                        HOLDS,
                        f"{outcome} holds; positions solved: {solved:,}, in {seconds:.0f} s",
                    )
            except ProofError as error:
                status, verdict = FAILS, f"{outcome} FAILS: {error}"
            except MemoryError as error:
                verdict = f"{outcome} is not checked: {error}"
            print(f"{rules} {text}: the {verdict}", flush=True)
            statuses.add(status)
    return FAILS if FAILS in statuses else max(statuses)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        print("give one store: python examples/referee.py proofs.db", file=sys.stderr)
        sys.exit(2)
    try:
        sys.exit(check_store(sys.argv[1]))
    except (sqlite3.Error, ValueError, LookupError) as failure:
        print(f"cannot check {sys.argv[1]}: {failure}", file=sys.stderr)
        sys.exit(2)
