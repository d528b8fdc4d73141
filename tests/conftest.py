import os

import pytest
from hypothesis import HealthCheck, settings

from stayalive_solver.native.build import compile_all

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("STAYALIVE_EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def store(tmp_path):
    return tmp_path / "proofs.db"


def pytest_sessionstart(session):
    """Compile what is missing once, on all cores, before the workers and their subprocesses each would."""
    if not hasattr(session.config, "workerinput"):
        compile_all()
