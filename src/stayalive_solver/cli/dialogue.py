"""The conversation of `stayalive play`."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

import click

from ..errors import StayAliveError
from ..game.move import Move
from ..game.record import _Annotated
from ..notation.files import as_path
from ..notation.notes import MARKS
from ..notation.text import LONGEST_LINE, clean, counted, plain, printable, with_names
from ..study.sittings import NOTICE, Sitting
from ..views.captions import board_note, events, heading
from ..views.reports import advice, hints_text
from .options import check_output
from .output import board_text, say

_Game = TypeVar("_Game", bound=_Annotated)
HELP = """\
Place with a cell: r3c2 is row 3, column 2.
Slide with a slider and a direction: r3 left, or column 2 down.
For short, r3+ is left, r3- right, c2+ up, and c2- down.
A mark or a note may follow a move, as in r3+? # hasty, and a note may stand alone.
Or type: hint, undo, moves, save FILE, help, quit."""


def converse(sitting: Sitting, save: str | None) -> None:
    """However it ends, the record is printed."""
    lines, start = typed_lines(), sitting.game.start
    say("\n".join(filter(None, [heading(start.board, start.rules), board_note(start.board)])))
    if sitting.game.ending:
        say(f"The game was ended ({printable(sitting.game.ending)}). A move takes it up again.")
    try:
        while _goes_on(sitting, lines):
            if save is not None:
                sitting.game.save(save)
        if save is not None and (sitting.game.moves or not as_path(save).exists()):
            sitting.game.save(save)
    finally:
        say("\n# The record" + ("" if sitting.position.is_over else " so far, for --resume FILE"))
        say(str(sitting.game).rstrip())


def _goes_on(sitting: Sitting, lines: Iterator[str]) -> bool:
    """Make one change to the game, unless it ends here."""
    if sitting.position.is_over:
        _show(sitting)
        return sitting.can_undo and _takes_back(sitting, lines)
    if sitting.is_capped or (not sitting.has_person and sitting.is_standoff):
        _show(sitting)
        cap = f"stopped at the cap of {counted(sitting.ply_cap, 'ply', 'plies')}, with no winner"
        say(cap if sitting.is_capped else f"{NOTICE} {_sharing(sitting)}")
        sitting.end()
        return False
    if sitting.waits_for_person:
        return _take_turn(sitting, lines)
    _make(sitting, sitting.suggest().move)
    return True


def _takes_back(sitting: Sitting, lines: Iterator[str]) -> bool:
    """The last move may have been a slip of the finger."""
    while sitting.position.is_over:
        click.echo("the game is over: type undo, save FILE, or Enter to leave> ", nl=False)
        line = next(lines, "")
        if line.lstrip().startswith("#"):
            sitting.game = TypedMove.of(line).noted(sitting.game)
            return True
        if clean(line, "a move").split()[:1] not in (["undo"], ["save"]):
            return False
        try:
            _obey(sitting, line)
        except StayAliveError as error:
            _tell(sitting, str(error))
    return True


def _tell(sitting: Sitting, text: str) -> None:
    say(with_names(text, sitting.names))


def _show(sitting: Sitting) -> None:
    key = "  ".join(f"({player}) {name}" for player, name in enumerate(sitting.names, 1) if name)
    say(f"\n{key}" if key else "")
    _tell(sitting, board_text(sitting.position, header=False))


def _sharing(sitting: Sitting) -> str:
    *others, last = (sitting.names[player - 1] or f"player {player}" for player in sitting.position.alive)
    return f"The game ends here, shared by {', '.join(others)} and {last}."


def typed_lines() -> Iterator[str]:
    if sys.stdin is None:
        return
    if (
        hasattr(sys.stdin, "reconfigure") and sys.stdin.errors != "replace"
    ):  # It can be set only before a read.
        sys.stdin.reconfigure(errors="replace")
    while line := sys.stdin.readline(LONGEST_LINE):
        if not sys.stdin.isatty():
            say(printable(line.strip()[:200]))
        yield line


def _make(sitting: Sitting, move: Move) -> None:
    before = sitting.position
    sitting.play(move)
    happened = events(before, before.play(move))
    played = ", and ".join([f"player {before.turn} plays {advice(move)}", *happened[:1]])
    _tell(sitting, "\n".join([played, *happened[1:]]))


def _take_turn(sitting: Sitting, lines: Iterator[str]) -> bool:
    """Ask until the game changes. False if the person leaves."""
    _show(sitting)
    game, is_standoff = sitting.game, sitting.is_standoff
    if is_standoff:
        say(f"{NOTICE} Type end to share the game, or play on.")
    while sitting.game is game:
        click.echo(
            with_names(f"player {sitting.position.turn}, your move (or help)> ", sitting.names), nl=False
        )
        line = next(lines, "quit")
        try:
            if clean(line, "a move") in ("quit", "q", "exit"):
                return False
            if clean(line, "a move") == "end":
                if not is_standoff:
                    raise StayAliveError(
                        "end is for a stand-off, and this is none: type quit to leave the game"
                    )
                say(_sharing(sitting))
                sitting.end()
                return False
            _obey(sitting, line)
        except StayAliveError as error:
            _tell(sitting, str(error))
    return True


def path_to_save(line: str) -> str:
    """The file that a typed `save FILE` names."""
    path = plain(line).strip()[len("save") :].strip().strip("\"'")
    if not path:
        raise StayAliveError("name the file: save game.txt")
    check_output(path)
    return path


class TypedMove(NamedTuple):
    """The parts of a line such as `r1-? # hasty`."""

    move: str
    mark: str
    comment: str

    @classmethod
    def of(cls, line: str) -> "TypedMove":
        code = clean(line, "a move")
        mark = re.search(r"[!?]+(?=:|$)", code)
        if mark and mark[0] not in MARKS:
            raise StayAliveError(f"a mark is one of {' '.join(MARKS)}")
        move = code[: mark.start()] + code[mark.end() :] if mark else code
        return cls(move.strip(), mark[0] if mark else "", printable(line.partition("#")[2].strip()))

    def noted(self, game: _Game) -> _Game:
        """The game with this mark and comment added to its last move."""
        if not (self.mark or self.comment):
            return game
        last = len(game.moves)
        comment = "\n".join(filter(None, [game.comments.get(last), self.comment]))
        return game.annotate(last, comment=comment, mark=self.mark or None)


def _obey(sitting: Sitting, line: str) -> None:
    word = clean(line, "a move")
    if word in ("help", "?"):
        say(HELP)
    elif word == "moves":
        say(" ".join(map(str, sitting.position.legal_moves())))
    elif word == "undo":
        sitting.undo()
    elif word == "hint":
        _tell(sitting, hints_text(sitting.hints()))
    elif word.split()[:1] == ["save"]:
        sitting.game.save(path := path_to_save(line))
        say(f"saved; go on later with: stayalive play --resume {printable(path)}")
    else:
        typed = TypedMove.of(line)
        if typed.move:
            _make(sitting, Move.parse(typed.move if typed.mark else line))
        sitting.game = typed.noted(sitting.game)
