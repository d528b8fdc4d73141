"""Compiles the kernels into the wheel, so that an installed package never stops to compile."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileKernels(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._objects = TemporaryDirectory()
        if version == "editable":  # Its source will change, so it compiles into the user's cache.
            return
        path = os.pathsep.join([str(Path(self.root, "src")), *sys.path])
        command = [sys.executable, "-m", "stayalive_solver.native.build", self._objects.name]
        if subprocess.run(command, env=os.environ | {"PYTHONPATH": path}).returncode:
            raise RuntimeError("the kernels could not be compiled, for the reason given above")
        # The machine code is for one system and one kind of processor, but for any version of Python.
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"py3-none-{platform}")
        build_data["force_include"][self._objects.name] = "stayalive_solver/native/objects"

    def finalize(self, *_: Any) -> None:
        self._objects.cleanup()
