import os
import signal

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


# A background job inherits an ignored SIGINT, and would hand it on to processes that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def own_data_folder(tmp_path_factory):
    """So that no server of the tests reads a person's own sets."""
    os.environ["XDG_DATA_HOME"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture
def store(tmp_path):
    return tmp_path / "proofs.db"


def pytest_sessionstart(session):
    """Compile what is missing once, on all cores, before the workers and their subprocesses each would."""
    if not hasattr(session.config, "workerinput"):
        compile_all()
