"""A cluster's workers keep their tables when others join, and its scheduler's log stays short."""

import logging
import time

import pytest

from stayalive_solver.parallel.workers import WorkerContext, open_workers

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster():
    options = {"n_workers": 1, "threads_per_worker": 2, "memory_limit": "1GiB", "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as local:
        yield local


def test_a_budget_is_resized_when_workers_come_and_go(cluster):
    def kept(processes):
        def fill(budget):
            return budget, budget.array(budget.limit // 4, "uint8").fill(1), bytearray(b"x" * 2**27)

        budget, *_ = WorkerContext(2**28, processes, on_cluster=True).kept("tables", fill)
        return id(budget), budget.limit

    with distributed.Client(cluster) as client:
        seen = [client.submit(kept, processes, pure=False).result() for processes in (1, 2, 1)]
    assert seen == [(seen[0][0], limit) for limit in (2**28, 2**27, 2**28)]


def test_watching_the_workers_writes_nothing_to_the_schedulers_log(cluster):
    records, logger = [], logging.getLogger("distributed.worker")
    with open_workers(cluster=cluster.scheduler_address), pytest.MonkeyPatch.context() as patch:
        patch.setattr(logger, "info", lambda *given, **_: records.append(given))
        time.sleep(1)
    assert not records
