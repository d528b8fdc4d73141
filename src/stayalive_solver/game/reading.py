"""Chooses the board for the plain fields that `notation/reader.py` has read from a text."""

from ..errors import BoardError, NotationError, quoted
from ..notation import reader
from ..notation.board_file import slots_in_comment
from ..notation.evidence import Evidence
from ..notation.observations import (
    NOT_ASKED,
    Cell,
    Grid,
    Notches,
    look_in_comment,
    marks_of,
    read_grid,
    unknown_patterns,
)
from ..notation.reader import Written
from ..notation.text import clean, counted
from .board import BUILT_IN, Board, BoardLike, as_board, board_for, board_in_text, is_unknown, label_of
from .move import Move, read_move, slider_in_words
from .packing import check_notches


def read(text: str, board: BoardLike | None, rules: str | None) -> tuple[Written, Board]:
    """The fields and their board. A blind game has one only if what it shows settles the board."""
    written = reader.read(text, rules, is_unknown=is_unknown(board))
    return written, named_board(written, board) or usual_board(written) or _settled_board(written)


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


def known_before(written: Written, given: Evidence | None) -> Evidence:
    """What was known of a blind game's set before it began, with what the record's comments add."""
    evidence = given
    for slots in (note["slots"] for note in written.knowledge if note["slots"]):
        stated = slots_in_comment(slots)
        evidence = stated if evidence is None else evidence.with_slots(stated.given)
    evidence = evidence or Evidence(unknown_patterns(*written.size))
    board_for("grid", *written.size, Board(*evidence.fewest_holes(), name="my set"))
    notes = (note for note in written.knowledge if note["look"])
    return evidence.with_looks(
        look_in_comment(note["look"], votes=int(note["kind"].lower() == "answered")) for note in notes
    )


def first_grid(written: Written, before: Evidence) -> tuple[Notches, Grid]:
    """A blind game's first setting, and what it shows."""
    notches = check_notches(written.arguments["notches"], Board(*before.fewest_holes()))[1]
    if written.marks_open_cells:
        return notches, read_grid(written.rows, "the grid")
    if NOT_ASKED in "".join(before.grid_at(notches)):
        raise NotationError("mark each open cell with o, or write 'board unknown' first if none is open")
    return notches, before.grid_at(notches)


def _settled_board(written: Written) -> Board:
    with written.blaming():
        evidence = known_before(written, None)
        notches, grid = first_grid(written, evidence)
        evidence = evidence.with_news(notches, marks_of(grid), written.holds_slips)
    like = Board(*evidence.fewest_holes())
    for number, step in enumerate(written.source.moves(written.moves_at), 1):
        with written.blaming(step.word, f"move {number}: "):
            move = read_move(step.move)
            like.action(move)
            notches = pulled(notches, move)
            if step.shows:
                evidence = evidence.with_news(
                    notches, line_shown(like, move, step.shows), written.holds_slips
                )
    if evidence.unknown:
        raise not_settled(evidence)
    return Board(*evidence.fewest_holes(), name="my set")


def not_settled(evidence: Evidence) -> BoardError:
    return BoardError(
        f"this is a blind game, in which {evidence.unknown_share:.0%} of the set is still unknown, "
        "so it has no exact value: use stayalive best, show or play, or BlindGame.parse and best_move"
    )


def pulled(notches: Notches, move: Move) -> Notches:
    """The notches after a handle is pulled, whatever the rules say. At its end, a slider stays."""
    layers = [list(layer) for layer in notches]
    if move.slider and move.step:
        layer, line = layers["rc".index(move.slider[0])], int(move.slider[1]) - 1
        layer[line] = min(3, max(1, layer[line] + move.step))
    return tuple(layers[0]), tuple(layers[1])


def cells_over(board: Board, slider: str) -> list[Cell]:
    """Left to right, or top to bottom."""
    line, is_row = int(slider[1]), slider[0] == "r"
    return [
        (line, at + 1) if is_row else (at + 1, line) for at in range(board.width if is_row else board.height)
    ]


def line_shown(board: Board, move: Move, shows: str) -> dict[Cell, str]:
    """What each cell of a slide's line is said to show: `o`, `.`, or `?` if it was not asked about."""
    if not move.slider:
        raise NotationError(f"{move} is a placement, which shows nothing new")
    cells, marks = cells_over(board, move.slider), "".join(clean(shows, "what a line shows").split())
    if "0" in marks:
        raise NotationError(f"{quoted(shows)} holds the digit 0: write the letter o for an open cell")
    if len(marks) != len(cells) or marks.strip(".ox1234?_"):
        raise NotationError(
            f"{slider_in_words(move.slider)} has {counted(len(cells), 'cell')}: write o for each open one "
            f"and . for each closed one, as in {'o'.ljust(len(cells), '.')}, and not {quoted(shows)}"
        )
    return dict(zip(cells, read_grid(marks, "a line")[0], strict=True))
