"""The arguments and options that commands share."""

import os
import sys
from collections.abc import Callable
from importlib import import_module
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import click

from ..errors import NotationError, StayAliveError, quoted
from ..game.board import Board, as_board, is_unknown, names_a_file, random_kind
from ..notation.files import FilePath, as_path, check_writable, naming_file, open_input, read_lines, read_text
from ..notation.text import LONGEST_RECORD
from ..notation.words import EXAMPLE, HOUSE_RULES, read_marbles
from ..runtime import limits
from .output import warn

if TYPE_CHECKING:
    from ..game.looks import Looks
    from ..game.position import Position
    from ..game.referee import AnyGame
    from ..game.situation import Situation
    from ..study.sittings import Player

Decorator = Callable[[Any], Any]

BOARD_FILE = "the board file"
_QUOTE_IT = f'a position is one argument, so put it in quotes: "{EXAMPLE}"'


class TakesPosition(click.Command):
    """Recognises the `-,-` of a position that was not quoted."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            if error.option_name.startswith("-,"):
                raise NotationError(_QUOTE_IT) from None
            raise


def position_text(words: tuple[str, ...]) -> str:
    if len(words) > 1:
        raise NotationError(_QUOTE_IT)
    if not words:
        raise NotationError(f'give a position, such as "{EXAMPLE}"; stayalive new prints one')
    return words[0]


def read_position(words: tuple[str, ...], board: Board | None, rules: str | None) -> "Position":
    text = position_text(words)
    from ..game.position import as_position

    return as_position(text, board, rules)


def read_situation(
    words: tuple[str, ...], board: "Board | Looks | str | None", rules: str | None
) -> "tuple[Situation, str]":
    """What its players see of a position or a game. If it is a saved record, its text comes too."""
    from ..game.referee import for_players

    text, path = position_text(words), None
    if os.path.isfile(text):  # noqa: PTH113 - Path.is_file raises an error for a text that is too long.
        text, path = read_text(note_input("the record", text), LONGEST_RECORD, NotationError), text
    # Where a set's file is given, a clash is for the suspects to explain.
    return for_players(read_game(text, path, board, rules, lenient=board_file() is not None)).end, text


def read_game(
    text: str, path: str | None, board: "Board | Looks | str | None", rules: str | None, lenient: bool = False
) -> "AnyGame":
    from ..game import referee

    with naming_file(path):
        return referee.read_game(text, board, rules, lenient)


def read_positions(path: str, board: Board | None, rules: str | None) -> list["Position"]:
    """One a line."""
    from ..game.position import Position

    positions = []
    with open_input(path) as stream:
        for number, line in read_lines(stream):
            try:
                positions.append(Position.parse(line, board=board, rules=rules))
            except StayAliveError as error:
                raise type(error)(f"{quoted(path, 200)}, line {number}: {error}") from None
    return positions


def note_input(what: str, path: str) -> str:
    """Remember a file that this run reads, so that no output replaces it."""
    click.get_current_context().meta.setdefault("inputs", []).append((what, path))
    return path


def check_output(path: str, but_for: FilePath | None = None) -> None:
    """`but_for` is an input that it may be."""
    inputs = click.get_current_context().meta.get("inputs", ())
    check_writable(path, [(what, source) for what, source in inputs if source != but_for])


def player_named(name: str) -> "Player":
    """An engine's name as it is, or the function that `module:function` names."""
    module, colon, function = name.rpartition(":")
    if not colon:
        return name
    sys.path.append(os.curdir)  # A program that is not started by `python -m` would not look there.
    try:
        player = attrgetter(function)(import_module(module))
    except Exception as error:
        raise StayAliveError(
            f"cannot load the engine {quoted(name)}: {type(error).__name__}: {error}"
        ) from None
    if not callable(player):
        raise StayAliveError(f"the engine {quoted(name)} is not a function")
    return player


def warn_of_suffix(path: str, kind: str, usual: tuple[str, ...]) -> None:
    """A name such as f.png promises another format than the file gets."""
    if as_path(path).suffix.lower() not in ("", *usual):
        warn(f"{quoted(path, 200)} will hold {kind}, whatever its name says: the usual ending is {usual[0]}")


def _read_board(text: str) -> Board:
    return as_board(note_input(BOARD_FILE, text) if names_a_file(text) else text)


def _read_board_to_deal(text: str) -> Board | str:
    return random_kind(text) or _read_board(text)


def _read_board_or_looks(text: str) -> "Board | Looks | str":
    if is_unknown(text):
        return text
    if not names_a_file(text):
        return as_board(text)
    from ..game.looks import Looks

    return Looks.load(note_input(BOARD_FILE, text))


def _read_any_board(text: str) -> "Board | Looks | str":
    return random_kind(text) or _read_board_or_looks(text)


def board_file() -> str | None:
    """The file that --board names, if it names one."""
    return dict(click.get_current_context().meta.get("inputs", ())).get(BOARD_FILE)


def _converted(convert: Callable[[str], Any]) -> Callable[[Any, Any, str | None], Any]:
    return lambda _context, _parameter, text: None if text is None else convert(text)


def _together(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def seconds(purpose: str) -> Decorator:
    return click.option("--seconds", type=float, metavar="S", help=purpose)


def for_each_engine(flag: str, kind: Callable[[str], float], letter: str, purpose: str) -> Decorator:
    def convert(text: str) -> object:
        try:
            values = [None if part.strip() in ("", "-") else kind(part) for part in text.split(",")]
        except ValueError:
            raise click.BadParameter(f"{quoted(text)} is not a number, or a list such as 100,1000") from None
        return values if len(values) > 1 else values[0]

    purpose += " A list gives each engine its own, with - for none."
    return click.option(flag, metavar=f"{letter}[,{letter}...]", callback=_converted(convert), help=purpose)


def seed(purpose: str, default: int | None = None) -> Decorator:
    return click.option("--seed", type=int, default=default, metavar="N", help=purpose)


position = click.argument("words", nargs=-1, metavar="POSITION")


def _board_and_rules(read: Callable[[str], object], more: str = "") -> Decorator:
    boards = f"travel, classic, mini{more} or a board file."
    rules = f"standard (the default), or any of {', '.join(HOUSE_RULES)} and first-slide-N, joined by +."
    return _together(
        click.option("--board", metavar="NAME|FILE", callback=_converted(read), help=boards),
        click.option("--rules", metavar="NAME", help=rules),
    )


board_and_rules = _board_and_rules(_read_board)
board_to_deal_and_rules = _board_and_rules(_read_board_to_deal, ", random, random-7x7")
board_or_looks_and_rules = _board_and_rules(_read_board_or_looks, ", unknown")
any_board_and_rules = _board_and_rules(_read_any_board, ", random, random-7x7, unknown")
marbles = click.option(
    "--marbles",
    metavar="N[,N...]",
    callback=_converted(read_marbles),
    help="Marbles for every player, or for each, as in 3,4; by default the board's.",
)
players = click.option("--players", type=int, default=2, show_default=True, metavar="N", help="2, 3 or 4.")
notches = click.option("--notches", metavar="ROWS/COLUMNS", help="The sliders' setting, such as 131/212.")
placed = click.option("--placed", is_flag=True, help="Place the marbles at random.")
hidden = click.option("--hidden", is_flag=True, help="Keep the holes secret from every player.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
memory = click.option(
    "--memory",
    metavar="SIZE",
    callback=_converted(limits.parse_size),
    help="The memory limit, such as 512M or 2G.",
)
threads = click.option(
    "--threads", type=int, metavar="N", help="How many threads; by default one for each core."
)
workers = click.option(
    "--workers", type=int, metavar="N", help="How many work at once; by default one for each core."
)
nodes = click.option(
    "--nodes", type=int, metavar="N", help="A budget of nodes in place of time, for repeatable moves."
)
all_moves = click.option("--all-moves", is_flag=True, help="Solve every move, not only the best.")
_note_store = _converted(lambda path: note_input("the store", path))
store = click.option(
    "--store",
    metavar="FILE",
    callback=_note_store,
    help="Keep proofs in this SQLite file, and resume from it.",
)
store_to_read = click.option(
    "--store", metavar="FILE", callback=_note_store, help="Read this proof store as an opening book."
)
cluster = click.option("--cluster", metavar="ADDRESS", help="Share the work out on this Dask scheduler.")
ply_cap = click.option(
    "--ply-cap",
    type=int,
    default=limits.PLY_CAP,
    show_default=True,
    metavar="N",
    help="Cut engines' games off here.",
)
