"""Dask clusters that change or break. Each is made of real processes on loopback."""

import json
import os
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

from stayalive_solver import Position, StayAliveError, census, solve_shared
from tests.helpers import HARD_START, PATIENCE, errors_of, rows_in, run, start, wait_until

distributed = pytest.importorskip("distributed")

DASK = "from dask.cli import run_cli; run_cli()"
WITHOUT_THE_PACKAGE = "import sys; sys.modules['stayalive_solver'] = None; " + DASK


@pytest.fixture
def dask(tmp_path):
    """Starts a scheduler or a worker."""
    with ExitStack() as stack:

        def launch(kind, code=DASK, *more):
            options = (
                ["--port", "0", "--dashboard-address", "127.0.0.1:0"]
                if kind == "scheduler"
                else ["--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"]
            )
            command = [
                sys.executable,
                "-c",
                code,
                kind,
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--scheduler-file",
                "file.json",
                *options,
                *more,
            ]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            file = tmp_path / "file.json"
            wait_until(lambda: file.exists() and file.read_text().endswith("}"))
            process.address = json.loads(file.read_text())["address"]
            return process

        yield launch


def await_workers(address, count):
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(count, timeout=PATIENCE)


def test_workers_that_come_and_go_and_a_scheduler_that_dies(dask, store):
    scheduler, first = dask("scheduler"), dask("worker")
    address, stop, second = scheduler.address, threading.Event(), []
    await_workers(address, 1)
    with distributed.Client(address, set_as_default=False) as client:

        def add_a_worker(_):
            if not second:
                second.append(dask("worker"))
            if sum(map(bool, client.processing().values())) == 2:
                stop.set()

        assert (
            solve_shared(
                HARD_START, cluster=address, seconds=PATIENCE, progress=add_a_worker, stop=stop
            ).reason
            == "stopped on request"
        )

    def kill_all(_):
        first.kill()
        second[0].kill()

    reason = solve_shared(HARD_START, cluster=address, seconds=3, progress=kill_all).reason
    assert reason == "the time limit of 3 s came first, and the cluster has no workers left"

    dask("worker")
    await_workers(address, 1)
    with start("solve", HARD_START, "--cluster", address, "--seconds", "inf", "--store", store) as process:
        wait_until(lambda: rows_in(store, "roots"))
        scheduler.kill()
        _, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 2 and len(errors_of(errors)) == 1 and "lost" in errors, errors


@pytest.mark.parametrize("lacking", ["scheduler", "worker"])
def test_a_machine_that_lacks_the_package_is_named(dask, lacking):
    scheduler, _ = (
        dask(kind, WITHOUT_THE_PACKAGE if kind == lacking else DASK) for kind in ("scheduler", "worker")
    )
    address = scheduler.address
    await_workers(address, 1)
    done = run("solve", HARD_START, "--cluster", address, "--seconds", 10)
    (line,) = errors_of(done.stderr)
    assert done.returncode == 2 and f"{lacking} of the cluster" in line and "lacks stayalive-solver" in line


def test_memory_follows_the_workers_and_not_the_coordinator(monkeypatch):
    from stayalive_solver.parallel.workers import WorkerContext
    from stayalive_solver.runtime import limits

    monkeypatch.setattr(limits, "machine_memory", lambda: 64 * 2**30)
    assert (
        WorkerContext(limits.check_memory(400 * 2**30), processes=10, on_cluster=True).budget(2**62).limit
        == 40 * 2**30
    )


def test_workers_that_are_all_paused_count_as_none(dask, monkeypatch, caplog):
    monkeypatch.setattr("stayalive_solver.parallel.cluster.EMPTY_SECONDS", 0.5)
    address = dask("scheduler").address
    dask("worker")
    await_workers(address, 1)
    code = "dask_worker.memory_manager.memory_pause_fraction = 1e-6"
    with distributed.Client(address, set_as_default=False) as client:
        # As `executor=`, the cluster is watched in the same way.
        with pytest.raises(StayAliveError, match="paused every worker"):
            pause = eval(f"lambda dask_worker: exec({code!r})", {})
            census(executor=client.get_executor(), marbles=3, progress=lambda _: client.run(pause))
        assert "Waiting up to" in caplog.text
        with pytest.raises(StayAliveError, match="paused every worker"):
            census("mini", cluster=address)


@pytest.mark.parametrize(("limit", "status"), [("300MB", 0), ("100MB", 2)])
def test_a_workers_own_size_counts_against_its_limit(dask, limit, status):
    address = dask("scheduler").address
    dask("worker", DASK, "--memory-limit", limit)
    await_workers(address, 1)
    done = run("census", "--sample", 12, "--cluster", address)
    assert done.returncode == status and ("memory" in done.stderr) == bool(status), done.stderr


def test_a_demand_for_encryption_is_one_line():
    variables = os.environ | {"DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION": "True"}
    (line,) = errors_of(run("census", "--cluster", "tcp://127.0.0.1:9", env=variables).stderr)
    assert "cannot reach" in line and "ncryption" in line


def test_a_greeting_that_comes_with_other_news_is_asked_for_again(dask):
    """A busy scheduler may send both in one batch, on which Dask's client fails an assertion."""

    class Newsy(distributed.SchedulerPlugin):
        times = 1

        def add_client(self, scheduler, client):
            if self.times:
                self.times -= 1
                news = {"op": "cancelled-keys", "keys": []}
                scheduler.loop.add_callback(scheduler.client_send, client, news)

    address, plugin = dask("scheduler").address, Newsy()
    dask("worker")
    await_workers(address, 1)
    with distributed.Client(address, set_as_default=False) as client:
        client.register_plugin(plugin, name="newsy")
        assert solve_shared(Position.new("mini", seed=1), cluster=address).outcome == "win"
        plugin.times = 100
        client.register_plugin(plugin, name="newsy")
        with pytest.raises(StayAliveError, match="too busy"):
            census("mini", cluster=address)
