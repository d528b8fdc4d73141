"""The conversation of `stayalive play` at a real table, where it asks what each slide shows."""

from collections.abc import Sequence
from typing import Any

import click

from ..engines.choice import BestMove
from ..errors import StayAliveError
from ..game.move import Move, slider_in_words
from ..game.packing import Marbles, check_hands
from ..hidden.blind import BlindGame
from ..hidden.looks import Looks
from ..notation.observations import read_grid
from ..notation.text import clean, printable, with_names
from ..notation.words import read_notches
from ..runtime.limits import check_engine
from ..solver.api import Solver
from ..views.captions import events
from ..views.reports import advice, blind_advice_text
from .dialogue import HELP, TypedMove, path_to_save, typed_lines
from .output import board_text, say

_HUMAN = "human"
_BLIND_HELP = """\
After a slide, type what its line shows: o for an open cell and . for a closed one.
A move may carry that, as in r1+:o..o. And save FILE.toml keeps what is known of the set."""


def ask_for_start(looks: Looks | str, players: int, marbles: Marbles | None, notches: str | None) -> str:
    """The text of a game with every marble in hand, from what the person sees on the toy."""
    lines = typed_lines()
    if notches is None:
        click.echo("the notches of the rows, /, and those of the columns, such as 132/211> ", nl=False)
        notches = next(lines, "").strip()
    if not isinstance(looks, Looks):  # Nothing is known, so the notches give the size.
        looks = Looks(*map(len, read_notches(notches)))
    hands = ",".join(map(str, check_hands(looks.marbles, players, marbles)))
    if "?" in (grid := "/".join(looks.grid_at(notches))):
        click.echo(f"the grid, with o for each open cell and . for the rest; I expect {grid} > ", nl=False)
        grid = "/".join(read_grid(next(lines, ""), "the grid"))
    return f"board unknown {grid} {notches} 1 {','.join('-' * players)} {hands}"


class BlindDialogue:
    """By default every seat is a person, who can ask for hints. Someone must make an engine's moves."""

    def __init__(
        self,
        game: BlindGame,
        seats: Sequence[str] | None,
        names: Sequence[str] | None,
        save: str | None,
        settings: dict[str, Any],
    ) -> None:
        self._seats = [check_engine(seat, _HUMAN) for seat in seats or [_HUMAN] * game.players]
        self._names = [printable(name.strip()) for name in names or [""] * game.players]
        if len(self._seats) != game.players or len(self._names) != game.players:
            raise StayAliveError(f"the game has {game.players} players, so give that many seats and names")
        self._games = [game.take_back(plies) for plies in range(len(game.moves), 0, -1)] + [game]
        self._save, self._lines = save, typed_lines()
        self._solver, self._settings = Solver(book=settings.pop("store")), settings

    def run(self) -> None:
        """However it ends, the record is printed."""
        try:
            while self._take_turn():
                if self._save is not None:
                    self._games[-1].save(self._save)
        finally:
            say("\n# The record, for --resume FILE\n" + str(self._games[-1]).rstrip())

    def _tell(self, text: str) -> None:
        say(with_names(text, self._names))

    def _ask(self, prompt: str) -> str | None:
        """None if the person leaves."""
        click.echo(with_names(f"{prompt}> ", self._names), nl=False)
        line = next(self._lines, "quit")
        return None if clean(line, "a move") in ("quit", "q", "exit") else line

    def _think(self, engine: str) -> BestMove:
        return self._solver.best_move(self._games[-1], engine=engine, **self._settings)

    def _take_turn(self) -> bool:
        """Ask until the game changes. False if the person leaves."""
        game = self._games[-1]
        self._tell("\n" + board_text(game))
        if not game.is_over and (engine := self._seats[game.turn - 1]) != _HUMAN:
            move = self._think(engine).move
            self._tell(f"player {game.turn} chooses {advice(move)}: please make that move on the toy")
            return self._play(move)
        while self._games[-1] is game:
            over = "the game is over: type undo, save FILE, or Enter to leave"
            line = self._ask(over if game.is_over else f"player {game.turn}, your move (or help)")
            try:
                if line is None or (game.is_over and not line.strip()) or not self._obey(line):
                    return False
            except StayAliveError as error:
                self._tell(str(error))
        return True

    def _obey(self, line: str) -> bool:
        game, word = self._games[-1], clean(line, "a move")
        if word in ("help", "?"):
            say(f"{HELP}\n{_BLIND_HELP}")
        elif word == "moves":
            say(" ".join(map(str, game.legal_moves())))
        elif word == "undo":
            self._undo()
        elif word == "hint":
            self._tell(blind_advice_text(game, self._think("auto")))
        elif word.split()[:1] == ["save"]:
            path = path_to_save(line)
            is_set = path.lower().endswith(".toml")
            (game.looks if is_set else game).save(path)
            say(f"saved; use it later with {'--board' if is_set else '--resume'} {printable(path)}")
        else:
            typed = TypedMove.of(line)
            if ":" in typed.move:
                self._keep(game.play(typed.move))
            elif typed.move and not self._play(Move.parse(typed.move if typed.mark else line)):
                return False
            self._games[-1] = typed.noted(self._games[-1])
        return True

    def _undo(self) -> None:
        """It goes back to the last turn of a person."""
        turns = [at for at, game in enumerate(self._games[:-1]) if self._seats[game.turn - 1] == _HUMAN]
        if not turns:
            raise StayAliveError("there is no move to take back")
        self._games[turns[-1] :] = [self._games[-1].take_back(len(self._games) - 1 - turns[-1])]

    def _play(self, move: Move) -> bool:
        """Ask what the line shows, unless all of that is known. False if the person leaves."""
        game = self._games[-1]
        if "?" not in (expected := game.expects(move)):
            self._keep(game.play(move))
        while self._games[-1] is game:
            order = "left to right" if str(move)[0] == "r" else "top to bottom"
            line = self._ask(
                f"what does {slider_in_words(move.slider or '')} show, {order}? I expect {expected} "
            )
            if line is None or clean(line, "a move") == "undo":
                return line is not None
            try:
                self._keep(game.play(move, line.strip()))
            except StayAliveError as error:
                self._tell(str(error))
        return True

    def _keep(self, after: BlindGame) -> None:
        before = self._games[-1]
        self._games.append(after)
        happened = events(before, after)
        played = ", and ".join([f"player {before.turn} plays {advice(after.moves[-1])}", *happened[:1]])
        self._tell("\n".join([played, *happened[1:]]))
