"""Installs the project outside the checkout, and uses it as a user would: check_install.py wheel sdist git"""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
POSITION = ".11/..2/2.. 132/211 1"
WITHOUT_EXTRAS = [
    ["new"],
    ["show", POSITION, "--svg", "board.svg"],
    ["best", POSITION],
    ["best", ".1o/o.2/2.1 132/211 1", "--nodes", "100"],
    ["play", POSITION, "--seats", "auto,auto", "--save", "game.txt"],
    ["review", "game.txt"],
    ["match", "random", "random", "--games", "2"],
    ["census", "--board", "mini", "--sample", "3", "--store", "proofs.db"],
    ["verify", "proofs.db"],
]
NEEDING_EXTRAS = {"web": ["serve"], "dask": ["census", "--cluster", "127.0.0.1:8786"]}


class Installation:
    def __init__(self, folder: Path) -> None:
        self._folder, self._bin = folder, folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
        venv.create(folder / "venv", with_pip=True)

    def pip(self, *arguments: str) -> None:
        subprocess.run([self._bin / "python", "-m", "pip", "-q", *arguments], cwd=self._folder, check=True)

    def run(self, arguments: list[str], status: int = 0) -> str:
        done = subprocess.run(
            [self._bin / "stayalive", *arguments],
            cwd=self._folder,
            capture_output=True,
            text=True,
            env=os.environ | {"NUMBA_CACHE_DIR": str(self._folder / "cache")},
        )
        assert "Compiling" not in done.stderr, f"{arguments}: the install lacks some compiled code"
        assert done.returncode == status, f"{arguments}: {done.stderr}"
        return done.stdout + done.stderr

    def use_read_only(self) -> None:
        """Root may write anyway, so the files are compared too."""
        package = next(self._folder.glob("venv/**/site-packages/stayalive_solver"))
        modes = {path: path.stat().st_mode for path in [package, *package.rglob("*")]}
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        try:
            assert (package / "py.typed").exists()
            assert "player 1 wins in 7 plies" in self.run(["solve", POSITION])
            self._serve()
            assert {package, *package.rglob("*")} == modes.keys(), "it wrote among its own files"
        finally:
            for path, mode in modes.items():
                path.chmod(mode)

    def _serve(self) -> None:
        command = [self._bin / "stayalive", "serve", "--port", "0", "--no-open", "--sets", "sets"]
        fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
        with subprocess.Popen(command, cwd=self._folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = re.search(r"http://\S+", server.stdout.readline())[0]
                for file in (ROOT / "src" / "stayalive_solver" / "web" / "static").iterdir():
                    assert fetch(url + file.name).read(), file.name
                fields = json.dumps({"start": POSITION, "seconds": 10}).encode()
                answer = fetch(
                    urllib.request.Request(url + "api/analyse", fields, {"Content-Type": "application/json"})
                )
                assert json.load(answer)["verdict"] == "player 1 wins in 7 plies"
            finally:
                server.terminate()


def main(kinds: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # The wheel is built from the sdist, so that one lacks nothing either.
        subprocess.run(
            [sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True, capture_output=True
        )
        wheel, sdist = (str(next(folder.glob(pattern))) for pattern in ("*.whl", "*.tar.gz"))
        assert not wheel.endswith("-any.whl"), "it holds machine code, so its tag must name a platform"
        command = [sys.executable, "-m", "build", "--wheel", "--outdir", folder / "refused", ROOT]
        slip = os.environ | {"STAYALIVE_INSTRUCTIONS": "x86_64-v4"}
        assert subprocess.run(command, env=slip, capture_output=True).returncode, "it built without kernels"
        installation = Installation(folder)
        installation.pip("install", wheel)
        for arguments in WITHOUT_EXTRAS:
            installation.run(arguments)
        for extra, arguments in NEEDING_EXTRAS.items():
            assert f"[{extra}]" in installation.run(arguments, status=2)
        installation.pip("install", f"{wheel}[web]")
        sources = {"wheel": wheel, "sdist": sdist, "git": f"git+{ROOT.as_uri()}"}
        for kind in kinds:
            installation.pip("uninstall", "--yes", "stayalive-solver")
            installation.pip("install", sources[kind])
            installation.use_read_only()
            print(f"installed from {kind}, it solves and serves")
        # The README's test command leaves an editable install, over which its other commands must work.
        installation.pip("install", "--editable", str(ROOT))
        installation.pip("install", f"{ROOT}[web]")
        installation.use_read_only()


if __name__ == "__main__":
    main(sys.argv[1:] or ["wheel"])
