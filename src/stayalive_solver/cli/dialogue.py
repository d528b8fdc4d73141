"""The conversation of `stayalive play`, for known, hidden and blind games."""

from contextlib import suppress

from ..errors import NotationError, StayAliveError, quoted
from ..game.blind import BlindGame, with_identity
from ..game.move import Move, slider_in_words
from ..game.position import exact_position
from ..game.referee import AnyGame, for_players, is_hidden, read_game
from ..game.steps import marked_fields
from ..game.suspects import suspects
from ..notation.files import as_path, read_text
from ..notation.observations import NOT_ASKED
from ..notation.text import LONGEST_RECORD, clean, counted, printable, with_names
from ..study.set_files import SetFile
from ..study.sittings import Sitting
from ..views.captions import board_note, events, heading_of
from ..views.reports import advice, hints_text
from ..views.terminal import about_the_set
from .options import check_output
from .output import board_text, say
from .own_set import chosen_suspect, correction_in, keep_or_print
from .prompts import Leaving, TypedMove, first_word, path_to_save, prompt

HELP = """\
Place with a cell: r3c2 is row 3, column 2.
Slide with a slider and a direction: r3 left, or column 2 down.
For short, r3+ is left, r3- right, c2+ up, and c2- down.
A mark or a note may follow a move, as in r3+? # hasty, and a note may stand alone.
Or type: hint, undo, moves, game, save FILE, help, quit."""
_BLIND_HELP = """\
After a slide, type what its line shows: o for an open cell and . for a closed one.
A move may carry that, as in r1+:o..o.
If answers clash, you get numbered questions: mend 2 answers yes to the second.
correct 7 o..o. changes what move 7 showed, and correct 7 r3+ its handle or its cell.
correct 0 with a grid, or with notches, changes the start. game lists the moves by number.
save FILE.toml keeps what is known of the set, from then on."""


def check_record_file(path: str, game: AnyGame, resumed: str | None) -> None:
    """Raise an error if a file holds anything but the beginning of this game, and is not the resumed one."""
    target = as_path(path)
    if not target.is_file() or not target.stat().st_size or (resumed and target.samefile(as_path(resumed))):
        return
    with suppress(StayAliveError):
        stored = read_game(read_text(path, LONGEST_RECORD, NotationError), lenient=True)
        is_same_start = (stored.start._board, marked_fields(stored.start)) == (
            game.start._board,
            marked_fields(game.start),
        )
        steps = list(map(str, stored._steps))
        if is_same_start and steps == list(map(str, game._steps[: len(steps)])):
            if stored.comments.items() <= game.comments.items():
                return
    raise StayAliveError(
        f"cannot write {quoted(path, 200)}: it holds another game, or something else. "
        "Go on from it with --resume, choose another name, or give --replace"
    )


class Dialogue:
    """`save` is the file that keeps the record, and `set_file` the one that keeps a blind game's looks."""

    def __init__(
        self, sitting: Sitting, save: str | None, resumed: str | None, set_file: SetFile, shows_hints: bool
    ) -> None:
        self._sitting, self._save, self._set_file, self._shows_hints = sitting, save, set_file, shows_hints
        self._saved_to = {save, resumed}
        self._failure: StayAliveError | None = None
        self._mends: list[tuple[AnyGame, AnyGame]] = []  # the game before each, and after it

    def run(self) -> None:
        """However it ends, the record is printed."""
        sitting, start = self._sitting, self._sitting.position
        title = (
            heading_of(start).replace("unknown", "hidden") if is_hidden(sitting.game) else heading_of(start)
        )
        say("\n".join(filter(None, [title, board_note(start._board)])))
        if sitting.game.ending:
            say(f"The game was ended ({printable(sitting.game.ending)}). A move takes it up again.")
        try:
            with suppress(Leaving):
                while self._goes_on():
                    self._keep()
            if sitting.game.moves or self._save is None or not as_path(self._save).exists():
                self._keep()
        finally:
            shown = for_players(sitting.game)
            purpose = " so far, for --resume FILE" if shown is sitting.game else " of what was seen so far"
            say(f"\n# The record{'' if sitting.position.is_over else purpose}\n{str(shown).rstrip()}")
        if self._failure:
            raise self._failure

    @property
    def _blind(self) -> BlindGame | None:
        """The game, if it is on a real toy."""
        return self._sitting.game if isinstance(self._sitting.game, BlindGame) else None

    def _keep(self) -> None:
        try:
            if self._blind:
                keep_or_print(self._set_file, self._blind.looks)
        finally:
            if self._save is not None:
                self._sitting.game.save(self._save)

    def _tell(self, text: str) -> None:
        say(with_names(text, self._sitting.names))

    def _show(self) -> None:
        position, names = self._sitting.position, self._sitting.names
        key = "  ".join(f"({player}) {name}" for player, name in enumerate(names, 1) if name)
        say(f"\n{key}" if key else "")
        self._tell(board_text(position, header=False))
        if self._blind:
            lines = about_the_set(self._blind)
            say("\n".join(lines + ["If one is so, type mend and its number. Or play on."] * (len(lines) > 2)))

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
        may_stop = not sitting.has_person and exact_position(sitting.position) is not None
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
            if first_word(line) not in (
                "undo",
                "save",
                "mend",
                "correct",
                "game",
            ) and not line.lstrip().startswith("#"):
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
        self._tell(hints_text(self._sitting.hints()))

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
        elif word == "game":
            say("\n".join(f"{number:3}. {step}" for number, step in enumerate(sitting._known._steps, 1)))
        elif word == "undo" and self._mends and str(self._mends[-1][1]) == str(sitting.game):
            sitting.game = self._mends.pop()[0]
            say("The mend is undone.")
        elif word == "undo":
            sitting.undo()
        elif word == "hint":
            self._hint()
        elif first_word(line) == "save":
            self._save_as(path_to_save(line))
        elif blind and first_word(line) in ("mend", "correct"):
            sitting.game = _mended(blind, line)
            self._mends.append((blind, sitting.game))
        else:
            typed = TypedMove.of(line)
            if not typed.move or self._make(Move.parse(typed.move), typed.shows):
                sitting.game = typed.noted(sitting.game)

    def _save_as(self, path: str) -> None:
        is_set = self._blind is not None and path.lower().endswith(".toml")
        check_output(path, but_for=self._set_file.path if is_set else None)
        if self._blind and is_set:
            self._set_file.save_as(path, self._blind.looks)
            self._sitting.game = with_identity(self._blind)
            say(f"saved, and kept up to date; use it later with --board {printable(path)}")
            return
        if path not in self._saved_to:
            check_record_file(path, self._sitting.game, None)
        try:
            self._sitting.game.save(path)
        except StayAliveError as error:
            self._failure = error  # The game goes on, and the status tells a script.
            raise
        self._saved_to.add(path)
        self._failure = None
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
        played = ", and ".join(
            [f"{len(sitting.game.moves)}. player {before.turn} plays {advice(move)}", *happened[:1]]
        )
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


def _mended(game: BlindGame, line: str) -> BlindGame:
    if first_word(line) == "mend":
        return chosen_suspect(line, suspects(game)).mend(game)
    number, text, notches = correction_in(line, "correct 7 o..o., or correct 7 r3+")
    if not number or notches or not text.strip(".ox1234?_ "):
        return game.correct(number, text or None, notches=notches)
    move, _, shows = text.partition(":")
    return game.correct(number, shows.strip() or None, move=move)
