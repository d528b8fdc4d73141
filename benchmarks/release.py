"""Runs an earlier release, taken from its commit, in a process of its own."""

import inspect
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .harness import ROOT

COMMITS = {"0.1.0": "1c29b6b", "0.2.1": "60f4ddd"}


@contextmanager
def running(version: str | None, code: str) -> Iterator["subprocess.Popen[str]"]:
    with tempfile.TemporaryDirectory() as folder:
        if version is None:
            shutil.copytree(ROOT / "src", f"{folder}/src")
        else:
            archive = subprocess.check_output(["git", "archive", COMMITS[version], "src"], cwd=ROOT)
            subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
            code = f"import stayalive_solver; assert stayalive_solver.__version__ == {version!r}\n{code}"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        (script := Path(folder) / "script.py").write_text(code)
        with subprocess.Popen(
            [sys.executable, script], env=os.environ | {"PYTHONPATH": f"{folder}/src"}, **pipes
        ) as process:
            yield process


def beside(function: Callable[..., Any], *arguments: Any) -> tuple[Any, Any]:
    """What a function returns with today's code and with release 0.1.0, each in a new process.

    It must import all that it uses, and its arguments and its result are JSON.
    """
    return in_release(function, *arguments, version=None), in_release(function, *arguments)


def in_release(function: Callable[..., Any], *arguments: Any, version: str | None = "0.1.0") -> Any:
    """With no version, it is today's code."""
    call = f"{function.__name__}(*json.loads({json.dumps(arguments)!r}))"
    with running(
        version, f"import json\n{inspect.getsource(function)}\nprint(json.dumps({call}))"
    ) as process:
        return json.loads(process.stdout.read())
