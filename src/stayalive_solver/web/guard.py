"""Keeps other sites out, and bounds what a request may send."""

import asyncio
import hmac
import ipaddress
import json
import socket
from typing import Any, TypeVar

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import StayAliveError, quoted
from ..game.board import Board, board_in_text
from ..game.move import Move
from ..game.position import Position
from ..notation.observations import Cell
from ..notation.words import read_marbles

LARGEST_REQUEST = 2 * 2**20
SECONDS_TO_SEND = 5
EVERY_ADDRESS = ("", "0.0.0.0", "::")
_SECONDS_FOR_A_KEY = 7 * 24 * 3600

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


_WITHOUT_THE_KEY = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Stay Alive</title>
<h1>This device needs the key</h1>
<p>Look at the computer on which <code>stayalive serve</code> is running.
Scan the code that it printed, or open the whole link beside it,
which ends in <code>?key=</code> and the key.</p>
<p>The key is new each time that the server starts.</p>
</html>"""


def is_loopback(host: str) -> bool:
    """A socket of both families gives an IPv4 address inside an IPv6 one."""
    try:
        return ipaddress.ip_address(host.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """A foreign Host is how DNS rebinding arrives, and a foreign Origin is another site's script.

    With a `key`, another device must bring it: first in the link, and from then on in a cookie.
    """

    def __init__(self, app: ASGIApp, host: str, key: str | None = None) -> None:
        self._app, self._key = app, key
        self._names = {"localhost", "127.0.0.1", "::1", host.lower()} - {""}
        self._any_address = host in EVERY_ADDRESS
        if self._any_address:
            own = socket.gethostname().lower()
            self._names |= {own, f"{own.partition('.')[0]}.local"}

    def _admission(self, request: Request) -> Response | None:
        """What a device gets in place of the page: a refusal, or its cookie."""
        if self._key is None or (request.client and is_loopback(request.client.host)):
            return None
        cookie = f"stayalive-key-{request.url.port}"  # Browsers share cookies among a host's ports.
        if hmac.compare_digest(request.query_params.get("key", "").encode(), self._key.encode()):
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, self._key, max_age=_SECONDS_FOR_A_KEY, httponly=True)
            return response
        if hmac.compare_digest(request.cookies.get(cookie, "").encode(), self._key.encode()):
            return None
        if request.method == "GET":
            return HTMLResponse(_WITHOUT_THE_KEY, 403)
        return JSONResponse(
            {"error": "this device lacks the key: scan the code that stayalive serve printed"}, 403
        )

    def _knows(self, host: str) -> bool:
        name, colon, port = host.lower().rpartition(":")
        name = (name if colon and port.isdigit() else host.lower()).removeprefix("[").removesuffix("]")
        try:
            return name in self._names or (self._any_address and ipaddress.ip_address(name) is not None)
        except ValueError:
            return False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers, app = Headers(scope=scope), self._app
        if not self._knows(headers.get("host", "")):
            app = JSONResponse({"error": "the Host header does not name this server"}, 403)
        elif headers.get("origin", f"http://{headers['host']}") != f"http://{headers['host']}":
            app = JSONResponse({"error": "the Origin header names another site"}, 403)
        else:
            app = self._admission(Request(scope)) or app
        await app(scope, receive, send_guarded)


async def read_json(request: Request) -> dict[str, Any]:
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "the request must be sent as application/json")
    body = bytearray()
    try:
        async with asyncio.timeout(SECONDS_TO_SEND):
            async for chunk in request.stream():
                body += chunk
                if len(body) > LARGEST_REQUEST:
                    raise HTTPException(
                        413, f"the request is larger than the limit of {LARGEST_REQUEST:,} bytes"
                    )
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the request did not arrive within {SECONDS_TO_SEND} s") from None
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError):
        raise HTTPException(400, "the request is not valid JSON") from None
    if not isinstance(fields, dict):
        raise HTTPException(400, "the request must be a JSON object")
    return fields


_Value = TypeVar("_Value")
_KINDS = {str: "text", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


def cell_named(text: Any) -> Cell:
    cell = Move.parse(text).cell
    if cell is None:
        raise StayAliveError(f"{quoted(text)} is not a cell")
    return cell


class Fields:
    def __init__(self, values: dict[str, Any]) -> None:
        self._values = values

    def optional(self, name: str, kind: type[_Value]) -> _Value | None:
        value = self._values.get(name)
        if value is not None and type(value) is not kind:
            raise StayAliveError(f"the field '{name}' must be {_KINDS[kind]}, not {quoted(value)}")
        return value

    def required(self, name: str, kind: type[_Value]) -> _Value:
        value = self.optional(name, kind)
        if value is None:
            raise StayAliveError(f"the request lacks the field '{name}'")
        return value

    def has(self, name: str) -> bool:
        return self._values.get(name) is not None

    def objects(self, name: str) -> list["Fields"]:
        items = self.optional(name, list) or []
        if stray := [item for item in items if not isinstance(item, dict)]:
            raise StayAliveError(f"each item of the field '{name}' must be an object, not {quoted(stray[0])}")
        return list(map(Fields, items))

    def cells(self, name: str) -> list[Cell]:
        return list(map(cell_named, self.optional(name, list) or ()))

    def start(self, board: Board | str, *, placed: bool = False) -> Position:
        """`hands` is as a person types it, such as "4" or "3,4", and takes the place of `marbles`."""
        players, rules, hands = (
            self.required("players", int),
            self.required("rules", str),
            self.optional("hands", str),
        )
        marbles = self.optional("marbles", int) if hands is None else read_marbles(hands)
        return Position.new(board, players=players, marbles=marbles, rules=rules, placed=placed)

    def flag(self, name: str) -> bool:
        return bool(self.optional(name, bool))

    def board(self) -> Board:
        return board_in_text(self.required("board", str))
