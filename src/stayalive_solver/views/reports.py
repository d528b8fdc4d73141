"""Results as text for people."""

import shlex
import textwrap
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from ..engines.choice import BestMove
from ..game.explanations import Explanation, facts_about
from ..game.move import Move
from ..game.position import Position
from ..game.solutions import MoveEstimate, MoveValue, Outcome, Solution, percent
from ..hidden.blind import BlindGame
from ..hidden.risks import explanation_of, marbles_at_risk
from ..notation.text import counted, printable
from ..proof.book import from_the_book
from .captions import caveat, heading, value_in_words

if TYPE_CHECKING:
    from ..proof.verification import Verification
    from ..study.census_results import Census, PlacedCensus
    from ..study.matches import Match, Score
    from ..study.reviews import Review

_WIDTH = 80
_MOST_LISTED = 10


def advice(move: Move) -> str:
    return f"{move} ({move.describe()})"


def _indented(text: str, indent: str = "  ") -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def hints_text(hints: Sequence[tuple[MoveValue | MoveEstimate, Explanation]], caveat: str = "") -> str:
    lines = []
    for place, (value, explanation) in enumerate(hints):
        is_known = not place and isinstance(explanation.position, Position)
        is_book = is_known and from_the_book(explanation.position) is not None
        words = value_in_words(value) + (caveat if isinstance(value, MoveValue) else "")
        lines.append(
            f"{'or ' if place else 'try'} {advice(value.move)}: {words}{' (book)' if is_book else ''}"
        )
        lines.append(_indented(explanation.describe(), "      "))
    return "\n".join(lines)


def _wrapped(label: str, moves: Iterable[Move]) -> str:
    text, indent = " ".join(map(str, moves)), " " * len(label)
    return textwrap.fill(text, _WIDTH, initial_indent=label, subsequent_indent=indent, break_on_hyphens=False)


def _table(rows: Sequence[Sequence[object]], right: Sequence[int] = ()) -> list[str]:
    """Columns padded to fit. Those in `right` are aligned to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pads = [str.rjust if at in right else str.ljust for at in range(len(widths))]
    return [
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)).rstrip()
        for row in cells
    ]


def solution_text(solution: Solution) -> str:
    lines = [solution.describe()]
    if solution.best is None:
        return lines[0]
    unknown, position = solution.outcome == Outcome.UNKNOWN, solution.position
    lines.append(f"{'suggested' if unknown else 'best'} move: {advice(solution.best)}")
    lines.append(_indented(facts_about(position, solution.best).describe()))
    if len(solution.line) > 1 and not unknown:
        lines.append(_wrapped("best line: ", solution.line))
    if solution.moves:
        lines.append("")
    for (words, winner), values in groupby(solution.moves, lambda value: (value.describe(), value.winner)):
        to_whom = (
            f" (player {winner} wins)"
            if len(position.alive) > 2 and winner not in (None, position.turn)
            else ""
        )
        lines.append(_wrapped(f"  {words + to_whom:<12} ", (value.move for value in values)))
    if unknown:
        lines += ["", *_ways_on(solution)]
    elif solution.reason:
        lines += ["", f"The outcome is proved, but not all of the plies: {solution.reason}."]
    elif unsolved := len(position.legal_moves()) - len(solution.moves):
        lines.append(f"  {counted(unsolved, 'other move')} not solved: --all-moves solves every one")
    return "\n".join(lines)


def _ways_on(solution: Solution) -> list[str]:
    position = solution.position
    more = "raise --seconds or --memory"
    if len(position.alive) == 2:
        more += (
            ", with --store FILE to keep the work"
            if position.is_placing
            else ", or ask for less with --no-plies"
        )
    return [
        f"To go on, {more}.",
        f"For a stronger move: stayalive best --seconds 10 {shlex.quote(str(position))}",
    ]


def solution_line(solution: Solution) -> str:
    best = (
        f"; {'try' if solution.outcome == Outcome.UNKNOWN else 'best'} {solution.best}"
        if solution.best
        else ""
    )
    position = solution.position
    return f"{position}  ({heading(position.board, position.rules)}): {solution.describe()}{best}"


def verdict_of(found: BestMove) -> str:
    chances = ", ".join(
        f"player {player} {percent(chance)}" for player, chance in enumerate(found.chances, 1)
    )
    if found.proved:
        proved = f"proved: {found.outcome}" + " (book)" * (found.method == "book")
        return proved + (f"; chances: {chances}" if found.outcome == Outcome.OPEN else "")
    return f"not proved; chances: {chances}"


def blind_advice_text(game: BlindGame, found: BestMove) -> str:
    verdict = f"proved{caveat(game)}: {found.outcome}" if found.proved else verdict_of(found)
    lines = [f"best move: {advice(found.move)}", _indented(explanation_of(game, found.move).describe())]
    if found.proved or game.looks.board or found.method != "sampling":
        return "\n".join([*lines, f"for player {game.turn}, {verdict}"])
    lines.append(
        f"not proved: an estimate from {counted(found.moves[0].visits, 'board')} that could be this set"
    )
    rows = [
        (each.move, percent(each.chances[game.turn - 1]), marbles_at_risk(game, each.move) or "none")
        for each in found.moves[:5]
    ]
    return "\n".join([*lines, "", *_table([("move", "chance", "marbles at risk"), *rows], right=range(1, 2))])


def best_move_text(found: BestMove) -> str:
    if isinstance(found.position, BlindGame):
        return blind_advice_text(found.position, found)
    method = found.engine if found.method == found.engine else f"{found.engine} ({found.method})"
    lines = [
        f"best move: {advice(found.move)}",
        _indented(facts_about(found.position, found.move).describe()),
    ]
    lines.append(f"for player {found.position.turn}, {verdict_of(found)}")
    if len(found.line) > 1:
        lines.append(_wrapped("line: ", found.line))
    lines.append(f"{method}: depth {found.depth}, {counted(found.nodes, 'node')}, {found.seconds:.2f} s")
    if found.moves:
        players = range(1, found.position.players + 1)
        rows = [
            (each.move, f"{each.visits:,}", *map(percent, each.chances))
            for each in found.moves
            if each.visits or each.move == found.move
        ]
        header = ("move", "visits", *(f"player {player}" for player in players))
        lines += ["", *_table([header, *rows], right=range(1, len(header)))]
    return "\n".join(lines)


def _scores_table(what: str, scores: Sequence["Score"]) -> list[str]:
    rows: list[Sequence[object]] = [(what, "wins", "shared", "points", "share", "95% interval")]
    for score in scores:
        interval = "{:.1%} to {:.1%}".format(*score.interval)
        rows.append(
            (score.engine, score.wins, score.shared, f"{score.points:.1f}", f"{score.share:.1%}", interval)
        )
    return _table(rows, right=(1, 2, 3, 4))


def match_text(match: "Match") -> str:
    counts, fair = match.counts, f"a fair share is {1 / len(match.scores):.1%}"
    endings = f"{counts['won']:,} won, {counted(counts['stand-off'], 'stand-off')}, "
    endings += counted(counts["unconverted"], "unconverted win")
    endings += f", {counts['undecided']:,} undecided" if counts["undecided"] else ""
    lines = [
        heading(match.board, match.rules) + (", with the holes hidden" if match.is_hidden else ""),
        f"{counted(len(match.games), 'game')} in {match.seconds:.1f} s: {endings}",
    ]
    if match.distinct < len(match.games):
        lines.append(f"only {counted(match.distinct, 'distinct game')}: the intervals count no repeat")
    if unfinished := match.scores[0].unfinished:
        lines.append(
            f"{counted(unfinished, 'more game')} cannot be counted: the intervals allow for any result"
        )
    capped = len(match.games) - counts["won"]
    lines.append(
        f"{capped:,} reached the ply cap, where those still in share the point; {fair}" if capped else fair
    )
    return "\n".join(
        [*lines, "", *_scores_table("engine", match.scores), "", *_scores_table("seat", match.by_seat)]
    )


def review_text(review: "Review") -> str:
    rows: list[Sequence[object]] = [("", "player", "move", "before", "after", "")]
    for item in review.moves:
        move = f"{item.move}{item.mark}"
        rows.append(
            (
                f"{item.number}.",
                item.player,
                move,
                item.before.describe(),
                item.after.describe(),
                item.describe(),
            )
        )
    start = review.game.start
    title = (
        f"board unknown, {start.rules} rules"
        if isinstance(start, BlindGame)
        else heading(start.board, start.rules)
    )
    lines = [title, "", *_table(rows, right=(0,)), ""]
    if any("%" in item.before.describe() + item.after.describe() for item in review.moves):
        lines.append("Percentages are estimates of each player's chance, in the order of their numbers.")
    for item in review.moves:
        if item.is_mistake and item.explanation and item.better:
            better = explanation_of(item.explanation.position, item.better)
            lines += [f"{item.number}. {item.move}?", _indented(item.explanation.describe(), "      ")]
            lines += [f"   better is {item.better}", _indented(better.describe(), "      "), ""]
    if isinstance(review.game, BlindGame):
        lines.append("Each move is judged by what was known of the set when it was made.")
    if review.unsettled:
        numbers = ", ".join(str(item.number) for item in review.unsettled)
        lines.append(textwrap.fill(f"Not settled in the time, so raise --seconds for: {numbers}.", _WIDTH))
    ending = f"player {review.game.end.winner} won" if review.game.end.is_over else "the game is not over"
    ending = f"the game was ended ({printable(review.game.ending)})" if review.game.ending else ending
    return "\n".join([*lines, f"{ending}; {review.describe()}"])


def _share(share: float) -> str:
    """With as many digits as it takes for only all or none to read so."""
    places = next(
        places for places in range(2, 12) if share in (0, 1) or 0 < round(100 * share, places) < 100
    )
    return f"{share:.{places}%}"


def _census_lines(census: "Census | PlacedCensus", summary: str, counted_things: str) -> list[str]:
    counts, shares, marbles = census.counts, census.shares, census.marbles
    rows: list[Sequence[object]] = [("first player", counted_things, "share", "95% interval")]
    for name, (share, low, high) in shares.items():
        interval = "exact" if low == high else f"{low:.2%} to {high:.2%}"
        rows.append((name, f"{counts[name]:,}", _share(share), interval))
    rows += [(name, f"{number:,}", "", "") for name, number in counts.items() if name not in shares]
    hands = (
        f"{counted(marbles, 'marble')} each"
        if isinstance(marbles, int)
        else f"hands of {','.join(map(str, marbles))}"
    )
    title = f"{heading(census.board, census.rules)}, {hands}"
    title += f" for {census.players} players" * (census.players > 2)
    lines = [title, summary, "", *_table(rows, right=(1, 2))]
    if counts["unknown"]:
        note = f"Some {counted_things} are unknown: {census.reason}. Each share is only what was proved, and "
        lines += ["", textwrap.fill(note + "each interval allows for the unknown going either way.", _WIDTH)]
    return lines


def placed_census_text(census: "PlacedCensus") -> str:
    solved = sum(census.counts.values()) - census.counts["unknown"]
    which = "all" if census.is_exact else f"{solved:,} of the"
    summary = f"{which} {counted(census.positions, 'placed position')}, in {census.seconds:.1f} s"
    lines = _census_lines(census, summary, "positions")
    if longest := census.longest:
        title = "the longest win" if census.is_exact else "the longest win found"
        winner = "player 1" if longest.outcome == "win" else "player 2" if census.players == 2 else "another"
        lines += [
            "",
            f"{title}: {winner} in {counted(longest.plies or 0, 'ply', 'plies')}",
            str(longest.example),
        ]
    return "\n".join(lines)


def _fortresses_table(census: "Census") -> list[str]:
    rows: list[Sequence[object]] = [("fortresses", "sets", *census.shares)]
    for fortresses, part in census.by_fortresses.items():
        shares = (f"{share:.0%} ({low:.0%} to {high:.0%})" for share, low, high in part.shares.values())
        rows.append((fortresses, len(part.rows), *shares))
    return [
        *_table(rows, right=(0, 1)),
        "",
        "Each start has a set of its own. --out FILE lists their patterns.",
    ]


def census_text(census: "Census") -> str:
    summary = f"{counted(len(census.rows), 'start')} in {census.seconds:.1f} s"
    summary += f", {census.resumed:,} of them from an earlier run" if census.resumed else ""
    lines = _census_lines(census, summary, "starts")
    among = " (in the solved starts alone, which may not be typical)" if census.counts["unknown"] else ""
    if cells := [row for row in census.rows if row.winning is not None]:
        winning = sum(len(row.winning or ()) for row in cells)
        total = winning + sum(
            len(row.drawing or ()) + len(row.open or ()) + len(row.losing or ()) for row in cells
        )
        lines += ["", f"{winning:,} of {total:,} first placements win ({winning / total:.1%}){among}"]
    if census.chances:
        seats = ", ".join(f"player {player} {chance:.1%}" for player, chance in enumerate(census.chances, 1))
        lines += ["", f"chances in fallible play: {seats}{among}"]
    if census.has_random_sets:
        return "\n".join([*lines, "", *_fortresses_table(census)])
    label, rare = ("not won", ("draw", "loss")) if census.players == 2 else ("not open", ("win", "loss"))
    if exceptions := [f"{row.notches} ({row.outcome})" for row in census.rows if row.outcome in rare]:
        more = ", ..." if len(exceptions) > _MOST_LISTED else ""
        lines += ["", textwrap.fill(f"{label}: {', '.join(exceptions[:_MOST_LISTED])}{more}", _WIDTH)]
    return "\n".join(lines)


def verification_text(result: "Verification") -> str:
    lines = []
    for root in result.roots:
        lines.append(f"{root.status:<10} {root.outcome or '':<4} {root.position}")
        lines += [f"           {root.detail}"] if root.detail else []
    lines += [f"failed     {problem}" for problem in result.problems]
    lines += [f"unfinished {result.reason}"] if result.reason else []
    checked = sum(root.status == "checked" for root in result.roots)
    lines.append(
        f"{result.status}: {checked:,} of {counted(len(result.roots), 'root')} checked, through "
        f"{counted(result.claims, 'claim')} and {counted(result.leaves, 'leaf', 'leaves')}, "
        f"in {result.seconds:.1f} s"
    )
    if result.entries:
        lines.append(f"they were drawn from the book's {counted(result.entries, 'start')}, and proved again")
    lines += [f"the checkpoint vouched for {result.resumed:,} of those leaves"] if result.resumed else []
    return "\n".join(map(printable, lines))
