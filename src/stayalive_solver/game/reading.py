"""Chooses the board for the plain fields that `notation/reader.py` has read from a text."""

from ..errors import BoardError, NotationError, quoted
from ..knowledge.evidence import Evidence
from ..notation import reader
from ..notation.board_file import slots_in_comment
from ..notation.entries import CHOSEN, MENDED, SEEN, answers_as_entries, look_entry
from ..notation.observations import Cell, Notches, cells_over, look_in_comment, read_grid, unknown_patterns
from ..notation.reader import Written
from ..notation.text import clean, counted
from .board import BUILT_IN, Board, BoardLike, as_board, board_for, board_in_text, is_unknown, label_of
from .move import Move, slider_in_words

COMMENT_WORDS = {CHOSEN: "chosen", MENDED: "mended", SEEN: "seen"}
"""How a record's comment names each kind of look."""


def read(text: str, board: BoardLike | None, rules: str | None) -> tuple[Written, Board]:
    """The fields and their board. A blind game has one only if its record holds the looks that confirm it."""
    written = reader.read(text, rules, is_unknown=is_unknown(board))
    return written, named_board(written, board) or usual_board(written) or _confirmed_board(written)


def named_board(written: Written, given: BoardLike | None) -> Board | None:
    """The board that the caller or the text names, if either does."""
    board = None if given is None or is_unknown(given) else as_board(given)
    for word in written.boards:
        with written.blaming(word):
            stated = board_in_text(word.text)
            if board not in (None, stated):
                raise BoardError(f"this contradicts the board '{label_of(board)}'")
        board = board or stated
    with written.blaming(written.words["marbles"]):
        if written.is_course and board not in (None, BUILT_IN["classic"]):
            raise BoardError("the course format is always on classic, which contradicts the board")
        return board and board_for("grid", *written.size, board)


def usual_board(written: Written) -> Board | None:
    """The built-in board of the grid's size, unless the game is blind."""
    if written.marks_open_cells:
        return None
    with written.blaming(written.words["marbles"]):
        if written.knowledge:
            raise NotationError(
                "expected 'board unknown' or a board's name first, since a comment gives a look"
            )
        return board_for("grid", *written.size, None)


def evidence_in_comments(written: Written) -> Evidence:
    """What a blind game's record says was known of its set before it began."""
    evidence = Evidence(unknown_patterns(*written.size))
    kinds = {word: kind for kind, word in COMMENT_WORDS.items()} | {"look": SEEN}
    entries, answers = [], []
    for note in written.knowledge:
        if note["slots"]:
            evidence = evidence.with_slots(slots_in_comment(note["slots"]))
        elif note["look"] and note["kind"].lower() in kinds:
            entries.append(look_entry(kinds[note["kind"].lower()], look_in_comment(note["look"])))
        elif note["look"]:
            answers.append(look_in_comment(note["look"]))
    return evidence.with_entries(entries + answers_as_entries(answers))


def _confirmed_board(written: Written) -> Board:
    with written.blaming():
        evidence = evidence_in_comments(written)
    if not evidence.is_confirmed:
        raise BoardError(
            "this is a blind game on a set that is not confirmed, so it has no exact value: "
            "use stayalive best, show or play, or BlindGame.parse and best_move"
        )
    return Board(*evidence.knowledge.fewest_holes(), name="my set")


def pulled(notches: Notches, move: Move) -> Notches:
    """The notches after a handle is pulled, whatever the rules say. At its end, a slider stays."""
    layers = [list(layer) for layer in notches]
    if move.slider and move.step:
        layer, line = layers["rc".index(move.slider[0])], int(move.slider[1]) - 1
        layer[line] = min(3, max(1, layer[line] + move.step))
    return tuple(layers[0]), tuple(layers[1])


def line_shown(board: Board, move: Move, shows: str) -> dict[Cell, str]:
    """What each cell of a slide's line is said to show: `o`, `.`, or `?` if it was not asked about."""
    if not move.slider:
        raise NotationError(f"{move} is a placement, which shows nothing new")
    cells, marks = (
        cells_over(move.slider, board.height, board.width),
        "".join(clean(shows, "what a line shows").split()),
    )
    if "0" in marks:
        raise NotationError(f"{quoted(shows)} holds the digit 0: write the letter o for an open cell")
    if len(marks) != len(cells) or marks.strip(".ox1234?_"):
        raise NotationError(
            f"{slider_in_words(move.slider)} has {counted(len(cells), 'cell')}: write o for each open one "
            f"and . for each closed one, as in {'o'.ljust(len(cells), '.')}, and not {quoted(shows)}"
        )
    return dict(zip(cells, read_grid(marks, "a line")[0], strict=True))
