"""stayalive play"""

from typing import TYPE_CHECKING, Any, cast

import click

from ..errors import NotationError, StayAliveError
from ..game.board import Board
from ..notation.files import naming_file
from ..notation.text import LONGEST_RECORD
from ..runtime.limits import MOVE_SECONDS
from . import options
from .output import note_missing_locks

if TYPE_CHECKING:
    from ..game.record import Game
    from ..hidden.blind import BlindGame
    from ..hidden.looks import Looks


def _read_game(
    text: str, path: str | None, board: "Board | Looks | None", rules: str | None
) -> "BlindGame | Game":
    from ..game.record import Game
    from ..hidden.blind import blind_game_in

    with naming_file(path):
        known = cast(Board | None, board)
        return blind_game_in(text, board, rules) or Game.parse(text, board=known, rules=rules)


@click.command("play", cls=options.TakesPosition)
@click.argument("words", nargs=-1, metavar="[POSITION]")
@click.option(
    "--seats",
    metavar="A,B,...",
    help="human or an engine, for each player; by default the record's, or you against auto.",
)
@click.option("--names", metavar="A,B,...", help="What to call the players.")
@click.option("--resume", metavar="FILE", help="Go on from this game record.")
@click.option("--save", metavar="FILE", help="Keep the record in this file after every move.")
@options.board_or_looks_and_rules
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
    save: str | None,
    board: "Board | Looks | None",
    rules: str | None,
    players: int | None,
    marbles: int | tuple[int, ...] | None,
    notches: str | None,
    placed: bool,
    **settings: Any,
) -> None:
    """Play in the terminal: any mix of people and engines.

    At the prompt, type a move, or: hint, undo, moves, save FILE, help, quit.
    """
    from ..game.position import Position
    from ..game.record import Game
    from ..notation.files import read_text
    from ..study.sittings import Sitting, seats_of
    from .dialogue import converse

    seated = seats.replace(",", " ").split() if seats else None
    sets_up = placed or any(value is not None for value in (players, marbles, notches))
    if sum((bool(words), resume is not None, sets_up)) > 1:
        raise StayAliveError(
            "give one of: a position, --resume, or --players, --marbles, --notches and --placed"
        )
    if save is not None:
        options.check_output(save)
    text = (
        read_text(resume, LONGEST_RECORD, NotationError)
        if resume is not None
        else words and options.position_text(words)
    )
    players = (len(seated) if seated else 2) if players is None else players
    if not words and resume is None and not isinstance(board, Board | None):
        from .blind_dialogue import ask_for_start

        if placed:
            raise StayAliveError("at a real table the players place the marbles, so leave out --placed")
        text = ask_for_start(board, players, marbles, notches)
    game = _read_game(text or "", resume, board, rules) if text or words or resume is not None else None
    if not isinstance(game, Game | None):
        from .blind_dialogue import BlindDialogue

        del settings["ply_cap"]  # Someone must say what each slide shows, so the game cannot run away.
        BlindDialogue(game, seated, None if names is None else names.split(","), save, settings).run()
        return
    assert isinstance(board, Board | None)  # Looks always give a blind game.
    if game is None:
        seed, rules = settings["seed"], rules or "standard"
        game = Game(
            Position.new(
                board,
                players=players,
                marbles=marbles,
                notches=notches,
                seed=seed,
                rules=rules,
                placed=placed,
            )
        )
    sitting = Sitting(
        game, seated or seats_of(game), names=None if names is None else names.split(","), **settings
    )
    if words:
        note_missing_locks(game.end, words[0])
    converse(sitting, save)
