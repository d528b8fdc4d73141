import subprocess
import zlib

import pytest

from stayalive_solver import Position, StoreError, best_move, solve, verify
from tests.helpers import (
    COMMAND,
    PATIENCE,
    SMALL,
    cases,
    errors_of,
    posix_only,
    rows_in,
    run,
    sql,
    start,
    wait_until,
)

START = Position.new("travel", marbles=2, seed=1)
DRAWN = next(case["position"] for case in cases("placement") if case["outcome"] == "draw")


def forge(store, fields, player, wins, move):
    """Change a claim and its checksum, as a prover with a fault would have written it."""
    board, rules = sql(store, "SELECT board, rules FROM games")[0]
    checksum = zlib.crc32(f"{board} {rules} {fields} {player} {wins} {move or '-'}".encode())
    sql(
        store,
        "UPDATE claims SET wins = ?, move = ?, checksum = ? WHERE position = ? AND player = ?",
        wins,
        move,
        checksum,
        fields,
        player,
    )


def test_nothing_is_written_unless_asked(tmp_path):
    assert run("solve", START, cwd=tmp_path).returncode == 0
    assert run("best", START, "--store", "absent.db", cwd=tmp_path).returncode == 2
    assert not list(tmp_path.iterdir())


def test_a_second_solve_only_reads(store):
    first = solve(START, store=store)
    rows = rows_in(store)
    assert solve(START, store=store, memory=10_000) == first
    assert rows_in(store) == rows > 0


def test_boards_and_rules_are_kept_apart(store):
    solid = "board xxxxx,xxxxx,xxxxx/xxxxx,xxxxx,xxxxx "
    texts = [prefix + ".../.../... 132/211 1 -,- 1,1" for prefix in ("", "rules round-lock ", solid)]
    assert [solve(text, store=store).outcome for text in texts] == ["win", "win", "draw"]
    assert (rows_in(store, "games"), verify(store).status) == (3, "checked")


def test_a_draw_has_a_strategy_for_both_sides(store):
    solve(DRAWN, store=store)
    assert sql(
        store,
        "SELECT player, wins FROM claims WHERE position = ? ORDER BY 1",
        DRAWN.split(maxsplit=2 * DRAWN.startswith("board"))[-1],
    ) == [(1, 0), (2, 0)]
    assert [(root.outcome, root.status) for root in verify(store).roots] == [("draw", "checked")]


def test_a_killed_run_resumes(store):
    hard = Position.new("classic", marbles=4, seed=2).play("r6c1").play("r1c1")
    with start("solve", hard, "--store", store, "--all-moves", "--threads", 1) as process:
        wait_until(lambda: rows_in(store) > 0)
        process.kill()
    kept = set(sql(store, "SELECT * FROM claims"))
    assert sql(store, "SELECT outcome FROM roots") == [(None,)]
    assert solve(hard, store=store).outcome == solve(hard).outcome
    assert kept <= set(sql(store, "SELECT * FROM claims"))


def test_a_killed_census_leaves_a_sound_store(store):
    with start("census", "--board", "mini", "--store", store) as process:
        wait_until(lambda: rows_in(store, "roots") > 20)
        process.kill()
    result = verify(store)
    assert result.status == "checked" and 20 < len(result.roots) < 728


def test_two_processes_share_a_file(store):
    processes = [start("census", "--board", "mini", "--sample", 80, "--store", store) for _ in range(2)]
    assert [(process.communicate(timeout=PATIENCE), process.returncode)[1] for process in processes] == [0, 0]
    result = verify(store)
    assert (result.status, len(result.roots)) == ("checked", 80)


def junk(store):
    store.write_bytes(b"not a database" * 100)


def truncated(store):
    solve(START, store=store)
    store.write_bytes(store.read_bytes()[:5000])


def scribbled(store):
    solve(Position.new("travel", marbles=3, seed=1), store=store)
    store.write_bytes(store.read_bytes()[:-4096] + b"\xff" * 4096)


def foreign(store):
    sql(store, "CREATE TABLE recipes (name TEXT)")


def newer(store):
    solve(START, store=store)
    sql(store, "PRAGMA user_version = 99")


def altered(store):
    solve(START, store=store)
    sql(store, "UPDATE claims SET wins = 0")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (junk, "not a database"),
        (truncated, "malformed"),
        (foreign, "another program"),
        (newer, "version 99"),
        (altered, "checksum"),
    ],
)
def test_a_bad_file_is_refused_and_left_as_it_was(store, spoil, cause):
    spoil(store)
    before = store.read_bytes()
    for call in (solve, best_move):
        with pytest.raises(StoreError, match=cause):
            call(START, store=store)
    assert store.read_bytes() == before and list(store.parent.iterdir()) == [store]


def test_nothing_is_written_beside_damage_that_the_solve_would_not_meet(store):
    scribbled(store)
    before = store.read_bytes()
    with pytest.raises(StoreError, match=r"damaged|malformed"):
        solve(SMALL, store=store)
    assert store.read_bytes() == before


@posix_only
def test_a_full_disk_is_an_error_and_loses_nothing(store):
    import resource

    solve(START, store=store)
    solve(Position.new("travel", marbles=3, seed=1))
    size = store.stat().st_size
    command = [*COMMAND, "solve", str(Position.new("travel", marbles=3, seed=1)), "--store", store]
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert len(errors_of(done.stderr)) == 1 and "disk" in done.stderr
    assert sorted(root.status for root in verify(store).roots) in (["checked"], ["checked", "unfinished"])


def test_verify_fails_on_an_altered_result(store):
    solve(START, store=store)
    ((fields,),) = sql(store, "SELECT position FROM claims WHERE position LIKE '% 1,1' LIMIT 1")
    sql(store, "UPDATE claims SET wins = 1 - wins WHERE position = ?", fields)
    done = run("verify", store)
    assert done.returncode == 1 and fields in done.stdout


def test_verify_fails_on_a_missing_reply(store):
    reply = START.play(solve(START, store=store).best)
    reply = reply.play(reply.legal_moves()[-1])
    sql(store, "DELETE FROM claims WHERE position = ?", str(reply))
    (root,) = verify(store).roots
    assert root.status == "failed" and f"missing at '{reply}'" in root.detail


def test_verify_does_not_trust_a_well_formed_lie(store):
    position = next(
        at
        for at in (Position.parse(case["position"]) for case in cases("placement"))
        if sum(at.hand) == 1
        and {value.outcome for value in solve(at, all_moves=True).moves} >= {"win", "loss"}
    )
    solve(position, store=store)
    losing = solve(position, all_moves=True).moves[-1].move
    forge(store, position._fields(), position.turn, 1, str(losing))
    (root,) = verify(store).roots
    assert (
        root.status == "failed" and f"not true that player 2 wins at '{position.play(losing)}'" in root.detail
    )


def test_verify_checks_claims_that_no_root_rests_on(store):
    solve(START, store=store, all_moves=True)
    fields, player = sql(
        store, "SELECT position, player FROM claims WHERE position LIKE '% 1,2' AND wins = 1 AND player = 2"
    )[0]
    forge(store, fields, player, 0, None)
    result = verify(store)
    assert ([root.status for root in result.roots], result.status) == (["checked"], "failed")


def test_verify_passes_neither_an_empty_store_nor_an_unfinished_check(store):
    store.touch()
    done = run("verify", store)
    assert done.returncode == 1 and "holds no proofs" in done.stdout
    solve(SMALL, store=store)
    assert run("verify", store).returncode == 0
    solve(Position.new(seed=2), store=store)
    done = run("verify", store, "--seconds", 0.05, "--threads", 1)
    assert done.returncode == 3 and "unfinished" in done.stdout
