"""Compiles the kernels into the wheel, so that an installed package never stops to compile."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging import tags


class CompileKernels(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._objects = TemporaryDirectory()
        if version == "editable":  # Its source will change, so it compiles into the user's cache.
            return
        # The path is set inside the process, since pip's isolation takes entries off PYTHONPATH at start-up.
        path = [str(Path(self.root, "src")), *sys.path]
        script = f"import sys; sys.path[:] = {path!r}; from stayalive_solver.native.build import main; main()"
        command = [sys.executable, "-c", script, self._objects.name]
        if subprocess.run(command).returncode:
            raise RuntimeError("the kernels could not be compiled, for the reason given above")
        # The machine code is for one system and one kind of processor, but for any version of Python.
        platform = min(tags.platform_tags(), key=lambda tag: tag.startswith("linux_"))  # PyPI refuses those.
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        build_data["force_include"][self._objects.name] = "stayalive_solver/native/objects"

    def finalize(self, *_: Any) -> None:
        self._objects.cleanup()
