"""Marks the moves of a game that threw value away."""

import math
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..errors import BoardError, StayAliveError, quoted
from ..game.blind import BlindGame
from ..game.blind_explanations import BlindExplanation, explanation_of
from ..game.board import label_of
from ..game.conversion import state_of
from ..game.explanations import Explanation, facts_about
from ..game.looks import Looks
from ..game.move import Move
from ..game.position import Position, exact_position
from ..game.record import Game
from ..game.referee import as_played, as_seen, for_players, is_hidden, read_game
from ..game.result import Result
from ..game.situation import Document
from ..game.solutions import WORTH, Chances, MoveValue, Outcome, describe_chances, outcome_of, percent
from ..notation.files import FilePath
from ..runtime import limits
from ..runtime.control import Control, Reporter
from ..solver.api import Solver, as_solver
from .analysis import Analysis, analyse
from .mistakes import as_mistake, punishment

LARGE_FALL, SMALL_FALL = 0.25, 0.10
"""A mover's chance that falls by the first is a mistake. By the second, it is if half of it is gone."""

_ANSWER_SHARE = 0.2
"""Of a move's time, for the better move's answer to the reply. The solver mostly has that already."""

IDLE_MOVES = 3
"""After so many moves running that bring a win no nearer, the winner is going round in circles."""


@dataclass(frozen=True)
class Value(Result):
    """For the player who makes the move. With an UNKNOWN outcome, `score` is an estimate from -1 to 1."""

    outcome: Outcome
    score: float
    plies: int | None = None
    chances: Chances = field(default=(), compare=False)
    winner: int | None = field(default=None, compare=False)

    @property
    def proved(self) -> bool:
        """Whether it is exact."""
        return self.outcome != Outcome.UNKNOWN

    def describe(self) -> str:
        """Such as "win in 7", "draw", "open, 49% / 28% / 23%" or "about 62% / 38%"."""
        if not self.proved:
            return f"about {describe_chances(self.chances or ((1 + self.score) / 2,))}"
        if self.outcome == Outcome.OPEN and self.chances:
            return f"open, {describe_chances(self.chances)}"
        return str(self.outcome) + (f" in {self.plies}" if self.plies else "")


@dataclass(frozen=True)
class ReviewedMove(Result):
    """One move's value `before` and `after` it. In a blind game, those rest on what was known then.

    `better` is given for a mistake, and for a slower win or a quicker loss than was there.
    """

    number: int
    player: int
    move: Move
    before: Value
    after: Value
    is_mistake: bool
    better: Move | None
    circling_since: int | None = None
    """For a winner who goes round in circles: the number of their last move that brought the win nearer."""
    explanation: Explanation | None = field(default=None, compare=False, repr=False)
    is_still_circling: bool = field(default=False, compare=False, repr=False)
    """Whether an earlier move has the comment on these circles."""
    really: "ReviewedMove | None" = None
    """In a blind game whose set is known now: the same move, judged with the holes known."""

    @property
    def luck(self) -> str | None:
        """It is "bad" if a sound blind move threw value away, and "good" if a blind mistake did not."""
        if self.really is None or not self.really.proved or self.really.is_mistake == self.is_mistake:
            return None
        return "bad" if self.really.is_mistake else "good"

    @property
    def proved(self) -> bool:
        """Whether both values are exact."""
        return self.before.proved and self.after.proved

    @property
    def mark(self) -> str:
        """As a record has it: "?" for a mistake, and "?!" where a winner begins to go round in circles."""
        return "?" if self.is_mistake else "?!" if self.circling_since and not self.is_still_circling else ""

    def _document(self) -> Document:
        return {
            "number": self.number,
            "player": self.player,
            "move": self.move,
            "before": self.before,
            "after": self.after,
            "proved": self.proved,
            "mistake": self.is_mistake,
            "mark": self.mark,
            "circling_since": self.circling_since,
            "better": self.better,
            "comment": self.describe(),
            "explanation": self.explanation and self.explanation.describe(),
            "really": self.really,
            "luck": self.luck,
        }

    def __str__(self) -> str:
        return f"{self.number}. {self.move}{self.mark} {self.describe()}".rstrip()

    def describe(self) -> str:
        """The verdict in words, or "" for a move that needs none."""
        verdict, really = self._verdict(), self.really
        if self.luck == "good":
            return f"{verdict}; by good luck, it cost nothing on the real set"
        if really is None or not really.is_mistake or (self.proved and self.is_mistake):
            return verdict
        verdict = verdict or "bad luck, since it was sound on what was known"
        return f"{verdict}; on the real set it {really._verdict()}"

    def _verdict(self) -> str:
        if self.is_still_circling:
            return ""
        if self.circling_since is not None:
            progress = f", and {self.better} makes progress" if self.better else ""
            return f"goes round in circles: the win is no nearer than at move {self.circling_since}{progress}"
        if self.better is None:
            return ""
        if not self.is_mistake:
            return (
                f"{self.better} {'wins sooner' if self.before.outcome == Outcome.WIN else 'holds out longer'}"
            )
        before, after, among_three = self.before, self.after, len(self.after.chances) > 2
        hands = f"hands player {after.winner} a forced win" if among_three and after.winner else ""
        if not _loses_value(before, after):
            chances = (percent(value.chances[self.player - 1]) for value in (before, after) if value.chances)
            fall = hands or f"the chance falls from {' to '.join(chances)}"
            return f"looks like a mistake (estimate): {fall}, and {self.better} looks better"
        if before.outcome == Outcome.OPEN and hands:
            return f"{hands}: {self.better} does not"
        lost = {Outcome.WIN: "a win", Outcome.DRAW: "a draw"}.get(before.outcome, "an open game")
        return f"throws away {lost}{hands and f', and {hands}'}: {self.better} keeps it"


@dataclass(frozen=True)
class Review(Result):
    """A verdict on each of a game's `moves`."""

    game: Game | BlindGame
    moves: tuple[ReviewedMove, ...]
    seconds: float = field(default=0.0, compare=False)

    @property
    def deciding(self) -> ReviewedMove | None:
        """The last mistake: after it, nobody changed the game's value again."""
        return next((move for move in reversed(self.moves) if move.is_mistake), None)

    @property
    def unsettled(self) -> tuple[ReviewedMove, ...]:
        """The moves that the time did not suffice to prove right or wrong."""
        judged = ((move, move.really or move) for move in self.moves)
        return tuple(move for move, best in judged if not best.proved and not _is_a_guess(best))

    def describe(self) -> str:
        """What decided the game, and who went round in circles."""
        circling = {move.player: move.circling_since for move in reversed(self.moves) if move.circling_since}
        circles = (
            f"player {player} had a won game, but went round in circles from move {since}"
            for player, since in sorted(circling.items())
        )
        unlucky = [str(move.number) for move in self.moves if move.luck == "bad"]
        luck = [f"bad luck at {'moves' if unlucky[1:] else 'move'} {', '.join(unlucky)}"] if unlucky else []
        return "; ".join([self._decision(), *circles, *luck])

    def _document(self) -> Document:
        return self.game.start._about() | {
            "winner": self.game.end.winner,
            "ending": self.game.ending,
            "deciding": self.deciding and self.deciding.number,
            "summary": self.describe(),
            "unsettled": [item.number for item in self.unsettled],
            "seconds": self.seconds,
            "moves": self.moves,
        }

    def _decision(self) -> str:
        deciding = self.deciding
        certain = all(move.proved for move in self.moves[deciding.number - 1 if deciding else 0 :])
        certain &= deciding is None or _loses_value(deciding.before, deciding.after)
        if deciding is None:
            return "no move changed the game's value" if certain else "no mistake was found (estimate)"
        what = "decided the game" if self.game.end.is_over else "was the last mistake so far"
        what = "was the last mistake" if _is_a_guess(deciding) else what
        return f"move {deciding.number}, {deciding.move} by player {deciding.player}, {what}" + (
            "" if certain else " (estimate)"
        )


def _is_a_guess(move: ReviewedMove) -> bool:
    """Whether the holes were unknown, so that no more time would settle it."""
    return isinstance(move.explanation, BlindExplanation)


def _proved(outcome: Outcome, plies: int | None, chances: Chances, winner: int | None) -> Value:
    return Value(outcome, WORTH[outcome], plies, chances, winner)


def _loses_value(before: Value, after: Value) -> bool:
    return before.proved and after.proved and after.score < before.score


def _after(move: Move, here: Analysis, there: Analysis) -> Value:
    """The move's value, from what is known of the position before it or of the one that it reaches."""
    player, reply = here.solution.position.turn, there.solution
    listed = next((value for value in here.values if value.move == move), None)
    chances = (listed and listed.chances) or there.chances
    if isinstance(listed, MoveValue):
        return _proved(listed.outcome, listed.plies, chances, listed.winner)
    if reply.outcome != Outcome.UNKNOWN or player not in reply.position.alive:
        outcome, plies = (
            outcome_of(player, reply.winner, reply.position.alive),
            None if reply.plies is None else reply.plies + 1,
        )
        return _proved(outcome, plies, chances if outcome == Outcome.OPEN else there.chances, reply.winner)
    return Value(Outcome.UNKNOWN, 2 * chances[player - 1] - 1, None, chances)


def _is_mistake(move: Move, here: Analysis, before: Value, after: Value) -> bool:
    solution, seat = here.solution, here.solution.position.turn - 1
    if move == solution.best:
        return False
    if _loses_value(before, after):
        return solution.moves[0].outcome != Outcome.LOSS  # in an open game, every move may lose
    # A proof is never held against an estimate, so where only one of the two is proved, both are estimated.
    guesses = {guess.move: guess.chances[seat] for guess in here.estimates}
    if before.proved == after.proved:
        return _falls_far(before.chances[seat], after.chances[seat])
    return move in guesses and solution.best in guesses and _falls_far(guesses[solution.best], guesses[move])


def _falls_far(before: float, after: float) -> bool:
    return before - after >= min(LARGE_FALL, max(SMALL_FALL, after))


def _judge_blind(number: int, move: Move, here: Analysis, there: Analysis) -> ReviewedMove:
    """What the move then showed was not known to its maker, so it does not count."""
    solution, player = here.solution, here.solution.position.turn
    chances = next((value.chances for value in here.values if value.move == move), there.chances)
    before = Value(Outcome.UNKNOWN, here.score, None, here.chances)
    after = Value(Outcome.UNKNOWN, 2 * chances[player - 1] - 1, None, chances)
    is_mistake = _falls_far(before.chances[player - 1], after.chances[player - 1])
    better, explanation = solution.best if is_mistake else None, explanation_of(solution.position, move)
    return ReviewedMove(number, player, move, before, after, is_mistake, better, None, explanation)


def _judge(number: int, move: Move, here: Analysis, there: Analysis) -> ReviewedMove:
    if not exact_position(here.solution.position):
        return _judge_blind(number, move, here, there)
    solution, after = here.solution, _after(move, here, there)
    if solution.outcome != Outcome.UNKNOWN:
        before = _proved(solution.outcome, solution.plies, here.chances, solution.winner)
    elif after.outcome == Outcome.WIN:
        before = replace(after, plies=None)
    else:
        before = Value(Outcome.UNKNOWN, here.score, None, here.chances)
    is_mistake = _is_mistake(move, here, before, after)
    is_slower = (
        before.outcome == after.outcome
        and None not in (before.plies, after.plies)
        and before.plies != after.plies
    )
    better = solution.best if is_mistake or (is_slower and move != solution.best) else None
    explanation = facts_about(solution.position, move, punishment(solution, there.solution))
    return ReviewedMove(
        number, solution.position.turn, move, before, after, is_mistake, better, None, explanation
    )


def _with_contrast(item: ReviewedMove, solver: Solver, seconds: float, **watchers: Any) -> ReviewedMove:
    if not (item.is_mistake and item.explanation) or _is_a_guess(item):
        return item
    return replace(item, explanation=as_mistake(item.explanation, item.better, solver, seconds, **watchers))


def _with_circling(moves: Iterable[ReviewedMove], game: Game | BlindGame) -> Iterator[ReviewedMove]:
    """Nearer means fewer plies than ever before, or where there are no plies, a new position."""
    nearest: dict[int, tuple[float, int]] = {}  # by player: the plies, and the move's number
    idle, met, told = Counter[int](), set[object](), set[int]()
    for item, at in zip(moves, game.positions[1:], strict=True):
        player, plies = item.player, item.after.plies
        reached = state_of(at)
        if item.after.outcome != Outcome.WIN:
            nearest.pop(player, None)
        elif player not in nearest or (reached not in met if plies is None else plies < nearest[player][0]):
            nearest[player], idle[player] = (math.inf if plies is None else plies, item.number), 0
        else:
            idle[player] += 1
        met.add(reached)
        is_circling = player in nearest and idle[player] >= IDLE_MOVES
        since, is_told = nearest[player][1] if is_circling else None, player in told
        if is_circling:
            told.add(player)
        yield replace(item, circling_since=since, is_still_circling=is_circling and is_told)


def _judged(
    game: Game | BlindGame, seconds: float, solver: Solver, control: Control, watchers: dict[str, Any]
) -> list[ReviewedMove]:
    positions: Sequence[Position | BlindGame] = game.positions if game.moves else ()
    # Hashing a blind game walks all of its moves, and none comes twice anyway.
    keys = [exact_position(at) or ply for ply, at in enumerate(positions)]
    analyses: dict[object, Analysis] = {}
    # From the end back, so that each position adds to the tables and proofs of those after it.
    distinct = dict(zip(keys[::-1], positions[::-1], strict=True))
    for key, position in distinct.items():
        control.meter.count("positions", len(analyses), len(distinct))
        control.meter.report()
        analyses[key] = analyse(position, seconds=seconds, all_moves=False, solver=solver, **watchers)
        control.stop.poll()
        control.check()
    moves = []
    for number, move in enumerate(game.moves, 1):
        judged = _judge(number, move, analyses[keys[number - 1]], analyses[keys[number]])
        moves.append(_with_contrast(judged, solver, _ANSWER_SHARE * seconds, **watchers))
    return list(_with_circling(moves, game))


def _seen_and_real(game: Game | BlindGame, looks: Looks | None) -> tuple[Game | BlindGame, Game | None]:
    """The game as its players knew it, and if they did not know the set, the game as it really was."""
    if isinstance(game, Game):
        return (as_seen(game), game) if is_hidden(game) else (game, None)
    looks = looks or game.looks
    board = looks.board if looks.is_confirmed else None
    if board and (board.height, board.width) != (game.looks.height, game.looks.width):
        raise BoardError(f"the set is {board.height}×{board.width}, which is not the size of the game's grid")
    real = as_played(game, board) if board else None
    if real is None and board and looks is not game.looks:
        raise BoardError(f"on the set '{label_of(board)}', the marbles would not have fallen as in this game")
    return game, real


def review(
    game: Game | BlindGame | str,
    *,
    looks: Looks | None = None,
    seconds: float | None = None,
    store: FilePath | None = None,
    solver: Solver | None = None,
    progress: Reporter | None = None,
    stop: threading.Event | None = None,
) -> Review:
    """Judge each move, in up to `seconds` (1 by default) for each. It raises LimitError if it is stopped.

    A blind or hidden game is judged by what its players knew at each move. If a hidden game has ended, or
    `looks` confirm the set, each move also says what it `really` did.

    `store` is read as an opening book. A `solver` lends its tables, its limits and its own book instead.

    >>> review(".11/..2/2.. 132/211 1 moves r1+").moves[0].describe()
    'throws away a win: r2- keeps it'
    """
    game = read_game(game) if isinstance(game, str) else game
    if not isinstance(game, Game | BlindGame):
        raise StayAliveError(f"expected a Game, a BlindGame or a record, not {quoted(game)}")
    if looks is not None and not (isinstance(looks, Looks) and isinstance(game, BlindGame)):
        raise StayAliveError("looks must be a Looks, and goes only with a blind game")
    seconds, solver = limits.check_seconds(seconds, limits.MOVE_SECONDS), as_solver(solver, store)
    control = Control(stop=stop, progress=progress)
    watchers: dict[str, Any] = {"stop": stop, "progress": progress and (lambda _: control.meter.report())}
    game = for_players(game)
    seen, real = _seen_and_real(game, looks)
    moves = _judged(seen, seconds / 2 if real else seconds, solver, control, watchers)
    if real:
        truths = _judged(real, seconds / 2, solver, control, watchers)
        moves = [replace(move, really=truth) for move, truth in zip(moves, truths, strict=True)]
    return Review(game, tuple(moves), control.clock.elapsed)
