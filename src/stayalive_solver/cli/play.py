"""stayalive play"""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from ..errors import NotationError, StayAliveError
from ..game.board import Board, is_unknown
from ..notation.text import LONGEST_RECORD
from ..runtime.limits import MOVE_SECONDS
from . import options
from .output import note_missing_locks, say

if TYPE_CHECKING:
    from ..game.looks import Looks
    from ..game.record import Game
    from ..game.referee import AnyGame
    from ..study.set_files import SetFile


@click.command("play", cls=options.TakesPosition)
@click.argument("words", nargs=-1, metavar="[POSITION]")
@click.option(
    "--seats",
    metavar="A,B,...",
    help="human or an engine, for each player; by default the record's, or you against auto.",
)
@click.option("--names", metavar="A,B,...", help="What to call the players.")
@click.option("--resume", metavar="FILE", help="Go on from this game record.")
@click.option(
    "--save",
    metavar="FILE",
    multiple=True,
    help="Keep the record in this file after every move, or your set in a .toml file. It may come twice.",
)
@click.option("--replace", is_flag=True, help="Let --save replace a file that holds another game or set.")
@options.any_board_and_rules
@click.option(
    "--at-table", "follows_toy", is_flag=True, help="Follow a game on your toy, even if its set is confirmed."
)
@click.option(
    "--confirm", is_flag=True, help="Play no game, but look at your toy until its set is confirmed."
)
@options.hidden
@click.option("--hints", is_flag=True, help="Give hints at every turn, and say when a move threw value away.")
@click.option("--players", type=int, metavar="N", help="2, 3 or 4; by default one for each seat.")
@options.marbles
@options.notches
@options.placed
@options.seconds(f"The engines' time for each move: {MOVE_SECONDS:g} by default.")
@options.nodes
@options.seed("Seeds the start and the engines.")
@options.ply_cap
@options.store_to_read
def command(
    words: tuple[str, ...],
    seats: str | None,
    names: str | None,
    resume: str | None,
    save: tuple[str, ...],
    replace: bool,
    board: "Board | Looks | str | None",
    rules: str | None,
    follows_toy: bool,
    confirm: bool,
    hints: bool,
    **settings: Any,
) -> None:
    """Play in the terminal: any mix of people and engines, or a game on your own toy.

    At the prompt, type a move, or: hint, undo, moves, game, save FILE, help, quit.
    """
    from ..game.blind import BlindGame, with_identity
    from ..game.looks import Looks
    from ..notation.files import read_text
    from ..study.set_files import SetFile
    from ..study.sittings import Sitting, seats_of
    from . import own_set
    from .dialogue import Dialogue, check_record_file
    from .prompts import Leaving

    set_path, record_path = _files_in(save)
    seated = list(map(options.player_named, seats.replace(",", " ").split())) if seats else None
    deal = {name: settings.pop(name) for name in ("players", "marbles", "notches", "placed")}
    sets_up = deal["placed"] or any(deal[name] is not None for name in ("players", "marbles", "notches"))
    if sum((bool(words), resume is not None, sets_up)) > 1:
        raise StayAliveError(
            "give one of: a position, --resume, or --players, --marbles, --notches and --placed"
        )
    if deal["players"] is None:
        deal["players"] = len(seated) if seated else 2
    looks = board if isinstance(board, Looks) else None
    set_file = SetFile(options.board_file(), looks)
    is_on_toy = follows_toy or confirm or is_unknown(board) or (looks is not None and not looks.is_confirmed)

    game: AnyGame
    with suppress(Leaving):
        if confirm:
            _confirm(board, set_file, set_path or record_path, replace)
            return
        if record_path is not None:
            options.check_output(record_path)
        if set_path is not None:
            options.check_output(set_path, but_for=set_file.path)
        if words or resume is not None:
            text = (
                options.position_text(words)
                if resume is None
                else read_text(resume, LONGEST_RECORD, NotationError)
            )
            game = options.read_game(
                text, resume, _looks_of(board, None) if follows_toy else board, rules, lenient=True
            )
        elif is_on_toy:
            if deal.pop("placed"):
                raise StayAliveError("at a real table the players place the marbles, so leave out --placed")
            game = own_set.ask_for_start(_looks_of(board, deal["notches"]), rules=rules, **deal)
        else:
            game = _dealt(board, rules or "standard", settings["seed"], deal)
        if set_path is not None and not isinstance(game, BlindGame):
            raise StayAliveError("a .toml file keeps the looks at a real toy, but this game is on the screen")
        if record_path is not None and not replace:
            check_record_file(record_path, game, resume)
        if isinstance(game, BlindGame) and (set_path or set_file.path):
            game = with_identity(game)
        if isinstance(game, BlindGame) and set_path is not None:
            set_file.save_as(set_path, game.looks, replace)
        sitting = Sitting(
            game, seated or seats_of(game), names=None if names is None else names.split(","), **settings
        )
        if words:
            note_missing_locks(game.end, words[0])
        Dialogue(sitting, record_path, resume, set_file, hints).run()


def _files_in(save: tuple[str, ...]) -> tuple[str | None, str | None]:
    """The set's file, and the record's."""
    sets = [path for path in save if path.lower().endswith(".toml")]
    records = [path for path in save if path not in sets]
    if sets[1:] or records[1:]:
        raise StayAliveError("--save takes one file for the record, and one .toml file for the set")
    return next(iter(sets), None), next(iter(records), None)


def _looks_of(board: "Board | Looks | str | None", notches: str | None) -> "Looks":
    """What is known of the toy. If nothing is, the notches give its size, or else the person does."""
    from ..game.looks import Looks, blank_looks, looks_of_board
    from ..notation.words import read_notches
    from .own_set import ask_for_size

    if isinstance(board, Board | Looks):
        return board if isinstance(board, Looks) else looks_of_board(board)
    if board is not None and not is_unknown(board):
        raise StayAliveError(
            f"the board {board} is drawn by chance, so it is not your toy: use --board unknown"
        )
    return ask_for_size() if notches is None else blank_looks(*map(len, read_notches(notches)))


def _confirm(
    board: "Board | Looks | str | None", set_file: "SetFile", save: str | None, replace: bool
) -> None:
    from .own_set import confirm

    if save is None and set_file.path is None:
        raise StayAliveError(
            "the looks need a file: give --save my-set.toml, or --board with your set's file"
        )
    looks = _looks_of(board, None)
    if save is not None:
        options.check_output(save, but_for=set_file.path)
        set_file.save_as(save, looks, replace)
    confirm(looks, set_file)


def _dealt(board: "Board | Looks | str | None", rules: str, seed: int | None, deal: dict[str, Any]) -> "Game":
    from ..game.looks import Looks
    from ..game.position import Position
    from ..game.record import Game

    if isinstance(board, Looks):
        say("This game is on the screen. To follow one on the toy itself, add --at-table.")
        board = board.board
    return Game(Position.new(board, seed=seed, rules=rules, **deal))
