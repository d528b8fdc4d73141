"""`verify` with faults planted in the prover, its tables and the store, and stopped halfway."""

import threading
from collections import Counter

import numpy as np
import pytest

from stayalive_solver import Position, StayAliveError, solve, verify
from stayalive_solver.game.conversion import fields_of
from stayalive_solver.native.status import FAILED, PROVED
from stayalive_solver.proof import leaves, verification
from stayalive_solver.twoplayer.outcome_search import prove_each
from tests.helpers import run, sql
from tests.proof.test_store import forge

START = Position.new("travel", marbles=3, seed=1)


@pytest.fixture
def false_store(store):
    """One claim says that a position with one marble to place is lost on every cell, though one cell wins."""
    position = next(
        at
        for seed in range(100)
        for at in [last_marble_of(Position.new("travel", marbles=3, seed=seed))]
        if Counter(value.outcome for value in solve(at, all_moves=True).moves)["win"] == 1
    )
    false_leaf = position.play(solve(position, store=store).best)
    sql(store, "DELETE FROM roots")
    sql(store, "UPDATE claims SET player = 1")
    forge(store, fields_of(position), 1, 1, None)
    solve(".11/..2/2.. 132/211 1", store=store)
    return store, f"it is not true that player 1 wins at '{false_leaf}'"


def last_marble_of(position):
    while sum(position.hand) > 1:
        position = position.play(position.legal_moves()[0])
    return position


def spy_on(monkeypatch, spoil=lambda checker, lemmas: lemmas):
    counts, check_lemmas, tables_of = Counter(), leaves.check_lemmas, leaves.tables_of

    def check_spoiled(layout, checker, lemmas, *rest):
        before = int(checker.info["rejected"])
        check_lemmas(layout, checker, spoil(checker, lemmas), *rest)
        counts.update(lemmas=len(lemmas), rejected=int(checker.info["rejected"]) - before)

    monkeypatch.setattr(leaves, "check_lemmas", check_spoiled)
    monkeypatch.setattr(leaves, "tables_of", lambda *given: counts.update(exact=1) or tables_of(*given))
    return counts


def test_a_true_proof_is_checked_by_its_lemmas(store, monkeypatch):
    solve(START, store=store)
    counts = spy_on(monkeypatch)
    result = verify(store)
    assert result.status == "checked" and counts["lemmas"] >= result.leaves > 500
    assert (counts["rejected"], counts["exact"]) == (0, 0)


def test_a_false_leaf_is_named(false_store):
    store, fault = false_store
    assert verify(store).problems == (fault,)


def test_claims_without_a_root_share_their_tasks_and_each_fault_is_named(store, monkeypatch):
    solve(START, store=store)
    sql(store, "DELETE FROM roots")
    sql(store, "DELETE FROM claims WHERE position NOT LIKE '% 0,1'")
    solve(".11/..2/2.. 132/211 1", store=store)
    tasks, check_leaves = [], verification.check_leaves
    monkeypatch.setattr(verification, "check_leaves", lambda *given: tasks.append(1) or check_leaves(*given))
    result = verify(store)
    assert result.status == "checked" and 20 * len(tasks) < result.claims

    last_placements = sql(store, "SELECT position FROM claims WHERE player = 1 AND wins")
    forged = [fields for (fields,) in last_placements[:: len(last_placements) // 2][:2]]
    for fields in forged:
        forge(store, fields, 1, 0, str(Position.parse(fields).legal_moves()[0]))
    problems = verify(store).problems
    assert sum("it is not true that player 1 cannot force a win" in problem for problem in problems) == 2


def test_a_false_leaf_is_caught_though_the_tables_call_everything_a_win(false_store, monkeypatch):
    store, fault = false_store
    prove = leaves.OutcomeProver.prove

    def prove_with_false_tables(prover, states, attacker, effort, is_holding):
        on_return, prover.on_return = prover.on_return, lambda _: None
        prove(prover, states, attacker, effort._replace(thresholds=(0,) * 17), is_holding=is_holding)
        tables = prover._tablebase.tables
        for header in tables.headers[3 : tables.usage["tables"]]:
            if header["first"] & header["second"]:
                tables.arena[header["entries_at"] : header["index_at"] + header["words"]] = -1
        prover.transpositions[:], prover.on_return = 0, on_return
        results = []

        def one_by_one(search):
            """The kernel gives only its last state's result."""
            while search.info["done"] < len(states):
                upto = states[: search.info["done"] + 1]
                status = prove_each(prover.layout, search, upto, attacker, int(is_holding))
                if status not in (PROVED, FAILED):
                    return status
                results.append(status)
            return PROVED

        prover.run(one_by_one, effort)
        fooled.append(results == [PROVED] * len(states))

    fooled = []
    monkeypatch.setattr(leaves.OutcomeProver, "prove", prove_with_false_tables)
    counts = spy_on(monkeypatch)
    assert verify(store).problems == (fault,)
    assert fooled and all(fooled) and counts["rejected"]


@pytest.mark.parametrize("kept", ["none", "all", "too many"])
def test_a_false_leaf_is_caught_whatever_lemma_is_offered_for_it(false_store, monkeypatch, kept):
    store, fault = false_store
    leaf = Position.parse(fault.split("'")[1])._state

    def add_false_lemmas(checker, lemmas):
        false = np.zeros(32, lemmas.dtype)
        false["setting"], false["attackers"], false["defenders"] = (
            leaf.setting,
            leaf.occupied ^ leaf.owner_low,
            leaf.owner_low,
        )
        false["attacker_last"], false["defender_last"], false["is_attackers_turn"] = 32, 32, 1
        false["answers"][:, 0] = range(32)
        false["kept"][:, 0] = {"none": 0, "all": leaf.occupied ^ leaf.owner_low, "too many": leaf.occupied}[
            kept
        ]
        return np.concatenate([lemmas, false]) if checker.info["attacker"] == 0 else lemmas

    counts = spy_on(monkeypatch, add_false_lemmas)
    assert verify(store).problems == (fault,) and counts["rejected"] >= 32


def test_it_shows_progress_and_goes_on_from_a_checkpoint(store, tmp_path, monkeypatch):
    monkeypatch.setattr("stayalive_solver.runtime.control._REPORT_SECONDS", 0)
    solve(Position.new(seed=2), store=store)
    checkpoint, stop, before = tmp_path / "checked.txt", threading.Event(), store.read_bytes()

    def stop_halfway(progress):
        if progress.stage == "leaves" and 0 < progress.done < progress.total:
            stop.set()

    first = verify(store, checkpoint=checkpoint, threads=1, progress=stop_halfway, stop=stop)
    second = verify(store, checkpoint=checkpoint)
    assert (first.status, second.status) == ("unfinished", "checked")
    assert 0 < first.leaves == second.resumed < second.leaves and store.read_bytes() == before


def test_a_checkpoint_vouches_for_nothing_else(false_store, tmp_path):
    (store, fault), checkpoint = false_store, tmp_path / "checked.txt"
    solve(START, store=tmp_path / "other.db")
    assert verify(tmp_path / "other.db", checkpoint=checkpoint).status == "checked"
    assert [verify(store, checkpoint=checkpoint).problems for _ in range(2)] == [(fault,)] * 2


def test_another_file_is_not_taken_for_a_checkpoint(store, tmp_path):
    solve(START, store=store)
    (notes := tmp_path / "notes.txt").write_text("milk\n")
    with pytest.raises(StayAliveError, match="not a checkpoint"):
        verify(store, checkpoint=notes)
    done = run("verify", store, "--checkpoint", store)
    assert (notes.read_text(), done.returncode, verify(store).status) == ("milk\n", 2, "checked")


def test_little_memory_gives_the_same_report(store):
    solve(START, store=store, memory=2**20)
    assert verify(store, memory=2**22) == verify(store) and verify(store).status == "checked"
