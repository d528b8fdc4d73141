"""Keeps alive the modules that released pickles and documented commands name, after they have moved."""

import sys
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

_SOURCES = {
    "game.blind": "from .. import BlindGame",
    "game.looks": "from ..hidden.looks import Looks, looks_in_text",
    "game.observations": "from .. import ContradictionError",
    "game.results": "from .. import BestMove, MoveEstimate, MoveValue, Outcome, Solution",
    "kernel": "",
    "kernel.build": "from ..native.build import main\nif __name__ == '__main__': main()",
    "runtime.progress": "from .. import Progress",
    "study.explanations": "from .. import Explanation, Threat",
}
"""The whole source of each such module, by its old name."""


class _Importer:
    """Python asks it last, so it answers only for modules that are gone."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        package, _dot, old = name.partition(".")
        if package != __package__ or old not in _SOURCES:
            return None
        return ModuleSpec(name, self, is_package=not _SOURCES[old])  # type: ignore[arg-type]

    def get_code(self, name: str) -> CodeType:
        return compile(_SOURCES[name.partition(".")[2]], name, "exec")

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(self.get_code(module.__name__), vars(module))


sys.meta_path.append(_Importer())
