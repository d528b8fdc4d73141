"""Keeps alive the modules that released pickles name, after they have moved."""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

_SOURCES = {
    "game.observations": "from .. import ContradictionError",
    "game.results": "from .. import BestMove, MoveEstimate, MoveValue, Outcome, Solution",
    "hidden": "",
    "hidden.blind": "from .. import BlindGame",
    "hidden.looks": "from ..game.looks import looks_in_text",
    "hidden.risks": "from ..game.blind_explanations import BlindExplanation",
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

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(_SOURCES[module.__name__.partition(".")[2]], vars(module))


sys.meta_path.append(_Importer())
