"""Listens on a port and runs the application."""

import asyncio
import contextlib
import errno
import io
import secrets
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
from .guard import EVERY_ADDRESS, SECONDS_TO_SEND

LOOPBACK = "127.0.0.1"
_ELSEWHERE = "192.0.2.1", 9
"""An address that is reserved for examples, and so is on no real network."""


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


def _in_a_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _address_on_the_network() -> str | None:
    """The one that the system would send from. Connecting a datagram socket sends nothing."""
    with contextlib.suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(_ELSEWHERE)
        return probe.getsockname()[0]
    return None


def _qr_code(link: str) -> str:
    import segno  # Only a phone needs it.

    text = io.StringIO()
    segno.make_qr(link).terminal(out=text, compact=True, border=2)
    return text.getvalue().rstrip("\n")


def serve(
    *,
    host: str,
    port: int,
    board: Board | str | None,
    rules: str | None,
    memory: int | None,
    store: FilePath | None,
    opens: bool,
    phone: bool,
    announce: Callable[[str], None],
) -> None:
    """Run until Ctrl-C. For a `phone`, it listens on the local network, behind a key."""
    host, key = (
        "0.0.0.0" if phone and host == LOOPBACK else host,
        secrets.token_urlsafe(12) if phone else None,
    )
    outside = _address_on_the_network() if host in EVERY_ADDRESS else _in_a_url(host)
    if phone and outside is None:
        raise StayAliveError("this computer is on no network, so no phone could reach it")
    app = make_app(host=host, board=board, rules=rules, memory=memory, store=store, key=key)
    with _listen(host, port) as listener:
        port, ending = listener.getsockname()[1], f"?key={key}" if key else ""
        inside = "[::1]" if host == "::" else LOOPBACK
        link = f"http://{outside}:{port}/{ending}"
        url = f"http://{inside}:{port}/" if host in EVERY_ADDRESS else link
        announce(f"The analysis board is at {url} (Ctrl-C ends it)")
        if phone:
            announce(f"On a phone in the same network, open {link} or scan this code:\n{_qr_code(link)}")
        elif outside and link != url:
            announce(f"Any device in the same network can open {link}")
        if opens:
            threading.Thread(target=_open, args=(url,), daemon=True).start()
        config = uvicorn.Config(
            app,
            log_level="warning",
            lifespan="off",
            limit_concurrency=128,
            ws="none",
            http=_TimedProtocol,
            proxy_headers=False,
        )
        # Off the main thread, uvicorn leaves Ctrl-C to the caller: nothing here is worth an orderly shutdown.
        server = threading.Thread(target=uvicorn.Server(config).run, args=([listener],), daemon=True)
        server.start()
        while server.is_alive():
            server.join(0.1)


def _open(url: str) -> None:
    with contextlib.suppress(webbrowser.Error):
        webbrowser.open(url)
