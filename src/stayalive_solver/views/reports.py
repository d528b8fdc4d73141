"""Results as text for people."""

import textwrap
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from ..engines.choice import BestMove
from ..game.blind_explanations import explanation_of, marbles_at_risk
from ..game.explanations import Explanation, facts_about
from ..game.move import Move
from ..game.position import exact_position
from ..game.situation import Situation
from ..game.solutions import MoveEstimate, MoveValue, Outcome, Solution, describe_safety, percent
from ..notation.text import counted, printable, with_names
from ..proof.book import from_the_book
from .captions import heading, heading_of, value_in_words

if TYPE_CHECKING:
    from ..proof.verification import Verification
    from ..study.census_results import Census, PlacedCensus
    from ..study.matches import Match, Score
    from ..study.reviews import Review, ReviewedMove

_WIDTH = 80
_MOST_LISTED = 10


def advice(move: Move) -> str:
    return f"{move} ({move.describe()})"


def _indented(text: str, indent: str = "  ") -> str:
    return textwrap.fill(
        text, _WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )


def _reason(explanation: Explanation, indent: str = "  ", names: Sequence[str | None] = ()) -> list[str]:
    """No line at all, if there is no reason to give."""
    return _indented(with_names(explanation.describe(), names), indent).splitlines()


def hints_text(hints: Sequence[tuple[MoveValue | MoveEstimate, Explanation]]) -> str:
    lines = []
    for place, (value, explanation) in enumerate(hints):
        exact = None if place else exact_position(explanation.position)
        is_book = exact is not None and from_the_book(exact) is not None
        words = value_in_words(value)
        lines.append(
            f"{'or ' if place else 'try'} {advice(value.move)}: {words}{' (book)' if is_book else ''}"
        )
        lines += _reason(explanation, "      ")
    return "\n".join(lines)


def _wrapped(label: str, moves: Iterable[Move]) -> str:
    text, indent = " ".join(map(str, moves)), " " * len(label)
    return textwrap.fill(text, _WIDTH, initial_indent=label, subsequent_indent=indent, break_on_hyphens=False)


def _columns(rows: Sequence[Sequence[object]], right: Sequence[int] = ()) -> list[str]:
    """Columns padded to fit. Those in `right` are aligned to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pads = [str.rjust if at in right else str.ljust for at in range(len(widths))]
    return [
        "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)).rstrip()
        for row in cells
    ]


def solution_text(solution: Solution, has_store: bool = False) -> str:
    lines = [solution.describe()]
    if solution.best is None:
        return lines[0]
    unknown, position = solution.outcome == Outcome.UNKNOWN, solution.position
    lines.append(f"{'suggested' if unknown else 'best'} move: {advice(solution.best)}")
    lines += _reason(facts_about(position, solution.best))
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
    if solution.estimates:
        lines += ["", "These moves look best, with each player's estimated chance:"]
        lines += [f"  {estimate}" for estimate in solution.estimates]
    if solution.refuted:
        lines.append(
            "The proof had refuted {} of {} replies to the move that it was trying.".format(*solution.refuted)
        )
    if unknown:
        lines += ["", _way_on(solution, has_store)]
    elif solution.reason:
        lines += ["", f"The outcome is proved, but not all of the plies: {solution.reason}."]
    elif unsolved := len(position.legal_moves()) - len(solution.moves):
        lines.append(f"  {counted(unsolved, 'other move')} not solved: --all-moves solves every one")
    return "\n".join(lines)


def _way_on(solution: Solution, has_store: bool) -> str:
    """It names the one limit that came first."""
    position = solution.position
    more = "raise --memory" if "memory" in (solution.reason or "") else "raise --seconds"
    if len(position.alive) == 2 and not position.is_placing:
        more += ", or ask for less with --no-plies"
    elif len(position.alive) == 2:
        more += ": the store has kept the work" if has_store else ", with --store FILE to keep the work"
    return f"To go on, {more}."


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
    return f"{describe_safety(found.cannot_lose) or 'not proved'}; chances: {chances}"


def best_move_text(found: BestMove) -> str:
    position = found.position
    method = found.engine if found.method == found.engine else f"{found.engine} ({found.method})"
    lines = [f"best move: {advice(found.move)}", *_reason(explanation_of(position, found.move))]
    is_impersonal = not found.proved and found.cannot_lose
    lines.append(verdict_of(found) if is_impersonal else f"for player {position.turn}, {verdict_of(found)}")
    if len(found.line) > 1:
        lines.append(_wrapped("line: ", found.line))
    lines.append(f"{method}: depth {found.depth}, {counted(found.nodes, 'node')}, {found.seconds:.2f} s")
    if found.moves:
        header = ("move", *(f"player {player + 1}" for player in range(position.players)), "marbles at risk")
        rows = [
            (each.move, *map(percent, each.chances), marbles_at_risk(position, each.move))
            for each in found.moves[:_MOST_LISTED]
            if each.chances and (each.visits or each.move == found.move)
        ]
        lines += ["", *_columns([header, *rows], right=range(1, len(header) - 1))] if rows else []
    return "\n".join(lines)


def _scores_columns(what: str, scores: Sequence["Score"]) -> list[str]:
    rows: list[Sequence[object]] = [(what, "wins", "shared", "points", "share", "95% interval")]
    for score in scores:
        interval = "{:.1%} to {:.1%}".format(*score.interval)
        rows.append(
            (score.engine, score.wins, score.shared, f"{score.points:.1f}", f"{score.share:.1%}", interval)
        )
    return _columns(rows, right=(1, 2, 3, 4))


def match_text(match: "Match") -> str:
    counts, fair = match.counts, f"a fair share is {1 / len(match.scores):.1%}"
    endings = f"{counts['won']:,} won, {counted(counts['stand-off'], 'stand-off')}, "
    endings += counted(counts["unconverted"], "unconverted win")
    endings += f", {counts['undecided']:,} undecided" if counts["undecided"] else ""
    lines = [
        heading(match.board, match.rules) + (", with the holes hidden" if match.is_hidden else ""),
        f"{counted(len(match.games), 'game')} in {match.seconds:.1f} s: {endings}",
    ]
    if (distinct := match.scores[0].distinct or 0) < len(match.scores[0].by_start):
        lines.append(f"only {counted(distinct, 'distinct start')}: the intervals count no repeat")
    if unfinished := match.scores[0].unfinished:
        lines.append(
            f"{counted(unfinished, 'more game')} cannot be counted: the intervals allow for any result"
        )
    capped = len(match.games) - counts["won"]
    lines.append(
        f"{capped:,} reached the ply cap, where those still in share the point; {fair}" if capped else fair
    )
    if match.elo:
        lines.append(
            "{} leads by {:+.0f} Elo ({:+.0f} to {:+.0f})".format(match.scores[0].engine, *match.elo)
        )
    if match.sprt:
        lines.append(f"the sequential test has {match.sprt} the higher lead")
    return "\n".join(
        [*lines, "", *_scores_columns("engine", match.scores), "", *_scores_columns("seat", match.by_seat)]
    )


def _comment(item: "ReviewedMove", names: Sequence[str | None]) -> list[str]:
    """What is said of one move, below the table."""
    heading = with_names(
        f"{item.number}. {item.move}{item.mark} by player {item.player}: {item.describe()}", names
    )
    lines = textwrap.wrap(heading, _WIDTH, subsequent_indent="   ", break_on_hyphens=False)
    if item.is_mistake and item.explanation and item.better:
        lines += _reason(item.explanation, "      ", names)
        better = explanation_of(item.explanation.position, item.better)
        if better.describe() and better.describe() not in item.explanation.describe():
            lines += [f"   better is {item.better}", *_reason(better, "      ", names)]
    return lines


def review_text(review: "Review") -> str:
    game, names = review.game, [name and printable(name) for name in review.game.names]
    rows: list[Sequence[object]] = [("", "player", "move", "before", "after", "fell")]
    positions: Sequence[Situation] = game.positions
    for item, (before, after) in zip(review.moves, pairwise(positions), strict=False):
        fallen = " ".join(str(Move(cell=cell)) for cell in before.marbles if cell not in after.marbles)
        player, values = (
            names[item.player - 1] or item.player,
            (item.before.describe(), item.after.describe()),
        )
        rows.append((f"{item.number}.", player, f"{item.move}{item.mark}", *values, fallen))
    lines = [heading_of(game.start), "", *_columns(rows, right=(0,)), ""]
    if any("%" in item.before.describe() + item.after.describe() for item in review.moves):
        lines += ["Percentages estimate each player's chance, in the order of their numbers.", ""]
    for item in review.moves:
        lines += [*_comment(item, names), ""] if item.describe() else []
    if not exact_position(game.start):
        lines.append("Each move is judged by what was known of the set when it was made.")
    if review.unsettled:
        numbers = ", ".join(str(item.number) for item in review.unsettled)
        lines.append(textwrap.fill(f"Not settled in the time, so raise --seconds for: {numbers}.", _WIDTH))
    ending = f"player {review.game.end.winner} won" if review.game.end.is_over else "the game is not over"
    ending = f"the game was ended ({printable(review.game.ending)})" if review.game.ending else ending
    return "\n".join([*lines, _indented(with_names(f"{ending}; {review.describe()}", names), "")])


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
    lines = [title, summary, "", *_columns(rows, right=(1, 2))]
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


def _fortresses_columns(census: "Census") -> list[str]:
    rows: list[Sequence[object]] = [("fortresses", "sets", *census.shares)]
    for fortresses, part in census.by_fortresses.items():
        shares = (f"{share:.0%} ({low:.0%} to {high:.0%})" for share, low, high in part.shares.values())
        rows.append((fortresses, len(part.rows), *shares))
    return [
        *_columns(rows, right=(0, 1)),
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
        lines += ["", f"estimated chances: {seats}{among}"]
    if census.has_random_sets:
        return "\n".join([*lines, "", *_fortresses_columns(census)])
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
