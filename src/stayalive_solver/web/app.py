"""Ties the routes to their answers. Long work runs in threads, and stops when its request is abandoned."""

import asyncio
import json
import threading
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from ..errors import StayAliveError
from ..game.board import Board
from ..game.situation import Document
from ..native.compiling import is_compiling
from ..notation.files import FilePath
from ..runtime.limits import usable_memory
from ..solver.api import Solver
from . import editing, playing, sets, thinking
from .guard import Fields, Guard, read_json
from .shelf import Shelf

ANALYSES_AT_ONCE = 2
SECONDS_IN_LINE = 2.0
_POLL_SECONDS = 0.02
# Windows takes these from its registry, where `.js` is often plain text, which browsers refuse as a module.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}

Endpoint = Callable[[Request], Awaitable[Response]]
Thought = Callable[[Fields, Shelf, Solver, threading.Event], Document]


def _json(document: Document, status: int = 200) -> Response:
    return Response(json.dumps(document), status, media_type="application/json")


def _quick(answer: Callable[[Fields, Shelf], Document], shelf: Shelf) -> Endpoint:
    async def endpoint(request: Request) -> Response:
        return _json(await asyncio.to_thread(answer, Fields(await read_json(request)), shelf))

    return endpoint


class _Thinkers:
    """Runs a few long answers at once, on one Solver whose memory limit is for each."""

    def __init__(self, shelf: Shelf, solver: Solver) -> None:
        self._shelf = shelf
        self._solver = solver
        self._busy = 0

    async def answer(self, thought: Thought, request: Request) -> Response:
        fields, stop = Fields(await read_json(request)), threading.Event()
        if self._busy:
            # The page has often just abandoned that work, and its tables are worth a short wait.
            await asyncio.sleep(4 * _POLL_SECONDS)
        await self._wait_for_place(request)
        self._busy += 1
        work = asyncio.ensure_future(asyncio.to_thread(thought, fields, self._shelf, self._solver, stop))
        try:
            while not (await asyncio.wait([work], timeout=_POLL_SECONDS))[0]:
                if await request.is_disconnected():
                    stop.set()
            return _json(work.result())
        finally:
            stop.set()
            self._busy -= 1

    async def _wait_for_place(self, request: Request) -> None:
        """A request that is abandoned while it waits never starts."""
        deadline = time.monotonic() + SECONDS_IN_LINE
        while not await request.is_disconnected():
            if self._busy < ANALYSES_AT_ONCE:
                return
            if time.monotonic() > deadline:
                raise HTTPException(429, f"the server is busy with {ANALYSES_AT_ONCE} analyses: try again")
            await asyncio.sleep(_POLL_SECONDS)
        raise HTTPException(408, "the request was abandoned")


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: dict[str, object]) -> Response:  # type: ignore[override]
        response = await super().get_response(path, scope)
        if kind := _MEDIA_TYPES.get(Path(path).suffix):
            response.headers["content-type"] = f"{kind}; charset=utf-8"
        return response


def _refusal(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    return _json({"error": str(error)}, 400)


def make_app(
    *,
    host: str,
    board: Board | str | None,
    rules: str | None,
    memory: int | None,
    store: FilePath | None,
    shelf: Shelf,
    key: str | None = None,
) -> ASGIApp:
    thinkers = _Thinkers(shelf, Solver(memory=max(1, usable_memory(memory) // ANALYSES_AT_ONCE), book=store))
    choices = playing.choices(board, rules)
    quick: dict[str, Callable[[Fields, Shelf], Document]] = {
        "choices": lambda *_: choices,
        "status": lambda *_: {"is_compiling": is_compiling()},
        "new": playing.new_game,
        "load": playing.load_game,
        "record": playing.write_record,
        "correct": playing.correct_game,
        "view": playing.view,
        "slide": playing.view_of_slide,
        "sets": sets.list_sets,
        "set": sets.describe_set,
        "look": sets.draw_look,
        "change": sets.change_set,
        "export": sets.export_set,
        "entry": sets.open_entry,
        "file": sets.open_file,
        "adopt": sets.adopt_toy,
        "draft": editing.start_draft,
        "edit": editing.edit_draft,
    }
    long = {
        "analyse": thinking.analysis,
        "move": thinking.engine_move,
        "review": thinking.game_review,
        "standoff": thinking.standoff,
    }
    endpoints = {name: _quick(answer, shelf) for name, answer in quick.items()}
    endpoints |= {name: partial(thinkers.answer, thought) for name, thought in long.items()}
    routes = [
        Route(f"/api/{name}", endpoint, methods=["POST"], name=name) for name, endpoint in endpoints.items()
    ]
    page = Mount("/", _Files(directory=Path(__file__).with_name("static"), html=True))
    handlers = dict.fromkeys((HTTPException, StayAliveError), _refusal)
    return Guard(Starlette(routes=[*routes, page], exception_handlers=handlers), host, key)
