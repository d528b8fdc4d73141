"""Every fact in an explanation, against the plain reference."""

import random

import pytest
from hypothesis import given, settings

from stayalive_solver import Game, Move, NotationError, Position, Sitting, analyse, explain, review, solve
from stayalive_solver.game.explanations import facts_about, slides_to_open, under_threat
from tests import reference
from tests.helpers import SMALL, run
from tests.strategies import MIDDLING, duels, positions, seeds


def rebuilt(position, **changes):
    names = ("board", "rules", "notches", "marbles", "turn", "last", "hand")
    return Position.build(**{name: getattr(position, name) for name in names} | changes)


def unlocked(position, turn):
    return rebuilt(position, turn=turn, last=[None] * position.players)


@settings(max_examples=200)
@given(positions(MIDDLING), seeds)
def test_every_fact_is_true(position, seed):
    move, mover = random.Random(seed).choice(position.legal_moves()), position.turn
    found, reached = facts_about(position, move), position.play(move)
    assert reference.state_of(reached) == reference.play(reference.state_of(position), str(move))
    assert set(found.drops) == position.marbles.keys() - reached.marbles.keys()
    free = unlocked(position, mover)
    assert set(under_threat(position)) == {cell for each in free.legal_moves() for cell in free.drops(each)}
    for threat in found.threatens:
        last = [entry if player == mover else None for player, entry in enumerate(reached.last, 1)]
        dropped = rebuilt(reached, turn=mover, last=last).drops(threat.move)
        assert set(threat.cells) == {cell for cell, owner in dropped.items() if owner != mover}
    for threat in found.forbids:
        assert threat.move not in reached.legal_moves() and threat.move.slider == move.slider
        assert all(unlocked(reached, reached.turn).drops(threat.move)[cell] == mover for cell in threat.cells)
    for cell in found.saves:
        assert reached.marbles[cell] == mover and cell in set(under_threat(position)) - set(
            under_threat(reached)
        )
    for cell in found.exposes:
        assert any(reached.drops(reply).get(cell) == mover for reply in reached.legal_moves())
    words = found.describe()
    assert words.count(". ") <= 1 and (words.endswith(".") or not (words or found.drops or found.threatens))


@given(duels([(2, 3), (3, 3)]), seeds)
def test_a_reply_is_named_for_every_mistake_and_for_nothing_else(position, seed):
    solution = solve(position)
    value = random.Random(seed).choice(solution.moves)
    found, reached = explain(position, value.move, seconds=60), position.play(value.move)
    assert (found.punished_by is not None) == (value.outcome != solution.outcome and not reached.is_over)
    if found.punished_by:
        assert solve(reached.play(found.punished_by)).winner == value.winner
        assert f"punishes it with {found.punished_by}" in found.describe()


def test_the_worked_example_in_words():
    position = Position.parse(".1./.../.2. 211/112 1")
    assert explain(position, "r3+").describe() == (
        "Threatens player 2's r3c2 with c2+. Its lock keeps row 3 from sliding straight back."
    )
    assert (
        explain(position.play("r3+").play("r2+"), "c2+").describe()
        == "Drops player 2's r3c2, and wins the game."
    )
    start = Position.new(seed=1)
    assert (
        slides_to_open(start, (5, 1)) > 1
        and "slides from opening" in explain(start, "r5c1", seconds=0.01).describe()
    )


def test_every_command_explains():
    best = facts_about(Position.parse(SMALL), Move.parse("r2-")).describe()
    for command in ("solve", "best"):
        assert best in " ".join(run(command, SMALL).stdout.split())
    assert "punishes it with" in review(Game(SMALL, "r1+")).moves[0].explanation.describe()
    hints = Sitting(SMALL, ["human", "auto"]).hints()
    assert [(str(value.move), value.plies) for value, _ in hints] == [("r2-", 7), ("r3-", 9), ("r3+", 9)]


def test_a_review_names_what_it_could_not_settle():
    game = Game(Position.new("classic", seed=1), "r6c7")
    assert [move.number for move in review(game, seconds=0.05).unsettled] == [1]
    assert review(Game(SMALL, "r1+")).unsettled == ()


def test_a_move_that_puts_its_maker_out_is_never_an_estimate():
    candidates = (
        Position.new("classic", players=4, marbles=1, rules="round-lock", seed=seed, placed=True)
        for seed in range(99)
    )
    position = next(
        at for at in candidates if any(at.turn not in at.play(move).alive for move in at.legal_moves())
    )
    found = analyse(position, seconds=1e-6)
    assert all(position.turn in position.play(each.move).alive for each in found.estimates)
    assert all(sum(value.chances) == pytest.approx(1) for value in found.values)


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        ("r2 left", "r2+"),
        ("Column 3 up", "c3+"),
        ("col 3 down", "c3-"),
        ("row 1 to the right", "r1-"),
        ("row 3 col 2", "r3c2"),
    ],
)
def test_a_move_can_be_typed_in_words(typed, move):
    assert Move.parse(typed) == Move.parse(move)


def test_every_move_can_be_typed_as_it_is_described():
    board = Position.new("classic").board
    assert all(Move.parse(move.describe()) == move for move in map(board.move, range(board.actions)))
    with pytest.raises(NotationError, match="a row slides left or right"):
        Move.parse("r2 up")


def test_the_terminal_uses_names_as_text_and_says_its_header_once():
    names = "Ann \x1b[2J,player 1"
    shown = run(
        "play",
        "--seats",
        "human,human",
        "--names",
        names,
        "--marbles",
        1,
        "--seed",
        1,
        stdin="row 5 column 1\nhint\n",
    ).stdout
    assert "Ann \ufffd[2J plays r5c1" in shown and "player 1, your move" in shown and "\x1b" not in shown
    assert shown.count("board travel, standard rules") == shown.count("hole patterns") == 1
    assert shown.count("\nor  ") == 2


def test_a_position_from_a_toy_gets_its_warnings():
    assert "no slider is taken to be locked" in run("best", SMALL, "--nodes", 10).stdout
    assert (
        "taken to be locked"
        not in run("solve", f"{SMALL} -,-").stdout + run("solve", f"{SMALL} moves r2-").stdout
    )
    assert "patterns may differ" in run("solve", ".11/..2/2.2 132/211 1").stderr
