"""Listens on a port and runs the application."""

import asyncio
import contextlib
import errno
import socket
import threading
import webbrowser
from collections.abc import Callable

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from ..errors import StayAliveError, quoted
from ..game.board import Board
from ..notation.files import FilePath, cause_of
from ..runtime.limits import whole_number
from .app import make_app
from .guard import SECONDS_TO_SEND


class _TimedProtocol(H11Protocol):
    """Closes a connection that sends no request in time. Uvicorn would let it keep its place for ever."""

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_request()

    def on_response_complete(self) -> None:
        self._expect_request()
        super().on_response_complete()

    def _expect_request(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self.loop.call_later(SECONDS_TO_SEND, self._close_if_idle)

    def _close_if_idle(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        address = host, whole_number("the port", port, 0, 65535)
        listener = socket.create_server(address, family=family, dualstack_ipv6=host == "::")
        # Connections inherit it. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise StayAliveError(
                f"port {port} is in use: choose another with --port, or 0 for any free one"
            ) from None
        raise StayAliveError(f"cannot listen on {quoted(host)}, port {port}: {cause_of(error)}") from None


def serve(
    *,
    host: str,
    port: int,
    board: Board | None,
    rules: str | None,
    memory: int | None,
    store: FilePath | None,
    opens: bool,
    announce: Callable[[str], None],
) -> None:
    """Run until Ctrl-C."""
    app = make_app(host=host, board=board, rules=rules, memory=memory, store=store)
    with _listen(host, port) as listener:
        name = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(
            host, f"[{host}]" if ":" in host else host
        )
        url = f"http://{name}:{listener.getsockname()[1]}/"
        announce(url)
        if opens:
            threading.Thread(target=_open, args=(url,), daemon=True).start()
        config = uvicorn.Config(
            app, log_level="warning", lifespan="off", limit_concurrency=128, ws="none", http=_TimedProtocol
        )
        # Off the main thread, uvicorn leaves Ctrl-C to the caller: nothing here is worth an orderly shutdown.
        server = threading.Thread(target=uvicorn.Server(config).run, args=([listener],), daemon=True)
        server.start()
        while server.is_alive():
            server.join(0.1)


def _open(url: str) -> None:
    with contextlib.suppress(webbrowser.Error):
        webbrowser.open(url)
