"""Many games, held and stepped as arrays."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from random import Random
from typing import Any, NoReturn, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import IllegalMoveError, StayAliveError, quoted
from ..knowledge.odds import set_words
from ..knowledge.sampling import patterns_in, sample_strips, strips_as_words
from ..native.jit import Array
from ..rules import batches
from ..rules.certainties import KNOWN_WORDS, SET_WORDS
from ..rules.rules import NO_LAST_MOVE, STATE_WORDS, State
from ..rules.states import planes_of_each, planes_shape
from ..runtime.limits import check_room, listed, seed_or_fresh, seed_word, whole_number
from .blind import BlindGame
from .board import Board, BoardLike, label_of, random_kind, toy_strips
from .conversion import layout_of, position_of, state_of
from .looks import Looks, evidence_of, with_evidence
from .packing import Marbles, check_hands, pack_setting
from .position import Position, as_position, on_board
from .setup import random_notches, with_room


def as_array(name: str, values: Any, shape: tuple[int, ...], *, whole: bool = False) -> Array:
    """Numbers of this shape, as `int64` if they must be `whole` and otherwise as `float64`."""
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise StayAliveError(
            f"{name} must be an array of shape {shape}: {_ragged(values, shape) or quoted(str(error), 80)}"
        ) from None
    if array.shape != shape:
        raise StayAliveError(f"{name} must have the shape {shape}, not {array.shape}")
    if array.size and array.dtype.kind not in ("iu" if whole else "biuf"):
        row = next(
            (
                row
                for row, item in enumerate(values)
                if np.asarray(item).dtype.kind not in ("iu" if whole else "biuf")
            ),
            0,
        )
        kind = "whole numbers" if whole else "numbers"
        raise StayAliveError(
            f"{name} must be {kind}, but row {row} holds {quoted(_plain(array, values, row))}"
        )
    return np.ascontiguousarray(array, np.int64 if whole else np.float64)


def _plain(array: Array, values: Any, row: int) -> object:
    return values[row] if isinstance(values, list | tuple) else array[row : row + 1].tolist()[0]


def _ragged(values: Any, shape: tuple[int, ...]) -> str | None:
    for row, item in enumerate(values if isinstance(values, list | tuple) else ()):
        if ((len(item),) if hasattr(item, "__len__") else ()) != shape[1:]:
            return f"row {row} is {quoted(item)}"
    return None


def refuse_rows(is_wrong: Array, message: str) -> None:
    """Raise for the first row that has a True. `message` has a place for its number."""
    if is_wrong.any():
        raise StayAliveError(message.format(int(np.argwhere(is_wrong)[0, 0])))


_TURN, _HAND, _ALIVE = map(State._fields.index, ("turn", "hand", "alive"))
_BYTES_A_GAME = 8 * STATE_WORDS
_NO_LAST_MOVES = int.from_bytes(bytes([NO_LAST_MOVE] * 4))


def _frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array


def _generator(seed: int | None) -> Array:
    return np.array([seed_word(seed_or_fresh(seed))], np.int64)


_NO_ROWS = _frozen(np.zeros((0, KNOWN_WORDS), np.int64))


class Batch:
    """Immutable games of one size, rule set and number of players. Make one with `new` or `of`.

    Their sets may differ, and their holes may be hidden. Rows count from 0, as in NumPy, and players from 1.
    """

    _like: Position
    _states: Array
    _fresh: tuple[Marbles, bool]  # what `restart` deals: the marbles, and whether they are placed
    _sets: Array  # These two are as `rules/batches.py` describes them.
    _known: Array
    _deals_sets: bool

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make a Batch with Batch.new or Batch.of")

    @classmethod
    def _of(
        cls,
        like: Position,
        states: Array,
        fresh: tuple[Marbles, bool],
        sets: Array = _NO_ROWS,
        known: Array = _NO_ROWS,
        deals_sets: bool = False,
    ) -> "Batch":
        batch = object.__new__(cls)
        batch.__dict__.update(_like=like, _states=states, _fresh=fresh)
        batch.__dict__.update(_sets=sets, _known=known, _deals_sets=deals_sets)
        return batch

    def _with(self, states: Array, sets: Array, known: Array) -> "Batch":
        return self._of(self._like, states, self._fresh, sets, known, self._deals_sets)

    def _rows(self, rows: slice | Array) -> "Batch":
        parts = self._states, self._sets, self._known
        return self._with(*(part[rows].copy() if len(part) == len(self) else part for part in parts))

    @classmethod
    def new(
        cls,
        board: BoardLike | None = None,
        *,
        size: int = 1,
        players: int = 2,
        marbles: Marbles | None = None,
        seed: int | None = None,
        rules: str = "standard",
        placed: bool = False,
        hidden: bool = False,
    ) -> "Batch":
        """`size` random starts, with `marbles` each in hand, or `placed` at random.

        With the board `random`, each game has a set of its own. With `hidden`, each shows only what its
        players have seen.

        >>> len(Batch.new("travel", size=64, seed=1))
        64
        """
        like = Position.new(board, players=players, marbles=marbles, rules=rules, seed=0)
        size, deals_sets = whole_number("size", size, 0), random_kind(board) is not None
        words = STATE_WORDS + SET_WORDS * (deals_sets or bool(hidden)) + KNOWN_WORDS * bool(hidden)
        check_room(8 * size * words, f"a batch of {size:,} games")
        states = np.zeros((size, STATE_WORDS), np.int64)  # A row of zeros is a game that is over.
        sets = np.tile(set_words(layout_of(like)), (size, 1)) if deals_sets or hidden else _NO_ROWS
        known = np.zeros((size, KNOWN_WORDS), np.int64) if hidden else _NO_ROWS
        return cls._of(like, states, (like.hand, bool(placed)), sets, known, deals_sets)._refilled(seed)

    @classmethod
    def of(cls, positions: "Iterable[Position | str]") -> "Batch":
        """`restart` then deals the first board's own number of marbles, in hand, on each game's set."""
        if isinstance(positions, Batch):
            return positions
        given = [_position_in(row, item) for row, item in enumerate(listed("positions", positions))]
        if not given:
            raise StayAliveError("a batch needs at least one position, to take its board from")
        first = _game_of(given[0])
        for row, position in enumerate(given):
            if _game_of(position) != first:
                raise StayAliveError(f"row {row} has {_game_of(position)}, but row 0 has {first}")
        check_room(len(given) * _BYTES_A_GAME, f"a batch of {len(given):,} games")
        differ = any(each.board != given[0].board for each in given)
        sets = np.array([set_words(layout_of(each)) for each in given]) if differ else _NO_ROWS
        states = np.array([state_of(each) for each in given], np.int64)
        return cls._of(given[0], states, (given[0].board.marbles, False), sets)

    @property
    def is_hidden(self) -> bool:
        """Whether each game shows only what its players have seen."""
        return len(self._known) > 0

    @property
    def board(self) -> Board:
        """The board of all the games. It raises StayAliveError if their sets differ, or are hidden."""
        if self.is_hidden:
            raise StayAliveError("the sets of a hidden batch are a secret: use batch.actions, or batch[row]")
        if (self._sets != self._sets[:1]).any():
            raise StayAliveError(
                "the games of this batch have different sets: use batch.actions, or batch[row].board"
            )
        return self._board_of(0)

    def _board_of(self, row: int) -> Board:
        board = self._like.board
        if not len(self._sets):
            return board
        rows, columns = patterns_in(self._sets[row].tolist(), board.height, board.width)
        return replace(board, rows=rows, columns=columns)

    @property
    def actions(self) -> int:
        """How many action numbers there are."""
        return self._like.board.actions

    @property
    def rules(self) -> str:
        """The name of their rules, such as "standard"."""
        return self._like.rules

    @property
    def players(self) -> int:
        """The number of seats in each game."""
        return self._like.players

    @cached_property
    def legal(self) -> NDArray[np.bool_]:
        """By row and action. A finished game has none."""
        check_room(len(self) * self.actions, f"the masks of {len(self):,} games")
        legal = np.zeros((len(self), self.actions), np.bool_)
        batches.mark_legal(layout_of(self._like), self._states, self._sets, legal)
        return _frozen(legal)

    @cached_property
    def turn(self) -> NDArray[np.int64]:
        """For each game, the player to move."""
        return _frozen(self._states[:, _TURN] + 1)

    @cached_property
    def winner(self) -> NDArray[np.int64]:
        """0 until the game ends."""
        winners = np.empty(len(self), np.int64)
        batches.find_winners(self._states, winners)
        return _frozen(winners)

    def play(self, actions: ArrayLike) -> "Batch":
        """The games after an action each. Finished games ignore theirs."""
        chosen = as_array("actions", actions, (len(self),), whole=True)
        following = np.empty_like(self._states)
        known = self._known.copy() if self.is_hidden else self._known
        row = batches.play_each(layout_of(self._like), self._states, self._sets, known, chosen, following)
        if row != batches.ALL_PLAYED:
            self._refuse(row, int(np.asarray(actions)[row]))
        return self._with(following, self._sets, known)

    def _refuse(self, row: int, action: int) -> NoReturn:
        try:
            self[row]._legal(action)
        except StayAliveError as error:
            raise IllegalMoveError(f"row {row}: {error}") from None
        raise AssertionError("a batch and a position disagree on the rules")

    def random_actions(self, seed: int | None = None) -> NDArray[np.int64]:
        """A legal action for each game, all equally likely. A finished game gets 0."""
        actions = np.empty(len(self), np.int64)
        batches.draw_actions(layout_of(self._like), self._states, self._sets, _generator(seed), actions)
        return actions

    def restart(self, seed: int | None = None, *, where: ArrayLike | None = None) -> "Batch":
        """The games, with fresh starts in place of those that are finished, and those that `where` marks."""
        states = self._states.copy()
        if where is not None:
            mask = as_array("where", where, (len(self),))
            refuse_rows((mask != 0) & (mask != 1), "where must be True or False for each game, unlike row {}")
            states[mask == 1, _HAND] = states[mask == 1, _ALIVE] = 0  # Such a game is over.
        sets = self._sets.copy() if self._deals_sets else self._sets
        return self._with(states, sets, self._known.copy() if self.is_hidden else self._known)._refilled(seed)

    def _refilled(self, seed: int | None) -> "Batch":
        (marbles, placed), like = self._fresh, self._like
        hands = check_hands(like.board.marbles, self.players, marbles)
        hand = int.from_bytes(bytes(hands), "little")
        start = State(0, 0, 0, 0, _NO_LAST_MOVES >> 8 * (4 - self.players), hand, 0, 2**self.players - 1)
        deal = batches.Deal(
            start[:], placed, _strip_words(like.board.width * self._deals_sets), _generator(seed)
        )
        arrays = layout_of(like), self._states, self._sets, self._known
        row, spare = 0, -1
        while (row := batches.start_afresh(*arrays, deal, row, spare)) < len(self):
            board = self._board_of(row)
            if self._deals_sets:
                board = with_room(board, sum(hands))
                self._sets[row] = set_words(layout_of(on_board(like, board)))
            spare = pack_setting(random_notches(board, hands, Random(int(deal.generator[0]))))
        return self

    def observe(self) -> NDArray[np.float32]:
        """Each game's `to_array`, with the mover's planes first. A slot that is not known is ½."""
        shape = planes_shape(self._like.board.height, self._like.board.width, self.players)
        check_room(4 * len(self) * shape[0] * shape[1] * shape[2], f"the planes of {len(self):,} games")
        return planes_of_each(
            layout_of(self._like), self._states, self._known if self.is_hidden else self._sets, shape
        )

    def _row(self, row: int) -> Any:
        position = position_of(State._make(self._states[row].tolist()), self._like)
        position = on_board(position, self._board_of(row))
        if not self.is_hidden:
            return position
        blank = Looks(position.board.height, position.board.width, marbles=position.board.marbles)
        return BlindGame.of(position, with_evidence(blank, evidence_of(blank).with_words(self._known[row])))

    def __len__(self) -> int:
        return len(self._states)

    def __iter__(self) -> Iterator[Position]:
        return map(self._row, range(len(self)))

    @overload
    def __getitem__(self, rows: int | np.integer[Any]) -> Position: ...

    @overload
    def __getitem__(self, rows: slice | ArrayLike) -> "Batch": ...

    def __getitem__(self, rows: Any) -> "Position | Batch":
        """A row is a Position, or a BlindGame if hidden. A slice, a mask or an array gives a Batch."""
        size = len(self)
        if isinstance(rows, slice):
            try:
                return self._rows(rows)
            except (TypeError, ValueError) as error:
                raise StayAliveError(f"{quoted(rows)} is no slice of a batch: {error}") from None
        if not hasattr(rows, "__len__") or isinstance(rows, str) or getattr(rows, "shape", None) == ():
            row = whole_number("a row", rows, -size, size - 1, RowError)
            return self._row(row)
        if len(rows) and all(isinstance(item, bool | np.bool_) for item in (rows[0], rows[-1])):
            return self._rows(as_array("a mask", rows, (size,)) != 0)
        chosen = as_array("rows", rows, (len(rows),), whole=True)
        refuse_rows(
            (chosen < -size) | (chosen >= size),
            f"the batch has {size:,} games, and row {{}} of the index names none of them",
        )
        check_room(len(chosen) * _BYTES_A_GAME, f"a batch of {len(chosen):,} games")
        return self._rows(chosen)

    def __setattr__(self, name: str, _: object) -> NoReturn:
        raise AttributeError(f"a Batch is immutable, so {name} cannot be set")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Batch):
            return NotImplemented
        pairs = zip(self._arrays(), other._arrays(), strict=True)
        return _game_of(self._like) == _game_of(other._like) and all(np.array_equal(*pair) for pair in pairs)

    def _arrays(self) -> tuple[Array, Array, Array]:
        sets = self._sets if len(self._sets) else np.tile(set_words(layout_of(self._like)), (len(self), 1))
        return self._states, sets, self._known

    __hash__ = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._like, self._states, self._fresh, self._sets, self._known, self._deals_sets)

    def __repr__(self) -> str:
        sets = "hidden sets" if self.is_hidden else "a set for each game" if len(self._sets) else None
        board = sets or f"the board {label_of(self._like.board)}"
        return f"<Batch of {len(self):,} with {board}, {self.rules} rules and {self.players} players>"


class RowError(StayAliveError, IndexError):
    """A row that a batch lacks."""


def _position_in(row: int, item: Position | str) -> Position:
    try:
        return as_position(item)
    except StayAliveError as error:
        raise type(error)(f"row {row}: {error}") from None


def _game_of(position: Position) -> str:
    size = f"{position.board.height}×{position.board.width}"
    return f"a {size} board, {position.rules} rules and {position.players} players"


def states_of(batch: Batch) -> Array:
    """A batch's states, as compiled code takes them. They are not to be changed."""
    return batch._states


def batch_of(states: Array, like: Position) -> Batch:
    return Batch._of(like, states, (like.board.marbles, False))


def like_of(batch: Batch) -> Position:
    """A position with its board, rules and seats. Even an empty batch has one."""
    return batch._like


@cache
def _strip_words(cells: int) -> Array:
    """The toy-like strips, with a bit for each hole. A line without cells has none."""
    strips = toy_strips(cells) if cells else ()
    return np.array([int(strip[::-1].replace("x", "0").replace("o", "1"), 2) for strip in strips], np.int64)


def by_set(batch: Batch) -> Iterator[tuple[Array, Batch]]:
    """For work that needs the holes: the rows of each set, and those games as a batch of one board."""
    if batch.is_hidden:
        raise StayAliveError("a hidden batch has no exact values: make it without hidden")
    groups = dict[bytes, list[int]]()
    for row, holes in enumerate(batch._sets):
        groups.setdefault(holes.tobytes(), []).append(row)
    for rows in groups.values():
        like = on_board(batch._like, batch._board_of(rows[0]))
        yield np.array(rows), Batch._of(like, batch._states[rows], batch._fresh)
    if not groups:
        yield np.arange(len(batch)), batch


def seen_by_row(batch: Batch) -> list[bytes]:
    """All that the players of each game know, as a key."""
    return list(
        map(bytes, np.hstack([batch._states, batch._known] if batch.is_hidden else batch._arrays()[:2]))
    )


def hidden_batch_of(game: BlindGame, size: int, seed: int) -> Batch:
    """So many copies of a blind game, each on a set that is drawn from those that fit."""
    like = on_board(game, game._board)
    sets = strips_as_words(sample_strips(game._knowledge, size, seed), like.board.height, like.board.width)
    if game._knowledge.misfit:
        raise StayAliveError("evaluate needs a game whose answers do not clash: mend the slip first")
    states, known = (
        np.tile(words, (size, 1)) for words in (np.array(state_of(game), np.int64), game._odds.known)
    )
    return Batch._of(like, states, (like.board.marbles, False), sets, known)
