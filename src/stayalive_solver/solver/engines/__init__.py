"""The engines. Each is a module with a function `choose`, which is imported when it is first used."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from ...errors import StayAliveError, quoted

if TYPE_CHECKING:
    from ...engines.choice import Choice
    from ...game.position import Position
    from ...runtime.control import Control
    from ..methods import Caches

ENGINES = ("auto", "alphabeta", "mcts", "random")


def check_engine(engine: Any, also: str | None = None) -> str:
    name, known = engine.strip().lower() if isinstance(engine, str) else "", (*filter(None, [also]), *ENGINES)
    if name not in known:
        raise StayAliveError(f"unknown engine {quoted(engine)}: the known ones are {', '.join(known)}")
    return name


def engine_named(name: str) -> "Callable[[Position, Caches, Control, int], Choice]":
    """It takes a position, the caches, the limits and a seed."""
    return import_module(f".{name}", __name__).choose
