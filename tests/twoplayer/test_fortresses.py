"""The rule of the fortress, against plain analysis, and all that uses it."""

import json
from itertools import product

import pytest
from hypothesis import given, settings

from stayalive_solver import Board, Position, best_move, census, explain, match, render_svg, solve
from stayalive_solver.game.explanations import holds_a_fortress
from tests.helpers import cases, run, signed_plies
from tests.strategies import seeds
from tests.twoplayer.test_distances import by_tables

TRIPLES = ["".join(slots) for slots in product("xo", repeat=3)]
HISTORIES = (None, "r1", "r1*", "c1", "c1*", "r3")
"""What a player moved last. The marble is on r1c1, so `r3` stands for any other slider."""
OWNER, ATTACKER = 0, 1


def survivals(across, down):
    """The states in which a lone marble lasts for ever, against an attacker who cannot fall."""

    def children(state):
        *notches, turn, lasts = state
        own, theirs = lasts[turn] or "", lasts[1 - turn] or ""
        yield (*notches, 1 - turn, (lasts[0], "r3") if turn else ("r3", lasts[1]))
        for at, slider in enumerate(("r1", "c1")):
            for notch in (notches[at] - 1, notches[at] + 1):
                if 1 <= notch <= 3 and theirs[:2] != slider and own != f"{slider}*":
                    last = f"{slider}*" if own == slider else slider
                    moved = (notch, notches[1]) if at == 0 else (notches[0], notch)
                    yield (*moved, 1 - turn, (lasts[0], last) if turn else (last, lasts[1]))

    states = product((1, 2, 3), (1, 2, 3), (OWNER, ATTACKER), product(HISTORIES, repeat=2))
    standing = {state for state in states if not across[state[0] - 1] == down[state[1] - 1] == "o"}
    safe, size = set(standing), None
    while size != (size := len(safe)):
        safe = {s for s in safe if (any if s[2] == OWNER else all)(child in safe for child in children(s))}
    return standing, safe


@pytest.mark.parametrize("across", TRIPLES)
def test_the_rule_is_exact_for_every_pair_of_triples_and_every_history(across):
    for down in TRIPLES:
        board = Board((f"{across}xx", "xxxxx", "xxxxx"), (f"{down}xx", "xxxxx", "xxxxx"))
        standing, safe = survivals(across, down)
        for state in standing:
            row_notch, column_notch, turn, (own, theirs) = state
            position = Position.build(
                board=board,
                notches=((row_notch, 2, 2), (column_notch, 2, 2)),
                marbles={(1, 1): 1, (2, 2): 2},
                turn=turn + 1,
                last=(own, "c3" if theirs == "r3" else theirs),
            )
            assert holds_a_fortress(position, 1) == (state in safe), position
        assert ((1, 1) in board.fortresses) == ({across, down} <= {"xxo", "oxx"})


@settings(max_examples=300)
@given(seeds)
def test_an_outcome_on_a_random_set_is_that_of_the_whole_tables(seed):
    position = Position.new("random", marbles=3, seed=seed, placed=True)
    for ply in range(seed % 4):
        following = position.play(position.legal_moves()[(seed >> 4 * ply) % len(position.legal_moves())])
        position = position if following.is_over else following
    winner = by_tables(position).forced.seat + 1 or None
    assert solve(position, plies=False).winner == winner
    assert not (winner and holds_a_fortress(position, 3 - winner))


@pytest.mark.parametrize("suite", ["fortress", "shortest"])
def test_the_cases(suite):
    for case in cases(suite)[::3]:
        solution = solve(case["position"], shortest=True, all_moves=True)
        assert (solution.outcome, solution.plies) == (case["outcome"], case["plies"])
        assert {str(value.move): signed_plies(value) for value in solution.moves} == case["moves"]


def test_a_toy_like_set_has_solid_ends_and_no_cell_that_never_opens():
    boards = [Position.new(kind, seed=seed).board for kind in ("random", "random-7x7") for seed in range(30)]
    strips = [strip for board in boards for strip in board.rows + board.columns]
    assert len(set(boards)) == 60 and all(
        strip[0] == strip[-1] == "x" and "xxx" not in strip for strip in strips
    )
    assert Position.parse(run("new", "--board", "random-7x7", "--seed", 3).stdout) == Position.new(
        "random-7x7", seed=3
    )


def last_fortresses():
    for seed in range(200):
        start = Position.new("random", marbles=3, seed=seed)
        if len(start.board.fortresses) == 2 and (solution := solve(start)).outcome == "draw":
            yield start.play(solution.best)


def test_auto_takes_the_last_fortress_and_the_explanation_and_the_picture_say_so():
    told = 0
    for position, _ in zip(last_fortresses(), range(6), strict=False):
        move = best_move(position, nodes=100_000, seed=1).move
        assert solve(position.play(move)).outcome == "draw"
        told += f"Takes a fortress on {move}" in explain(position, move).describe()
        assert render_svg(position, fortresses=True).count('data-part="fortress"') == 2
    assert told >= 4


def test_an_explanation_says_when_a_slide_holds_a_fortress_or_gives_it_up():
    board = Board(("xxoxx", "xoxox", "xooxx"), ("xxoxx", "xoxox", "xoxoo"))
    position = Position.build(
        board=board, notches="211/311", marbles={(1, 1): 1, (3, 1): 2}, last=(None, "r1")
    )
    assert explain(position, "c1-").fortress == "holds" and explain(position, "r3+").fortress == "gives up"


def test_a_census_and_a_match_draw_a_set_for_each_start(tmp_path):
    result = census("random", marbles=2, sample=40, seed=1)
    assert result == census("random", marbles=2, sample=40, seed=1, workers=1)
    assert len({row.board for row in result.rows}) == 40
    assert sum(part.starts for part in result.by_fortresses.values()) == 40
    for line in result.to_jsonl().splitlines()[:10]:
        row = json.loads(line)
        start = Position.new(row["patterns"], marbles=2, notches=row["notches"])
        assert (solve(start).outcome, len(start.board.fortresses), row["seed"]) == (
            row["outcome"],
            row["fortresses"],
            1,
        )
    assert "fortresses" in run("census", "--board", "random", "--marbles", 1, "--sample", 9).stdout
    assert len({game.start.board for game in match(["random"] * 2, board="random", games=8).games}) == 4
