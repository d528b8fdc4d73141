"""An exact answer depends on neither earlier calls, nor threads, nor the memory limit."""

import random
import tempfile
import threading
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from stayalive_solver import Position, Solver, StayAliveError, census, solve, verify
from tests import reference
from tests.helpers import FULL_SIZE, TOO_LARGE, rows_in
from tests.strategies import composed, positions, seeds

MIB = 2**20
SIZES = [(2, 2), (1, 4), (2, 3), (3, 3)]
few_in_hand = positions(SIZES, marbles=(1, 2), placed=False, plies=9).filter(
    lambda at: sum(at.hand) <= (3 if at.players == 2 else 1)
)


def exact_part(solution):
    return solution.outcome, solution.winner, solution.plies


SEEN = Counter()


class OneSolver(RuleBasedStateMachine):
    @initialize(
        memory=st.sampled_from([None, 16 * MIB, MIB]),
        threads=st.sampled_from([1, 3]),
        has_store=st.booleans(),
    )
    def start(self, memory, threads, has_store):
        self.folder = tempfile.TemporaryDirectory()
        self.store = Path(self.folder.name) / "proofs.db"
        self.solver = Solver(memory=memory, threads=threads, store=self.store if has_store else None)
        self.position, self.is_cramped = Position.new("mini", seed=1), memory is not None

    @rule(
        position=st.one_of(
            few_in_hand, composed(SIZES), composed(SIZES, placing=True).filter(lambda at: sum(at.hand) < 3)
        )
    )
    def another_game(self, position):
        self.position = position
        self.solve(all_moves=False, plies=True)

    @rule(seed=seeds)
    def last_placements(self, seed):
        for players in (2, 3, 4):
            self.position = Position.new("mini", players=players, marbles=1, seed=seed)
            while sum(self.position.hand) > 1:
                self.position = self.position.play(self.position.legal_moves()[0])
            self.solve(all_moves=False, plies=True)

    @rule(seed=seeds, all_moves=st.booleans())
    def one_notch_apart(self, seed, all_moves):
        """Positions that nearly coincide are the ones that a cache confuses."""
        at, generator = self.position, random.Random(seed)
        notches = [list(layer) for layer in at.notches]
        layer = generator.choice(notches)
        layer[generator.randrange(len(layer))] = generator.randint(1, 3)
        same = {name: getattr(at, name) for name in ("board", "marbles", "turn", "last", "hand", "rules")}
        try:
            self.position = Position.build(notches=notches, **same)
        except StayAliveError:
            return
        self.solve(all_moves, plies=True)

    @rule(seed=seeds, plies=st.booleans())
    def play_on(self, seed, plies):
        following = self.position.play(random.Random(seed).choice(self.position.legal_moves()))
        self.position = self.position if following.is_over else following
        self.solve(all_moves=False, plies=plies)

    @rule(seconds=st.sampled_from([1e-9, 1e-3, None]))
    def stop_early(self, seconds):
        stop = threading.Event()
        if seconds is None:
            stop.set()
        self.check(self.solver.solve(self.position, seconds=seconds, all_moves=True, stop=stop), True, True)

    @rule(engine=st.sampled_from(["auto", "alphabeta", "mcts"]))
    def best_move(self, engine):
        found = self.solver.best_move(self.position, engine=engine, seconds=0.01)
        if found.proved:
            assert found.outcome == solve(self.position).outcome

    @rule(all_moves=st.booleans(), plies=st.booleans())
    def solve(self, all_moves, plies):
        solution = self.solver.solve(self.position, all_moves=all_moves, plies=plies)
        assert solution.outcome != "unknown" or (self.is_cramped and "memory" in solution.reason)
        self.check(solution, all_moves, plies)

    @rule(all_moves=st.booleans(), seconds=st.sampled_from([1e-3, None, None]))
    def shortest(self, all_moves, seconds):
        position = self.position
        if not position.is_placing or len(position.alive) != 2:
            return
        found = self.solver.solve(position, shortest=True, all_moves=all_moves, seconds=seconds)
        fresh = solve(position, shortest=True, all_moves=all_moves, threads=1)
        if found.reason is None:
            assert (exact_part(found), found.line) == (exact_part(fresh), fresh.line)
            assert not all_moves or found.moves == fresh.moves
            SEEN["shortest"] += fresh.plies is not None
        elif found.plies_between:
            assert found.plies_between[0] <= fresh.plies <= (found.plies_between[1] or fresh.plies)

    @rule(seed=seeds, all_moves=st.booleans())
    def shortest_from_a_start(self, seed, all_moves):
        self.position = Position.new("mini", seed=seed)
        self.shortest(all_moves, seconds=None)

    def check(self, solution, all_moves, plies):
        position = self.position
        assert solution.best in position.legal_moves()
        if solution.outcome == "unknown":
            return
        fresh = solve(position, all_moves=all_moves, plies=plies, threads=1)
        assert exact_part(solution) == exact_part(fresh)
        if all_moves:
            assert set(solution.moves) == set(fresh.moves)
        if solution.outcome != "open":
            assert solve(position.play(solution.best)).winner == solution.winner
        SEEN[position.players, position.is_placing] += 1
        if (winner := reference.forced_winner(reference.state_of(position), 100)) != "too big":
            assert solution.winner == winner
            SEEN["reference"] += 1

    def teardown(self):
        if hasattr(self, "folder"):
            if rows_in(self.store, "roots"):
                result = verify(self.store)
                assert not result.problems and "failed" not in {root.status for root in result.roots}
                assert all(root.status == "checked" for root in result.roots if root.outcome)
                SEEN["store"] += 1
            self.folder.cleanup()


def test_one_solver_through_any_mix_of_calls():
    run_state_machine_as_test(OneSolver, settings=settings(max_examples=40, stateful_step_count=12))
    kinds = [(players, placing) for players in (2, 3, 4) for placing in (False, True)]
    assert all(SEEN[kind] for kind in [*kinds, "reference", "store", "shortest"]), SEEN


def test_notches_that_matter_only_to_marbles_in_hand_are_not_merged():
    solver, second = Solver(), "12./.../... 131/133 3 -,-,- 0,0,1"
    solver.solve("12./.../... 111/111 3 -,-,- 0,0,1", all_moves=True)
    assert solver.solve(second, all_moves=True).outcome == "open"
    assert solver.best_move(second, seconds=0.05).outcome in ("open", "unknown")


LAST_MARBLE = ".1...../......2/......2/.2...2./.1...../21...../1.1.1.. 3122213/2123222 2 -,- 0,1"


@pytest.mark.parametrize(
    ("position", "plies"),
    [
        (FULL_SIZE, True),
        (FULL_SIZE, False),
        (LAST_MARBLE, True),
        (Position.new("travel", marbles=3, seed=3), True),
        (".2./1../3.. 113/311 3 r1,c3,r3", True),
    ],
    ids=["tables", "sliding proof", "last marble", "placements", "three"],
)
def test_whatever_one_thread_solves_32_solve(position, plies):
    """At the least limit that is enough, to within a factor of two, and at a roomier one."""
    memory = MIB // 4
    while (alone := solve(position, plies=plies, memory=memory, threads=1)).outcome == "unknown":
        assert "memory" in alone.reason
        memory *= 2
    for limit in (memory, max(128 * MIB, 2 * memory)):
        assert exact_part(solve(position, plies=plies, memory=limit, threads=32)) == exact_part(alone)


def test_verify_and_a_census_solve_no_less_on_many_threads(store):
    options = {"marbles": 3, "sample": 2, "memory": 8 * MIB}
    assert census("travel", workers=32, store=store, **options).counts["win"] == 2
    assert verify(store, memory=8 * MIB, threads=32).status == "checked"


def test_a_message_names_the_users_own_limit():
    reason = solve(TOO_LARGE, memory=64 * MIB, threads=48).reason
    assert reason == "it needs more than the memory limit of 64 MiB"


def test_old_answers_make_way_for_new_ones():
    start, solver, generator = (
        Position.new("travel", marbles=2, seed=1),
        Solver(memory=2 * MIB, threads=1),
        random.Random(1),
    )
    plain = Solver()
    for _ in range(1500):
        position = start
        for _ in range(generator.choice((1, 2, 3, 3))):
            position = position.play(generator.choice(position.legal_moves()))
        assert solver.solve(position).outcome == plain.solve(position).outcome != "unknown"


def test_a_proof_that_outgrows_its_memory_still_leaves_a_whole_store(store):
    start = Position.new("travel", marbles=3, seed=4)
    assert (
        solve(start, memory=8 * MIB, store=store, all_moves=True).moves == solve(start, all_moves=True).moves
    )
    assert verify(store).status == "checked"
