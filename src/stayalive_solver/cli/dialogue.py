"""The conversation of `stayalive play`, for known, hidden and blind games."""

import re
from contextlib import suppress

from ..errors import StayAliveError
from ..game.move import Move, slider_in_words
from ..game.position import Position
from ..hidden.blind import BlindGame
from ..hidden.slips import mended, suspects_in
from ..notation.files import as_path
from ..notation.observations import NOT_ASKED
from ..notation.text import clean, counted, printable, with_names
from ..study.sittings import Sitting
from ..views.captions import board_note, caveat, events, heading, knowledge
from ..views.reports import advice, hints_text
from ..views.terminal import suspects_lines
from .options import check_output
from .output import board_text, say
from .own_set import SetFile, chosen_suspect
from .prompts import Leaving, TypedMove, first_word, path_to_save, prompt

HELP = """\
Place with a cell: r3c2 is row 3, column 2.
Slide with a slider and a direction: r3 left, or column 2 down.
For short, r3+ is left, r3- right, c2+ up, and c2- down.
A mark or a note may follow a move, as in r3+? # hasty, and a note may stand alone.
Or type: hint, undo, moves, save FILE, help, quit."""
_BLIND_HELP = """\
After a slide, type what its line shows: o for an open cell and . for a closed one.
A move may carry that, as in r1+:o..o.
If answers clash, mend 2 turns the second suspect round. correct 7 o..o. changes what move 7 showed.
save FILE.toml keeps what is known of the set, from then on."""


class Dialogue:
    """`save` is the file that keeps the record, and `set_file` the one that keeps a blind game's looks."""

    def __init__(self, sitting: Sitting, save: str | None, set_file: SetFile, shows_hints: bool) -> None:
        self._sitting, self._save, self._set_file, self._shows_hints = sitting, save, set_file, shows_hints

    def run(self) -> None:
        """However it ends, the record is printed."""
        sitting, start = self._sitting, self._sitting.position
        if isinstance(start, BlindGame):
            say(f"board {'unknown' if self._blind else 'hidden'}, {start.rules} rules")
        else:
            say("\n".join(filter(None, [heading(start.board, start.rules), board_note(start.board)])))
        if sitting.game.ending:
            say(f"The game was ended ({printable(sitting.game.ending)}). A move takes it up again.")
        try:
            with suppress(Leaving):
                while self._goes_on():
                    self._keep()
            if sitting.game.moves or self._save is None or not as_path(self._save).exists():
                self._keep()
        finally:
            say("\n# The record" + ("" if sitting.position.is_over else " so far, for --resume FILE"))
            say(str(sitting.game).rstrip())

    @property
    def _blind(self) -> BlindGame | None:
        """The game, if it is on a real toy."""
        return self._sitting.game if isinstance(self._sitting.game, BlindGame) else None

    def _keep(self) -> None:
        if self._save is not None:
            self._sitting.game.save(self._save)
        if self._blind:
            self._set_file.keep(self._blind.looks)

    def _tell(self, text: str) -> None:
        say(with_names(text, self._sitting.names))

    def _show(self) -> None:
        position, names = self._sitting.position, self._sitting.names
        key = "  ".join(f"({player}) {name}" for player, name in enumerate(names, 1) if name)
        say(f"\n{key}" if key else "")
        self._tell(board_text(position, header=False))
        if self._blind:
            suspects = suspects_lines(suspects_in(self._blind.looks, self._blind))
            mending = ["Type mend and its number to turn one round, or play on."] if suspects else []
            say("\n".join([knowledge(self._blind.looks), *suspects, *mending]))

    def _sharing(self) -> str:
        names = self._sitting.names
        *others, last = (names[player - 1] or f"player {player}" for player in self._sitting.position.alive)
        return f"The game ends here, shared by {', '.join(others)} and {last}."

    def _goes_on(self) -> bool:
        """Make one change to the game, unless it ends here."""
        sitting = self._sitting
        if sitting.position.is_over:
            self._show()
            return (sitting.can_undo or self._blind is not None) and self._after_the_end()
        # A guess at a stand-off is for a person to take or leave.
        may_stop = not sitting.has_person and isinstance(sitting.position, Position)
        if sitting.is_capped or (may_stop and sitting.is_standoff):
            self._show()
            cap = f"stopped at the cap of {counted(sitting.ply_cap, 'ply', 'plies')}, with no winner"
            say(cap if sitting.is_capped else f"{sitting._standoff_notice()} {self._sharing()}")
            sitting.end()
            return False
        if sitting.waits_for_person:
            return self._take_turn()
        move = sitting.suggest().move
        if self._blind:
            self._show()
            self._tell(
                f"player {sitting.position.turn} chooses {advice(move)}: please make that move on the toy"
            )
        if not self._make(move) and sitting.can_undo:
            sitting.undo()
        return True

    def _after_the_end(self) -> bool:
        """The last move may have been a slip of the finger."""
        game = self._sitting.game
        while self._sitting.game is game:
            line = prompt("the game is over: type undo, save FILE, or Enter to leave")
            if first_word(line) not in ("undo", "save", "mend", "correct") and not line.lstrip().startswith(
                "#"
            ):
                return False
            self._obey(line)
        return True

    def _take_turn(self) -> bool:
        """Ask until the game changes. False if the players end it."""
        sitting = self._sitting
        self._show()
        game, notice = sitting.game, sitting._standoff_notice()
        if self._shows_hints:
            self._hint()
        if notice:
            say(f"{notice} Type end to share the game, or play on.")
        while sitting.game is game:
            line = prompt(with_names(f"player {sitting.position.turn}, your move (or help)", sitting.names))
            if clean(line, "a move") != "end":
                self._obey(line)
            elif not notice:
                say("end is for a stand-off, and this is none: type quit to leave the game")
            else:
                say(self._sharing())
                sitting.end()
                return False
        return True

    def _hint(self) -> None:
        if mistake := self._sitting.last_mistake():
            self._tell(mistake)
        self._tell(hints_text(self._sitting.hints(), caveat(self._blind) if self._blind else ""))

    def _obey(self, line: str) -> None:
        try:
            self._carry_out(line)
        except StayAliveError as error:
            self._tell(str(error))

    def _carry_out(self, line: str) -> None:
        sitting, word, blind = self._sitting, clean(line, "a move"), self._blind
        if word in ("help", "?"):
            say(f"{HELP}\n{_BLIND_HELP}" if blind else HELP)
        elif word == "moves":
            say(" ".join(map(str, sitting.position.legal_moves())))
        elif word == "undo":
            sitting.undo()
        elif word == "hint":
            self._hint()
        elif first_word(line) == "save":
            self._save_as(path_to_save(line))
        elif blind and first_word(line) == "mend":
            sitting.game = mended(blind, chosen_suspect(line, suspects_in(blind.looks, blind)))
        elif blind and first_word(line) == "correct":
            if not (found := re.fullmatch(r"correct\s+(\d{1,9})[\s:]+(.+)", word)):
                raise StayAliveError(
                    "give the move's number and what its line showed, as in: correct 7 o..o."
                )
            sitting.game = blind.correct(int(found[1]), found[2])
        else:
            typed = TypedMove.of(line)
            if not typed.move or self._make(Move.parse(typed.move), typed.shows):
                sitting.game = typed.noted(sitting.game)

    def _save_as(self, path: str) -> None:
        if self._blind and path.lower().endswith(".toml"):
            self._set_file.save_as(path, self._blind.looks)
            say(f"saved, and kept up to date; use it later with --board {printable(path)}")
            return
        check_output(path)
        self._sitting.game.save(path)
        say(f"saved; go on later with: stayalive play --resume {printable(path)}")

    def _make(self, move: Move, shows: str | None = None) -> bool:
        """False if the person types undo, when asked what the line shows."""
        sitting, before = self._sitting, self._sitting.position
        expected = self._blind.expects(move) if self._blind and shows is None else ""
        if NOT_ASKED not in expected:
            sitting.play(move, shows)
        elif not self._ask_what_shows(move, expected):
            return False
        happened = events(before, sitting.position)
        played = ", and ".join([f"player {before.turn} plays {advice(move)}", *happened[:1]])
        self._tell("\n".join([played, *happened[1:]]))
        return True

    def _ask_what_shows(self, move: Move, expected: str) -> bool:
        slider = move.slider or ""
        order = "left to right" if slider.startswith("r") else "top to bottom"
        while True:
            line = prompt(f"what does {slider_in_words(slider)} show, {order}? I expect {expected} ")
            if first_word(line) == "undo":
                return False
            try:
                self._sitting.play(move, line.strip())
            except StayAliveError as error:
                self._tell(str(error))
            else:
                return True
