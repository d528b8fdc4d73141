"""On a real Dask cluster, bound to loopback."""

import json
import socket
import threading

import pytest

from stayalive_solver import Position, StayAliveError, census, solve_shared, verify
from stayalive_solver.parallel import cluster as connection
from tests.helpers import HARD_START, SMALL, run, wait_until

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with (
        distributed.LocalCluster(**options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_a_killed_worker_loses_nothing_and_counts_nothing_twice(client, store):
    killed = []

    def kill_one(progress):
        if progress.done >= 10 and not killed:
            killed.append(next(iter(client.cluster.workers.values())).pid)
            psutil.Process(killed[0]).kill()

    options = {"marbles": 2, "sample": 120, "seed": 3}
    result = census("travel", cluster=client.scheduler.address, store=store, progress=kill_one, **options)
    assert killed and result == census("travel", **options)
    checked = verify(store)
    assert (checked.status, len(checked.roots)) == ("checked", 120)


def test_one_proof_is_shared_out_from_the_command_line(client, store):
    start = Position.new("travel", marbles=3, seed=2)
    done = run("solve", start, "--cluster", client.scheduler.address, "--store", store, "--json")
    assert json.loads(done.stdout)["outcome"] == "win"
    shared = json.loads(run("verify", store, "--cluster", client.scheduler.address, "--json").stdout)
    assert (shared["status"], shared["leaves"]) == ("checked", verify(store).leaves)


def test_a_file_goes_on_past_a_line_that_cannot_be_shared(client):
    lines = "\n".join([SMALL, str(Position.new("mini", seed=1))])
    done = run("solve", "--file", "-", "--cluster", client.scheduler.address, "--json", stdin=lines)
    refused, solved = map(json.loads, done.stdout.splitlines())
    assert refused["line"] == 1 and "marbles in hand" in refused["error"]
    assert (solved["outcome"], done.returncode) == ("win", 2)


def test_a_stop_calls_the_workers_off(client):
    stop = threading.Event()

    def busy():
        return sum(client.run(lambda dask_worker: len(dask_worker.active_threads)).values())

    solution = solve_shared(
        HARD_START,
        cluster=client.scheduler.address,
        seconds=1e6,
        stop=stop,
        progress=lambda _: busy() and stop.set(),
    )
    assert solution.reason == "stopped on request"
    wait_until(lambda: not busy())


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(StayAliveError, match="cannot reach a Dask scheduler"):
            census("mini", cluster=f"tcp://127.0.0.1:{unused.getsockname()[1]}")
