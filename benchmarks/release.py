"""Runs an earlier release, taken from its commit, in a process of its own."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from .harness import ROOT

COMMITS = {"0.1.0": "1c29b6b"}


@contextmanager
def running(version: str, code: str) -> Iterator["subprocess.Popen[str]"]:
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", COMMITS[version], "src"], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        code = f"import stayalive_solver; assert stayalive_solver.__version__ == {version!r}\n{code}"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONPATH": f"{folder}/src"}, **pipes
        ) as process:
            yield process
