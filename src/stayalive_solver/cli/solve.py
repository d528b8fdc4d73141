"""stayalive solve"""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING

import click

from ..errors import StayAliveError
from ..game.board import Board
from ..notation.files import open_input, read_lines
from ..notation.words import check_rules
from ..runtime.limits import SOLVE_SECONDS, check_seconds
from . import options
from .output import (
    BAD_INPUT,
    DONE,
    LIMIT_REACHED,
    complain,
    note_missing_locks,
    progress_bar,
    say,
    say_board,
    say_json,
)

if TYPE_CHECKING:
    from ..game.position import Position
    from ..game.solutions import Solution


@click.command("solve", cls=options.TakesPosition)
@options.position
@click.option("--file", metavar="FILE", help="Solve a position a line. - is standard input.")
@options.board_and_rules
@options.seconds(f"The time limit for each position: {SOLVE_SECONDS:g} by default, or inf.")
@options.memory
@options.threads
@options.all_moves
@click.option("--no-plies", is_flag=True, help="Give only the outcome and a best move, which is faster.")
@click.option(
    "--shortest", is_flag=True, help="Give exact plies while marbles are in hand too, which is slower."
)
@options.store
@options.cluster
@options.as_json
def command(
    words: tuple[str, ...],
    file: str | None,
    board: Board | None,
    rules: str | None,
    seconds: float | None,
    memory: int | None,
    threads: int | None,
    all_moves: bool,
    no_plies: bool,
    shortest: bool,
    store: str | None,
    cluster: str | None,
    as_json: bool,
) -> int:
    """The exact value of a position, and the best move."""
    seconds, rules = check_seconds(seconds, SOLVE_SECONDS), rules and check_rules(rules)
    if file is not None and words:
        raise StayAliveError("give a position or --file, not both")
    if cluster is not None and all_moves:
        raise StayAliveError(
            "--all-moves does not go with --cluster: use census --all-moves, or solve each move"
        )
    if cluster is not None and shortest:
        raise StayAliveError(
            "--shortest does not go with --cluster: the search for the plies runs on one machine"
        )
    position = options.read_position(words, board, rules) if file is None else None
    from ..game.position import as_position
    from ..solver.api import Solver

    parse = partial(as_position, board=board, rules=rules)
    read: Callable[[str], Position] = parse
    with ExitStack() as connection:
        if cluster is None:
            solver = Solver(memory=memory, threads=threads, store=store)
            solve = partial(
                solver.solve, seconds=seconds, all_moves=all_moves, plies=not no_plies, shortest=shortest
            )
        else:
            from ..parallel.workers import open_workers
            from ..study.sharing import check_shareable, solve_on

            if position is not None:
                check_shareable(position)  # refuse it before connecting

            def read(line: str) -> "Position":
                return check_shareable(parse(line))

            workers = connection.enter_context(open_workers(threads, memory, cluster=cluster))
            solve = partial(solve_on, workers, seconds=seconds, store=store)
        if position is not None:
            return _solve_one(position, words[0], solve, as_json, store is not None)
        return _solve_file(file or "", read, solve, as_json)


def _solve_one(
    position: "Position", text: str, solve: Callable[..., "Solution"], as_json: bool, has_store: bool
) -> int:
    from ..views import reports

    with progress_bar() as progress:
        solution = solve(position, progress=progress)
    if as_json:
        say_json(solution.to_dict())
    else:
        say_board(position, text)
        note_missing_locks(position, text)
        say("\n" + reports.solution_text(solution, has_store))
    return LIMIT_REACHED if solution.reason else DONE


def _solve_file(
    file: str, read: Callable[[str], "Position"], solve: Callable[..., "Solution"], as_json: bool
) -> int:
    from ..views import reports

    if file == "-" and sys.stdin is None:
        raise StayAliveError("cannot read standard input: it is closed")
    any_bad, any_unknown, number = False, False, 0
    with sys.stdin.buffer if file == "-" else open_input(file) as stream:
        for number, line in read_lines(stream):
            try:
                position = read(line)
            except StayAliveError as error:
                any_bad = True
                if as_json:
                    say_json({"line": number, "error": str(error)})
                else:
                    complain(f"line {number}: {error}")
                continue
            with progress_bar() as progress:
                solution = solve(position, progress=progress)
            any_unknown |= solution.reason is not None
            if as_json:
                say_json(solution.to_dict())
            else:
                say(reports.solution_line(solution))
    if not number:
        click.echo("the input holds no positions", err=True)
    return BAD_INPUT if any_bad else LIMIT_REACHED if any_unknown else DONE
