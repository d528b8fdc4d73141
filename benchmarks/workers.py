"""A census on one worker and on two: as threads, and on a local Dask cluster."""

from collections.abc import Iterator
from typing import Any

from distributed import LocalCluster

from stayalive_solver import census

from .harness import TUNING_SEED, Row

SAMPLE = 100


def _seconds(**where: Any) -> float:
    census("travel", marbles=3, sample=8, seed=TUNING_SEED, **where)  # loads the compiled code in each worker
    return census("travel", marbles=4, sample=SAMPLE, seed=1, **where).seconds


def _on_dask(workers: int) -> float:
    with LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        return _seconds(cluster=cluster.scheduler_address)


def run(long: bool) -> Iterator[Row]:
    for kind, one, two in (
        ("threads", _seconds(workers=1), _seconds(workers=2)),
        ("Dask", _on_dask(1), _on_dask(2)),
    ):
        value = f"{one / two:.2f}× ({two:.1f} s against {one:.1f} s)"
        yield Row(f"{SAMPLE} travel starts, 4 each: two workers over one, {kind}", value)
    for marbles, sample in ((1, None), (2, 10_000)):
        one, two = (
            census("travel", marbles=marbles, sample=sample, workers=count).seconds for count in (1, 2)
        )
        yield Row(
            f"{sample or 'all'} travel starts, {marbles} each: two threads over one",
            f"{one / two:.2f}× ({two:.1f} s against {one:.1f} s)",
        )
