import os

import pytest

from stayalive_solver import machine

GIB = 2**30


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Makes a machine out of files."""

    def forget():
        machine.machine_memory.cache_clear()
        machine._processor_quota.cache_clear()

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        forget()

    monkeypatch.setattr(machine, "_ROOT", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    yield write
    forget()


def test_version_2_groups(system):
    system(
        {
            "proc/self/cgroup": "0::/jobs/mine",
            "sys/fs/cgroup/jobs/mine/memory.max": "max",
            "sys/fs/cgroup/jobs/mine/cpu.max": "max 100000",
            "sys/fs/cgroup/jobs/memory.high": GIB // 4,
            "sys/fs/cgroup/jobs/cpu.max": "250000 100000",
        }
    )
    assert (machine.machine_memory(), machine.cores()) == (GIB // 4, 3)


def test_nested_version_1_groups(system):
    system(
        {
            "proc/self/cgroup": "5:memory:/jobs/mine\n4:cpu,cpuacct:/jobs/mine",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": 2**63 - 4096,
            "sys/fs/cgroup/memory/jobs/mine/memory.limit_in_bytes": GIB // 8,
            "sys/fs/cgroup/cpu/jobs/cpu.cfs_quota_us": 200000,
            "sys/fs/cgroup/cpu/jobs/cpu.cfs_period_us": 100000,
            "sys/fs/cgroup/cpu/jobs/mine/cpu.cfs_quota_us": -1,
            "sys/fs/cgroup/cpu/jobs/mine/cpu.cfs_period_us": 100000,
        }
    )
    assert (machine.machine_memory(), machine.cores()) == (GIB // 8, 2)
