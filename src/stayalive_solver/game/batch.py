"""Many games, held and stepped as arrays."""

import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from random import Random
from typing import Any, NoReturn, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import IllegalMoveError, StayAliveError, quoted
from ..native.jit import Array
from ..rules import batches
from ..rules.rules import NO_LAST_MOVE, STATE_WORDS, State
from ..rules.states import planes_of_each, planes_shape, signed
from ..runtime.limits import check_room, check_seed, listed, whole_number
from .board import Board, BoardLike, label_of, random_kind
from .conversion import layout_of, position_of, state_of
from .packing import Marbles, check_hands, pack_setting
from .position import Position, as_position
from .setup import random_notches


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
    seed = int.from_bytes(os.urandom(8)) if seed is None else check_seed(seed) or 0
    return np.array([signed(seed * 0x9E3779B97F4A7C15)], np.int64)


class Batch:
    """Immutable games of one board, rule set and number of players. Make one with `new` or `of`.

    Rows count from 0, as in NumPy, and players from 1.
    """

    _like: Position
    _states: Array
    _fresh: tuple[Marbles, bool]  # what `restart` deals: the marbles, and whether they are placed

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make a Batch with Batch.new or Batch.of")

    @classmethod
    def _of(cls, like: Position, states: Array, fresh: tuple[Marbles, bool]) -> "Batch":
        batch = object.__new__(cls)
        batch.__dict__.update(_like=like, _states=states, _fresh=fresh)
        return batch

    def _with(self, states: Array) -> "Batch":
        return self._of(self._like, states, self._fresh)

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
    ) -> "Batch":
        """`size` random starts, with `marbles` each in hand, or `placed` at random.

        A batch has one board, so the board `random` is one set for all of its games.

        >>> len(Batch.new("travel", size=64, seed=1))
        64
        """
        set_seed = seed if random_kind(board) else 0
        like = Position.new(board, players=players, marbles=marbles, rules=rules, seed=set_seed)
        size = whole_number("size", size, 0)
        check_room(size * _BYTES_A_GAME, f"a batch of {size:,} games")
        # A row of zeros is a game that is over.
        return cls._of(like, np.zeros((size, STATE_WORDS), np.int64), (like.hand, bool(placed)))._refilled(
            seed
        )

    @classmethod
    def of(cls, positions: "Iterable[Position | str]") -> "Batch":
        """`restart` then deals the board's own number of marbles, in hand."""
        if isinstance(positions, Batch):
            return positions
        given = [_position_in(row, item) for row, item in enumerate(listed("positions", positions))]
        if not given:
            raise StayAliveError("a batch needs at least one position, to take its board from")
        for row, position in enumerate(given):
            if (position.board, position.rules, position.players) != (
                given[0].board,
                given[0].rules,
                given[0].players,
            ):
                raise StayAliveError(
                    f"row {row} has {_game_of(position)}, but row 0 has {_game_of(given[0])}"
                )
        check_room(len(given) * _BYTES_A_GAME, f"a batch of {len(given):,} games")
        return cls._of(
            given[0], np.array([state_of(each) for each in given], np.int64), (given[0].board.marbles, False)
        )

    @property
    def board(self) -> Board:
        """The board of all the games."""
        return self._like.board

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
        check_room(len(self) * self.board.actions, f"the masks of {len(self):,} games")
        legal = np.zeros((len(self), self.board.actions), np.bool_)
        batches.mark_legal(layout_of(self._like), self._states, legal)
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
        chosen, following = (
            as_array("actions", actions, (len(self),), whole=True),
            np.empty_like(self._states),
        )
        if (
            row := batches.play_each(layout_of(self._like), self._states, chosen, following)
        ) != batches.ALL_PLAYED:
            self._refuse(row, int(np.asarray(actions)[row]))
        return self._with(following)

    def _refuse(self, row: int, action: int) -> NoReturn:
        try:
            self[row].play(action)
        except StayAliveError as error:
            raise IllegalMoveError(f"row {row}: {error}") from None
        raise AssertionError("a batch and a position disagree on the rules")

    def random_actions(self, seed: int | None = None) -> NDArray[np.int64]:
        """A legal action for each game, all equally likely. A finished game gets 0."""
        actions = np.empty(len(self), np.int64)
        batches.draw_actions(layout_of(self._like), self._states, _generator(seed), actions)
        return actions

    def restart(self, seed: int | None = None, *, where: ArrayLike | None = None) -> "Batch":
        """The games, with fresh starts in place of those that are finished, and those that `where` marks."""
        states = self._states.copy()
        if where is not None:
            mask = as_array("where", where, (len(self),))
            refuse_rows((mask != 0) & (mask != 1), "where must be True or False for each game, unlike row {}")
            states[mask == 1, _HAND] = states[mask == 1, _ALIVE] = 0  # Such a game is over.
        return self._with(states)._refilled(seed)

    def _refilled(self, seed: int | None) -> "Batch":
        (marbles, placed), generator, row, spare = self._fresh, _generator(seed), 0, -1
        hands = check_hands(self.board.marbles, self.players, marbles)
        hand = int.from_bytes(bytes(hands), "little")
        start = State(0, 0, 0, 0, _NO_LAST_MOVES >> 8 * (4 - self.players), hand, 0, 2**self.players - 1)
        layout = layout_of(self._like)
        while (
            row := batches.start_afresh(layout, self._states, row, start[:], placed, spare, generator)
        ) < len(self):
            spare = pack_setting(random_notches(self.board, hands, Random(int(generator[0]))))
        return self

    def observe(self) -> NDArray[np.float32]:
        """Each game's `to_array`, with the mover's planes first."""
        shape = planes_shape(self.board.height, self.board.width, self.players)
        check_room(4 * len(self) * shape[0] * shape[1] * shape[2], f"the planes of {len(self):,} games")
        return planes_of_each(layout_of(self._like), self._states, shape)

    def __len__(self) -> int:
        return len(self._states)

    def __iter__(self) -> Iterator[Position]:
        return (position_of(State._make(row.tolist()), self._like) for row in self._states)

    @overload
    def __getitem__(self, rows: int | np.integer[Any]) -> Position: ...

    @overload
    def __getitem__(self, rows: slice | ArrayLike) -> "Batch": ...

    def __getitem__(self, rows: Any) -> "Position | Batch":
        """A row is a Position. A slice, a mask or an array of rows is a Batch."""
        size = len(self)
        if isinstance(rows, slice):
            try:
                return self._with(self._states[rows].copy())
            except (TypeError, ValueError) as error:
                raise StayAliveError(f"{quoted(rows)} is no slice of a batch: {error}") from None
        if not hasattr(rows, "__len__") or isinstance(rows, str) or getattr(rows, "shape", None) == ():
            row = whole_number("a row", rows, -size, size - 1, RowError)
            return position_of(State._make(self._states[row].tolist()), self._like)
        if len(rows) and all(isinstance(item, bool | np.bool_) for item in (rows[0], rows[-1])):
            return self._with(self._states[as_array("a mask", rows, (size,)) != 0])
        chosen = as_array("rows", rows, (len(rows),), whole=True)
        refuse_rows(
            (chosen < -size) | (chosen >= size),
            f"the batch has {size:,} games, and row {{}} of the index names none of them",
        )
        check_room(len(chosen) * _BYTES_A_GAME, f"a batch of {len(chosen):,} games")
        return self._with(self._states[chosen])

    def __setattr__(self, name: str, _: object) -> NoReturn:
        raise AttributeError(f"a Batch is immutable, so {name} cannot be set")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Batch):
            return NotImplemented
        is_one_game = (self.board, self.rules, self.players) == (other.board, other.rules, other.players)
        return is_one_game and np.array_equal(self._states, other._states)

    __hash__ = None  # type: ignore[assignment]

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._like, self._states, self._fresh)

    def __repr__(self) -> str:
        return f"<Batch of {len(self):,} with {_game_of(self._like)}>"


class RowError(StayAliveError, IndexError):
    """A row that a batch lacks."""


def _position_in(row: int, item: Position | str) -> Position:
    try:
        return as_position(item)
    except StayAliveError as error:
        raise type(error)(f"row {row}: {error}") from None


def _game_of(position: Position) -> str:
    return f"the board {label_of(position.board)}, {position.rules} rules and {position.players} players"


def states_of(batch: Batch) -> Array:
    """A batch's states, as compiled code takes them. They are not to be changed."""
    return batch._states


def batch_of(states: Array, like: Position) -> Batch:
    return Batch._of(like, states, (like.board.marbles, False))


def like_of(batch: Batch) -> Position:
    """A position with its board, rules and seats. Even an empty batch has one."""
    return batch._like
