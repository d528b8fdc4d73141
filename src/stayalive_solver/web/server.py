"""Listens on a port and runs the application."""

import asyncio
import contextlib
import errno
import re
import secrets
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import platformdirs
import psutil
import segno
import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from ..errors import StayAliveError, quoted
from ..game.board import Board
from ..notation.files import FilePath, cause_of
from ..runtime.limits import whole_number
from .app import make_app
from .guard import EVERY_ADDRESS, SECONDS_TO_SEND, is_loopback
from .shelf import Shelf

LOOPBACK = "127.0.0.1"
_VIRTUAL = re.compile(
    r"u?tun|tap|wg|ppp|ipsec|tailscale|zt|docker|br-|virbr|veth|vmnet|vbox|.*(vpn|wireguard)", re.IGNORECASE
)
"""The names of tunnels, and of the networks of containers and virtual machines. No phone is on those."""
_BLACK_ON_WHITE, _BLACK, _WHITE, _PLAIN = "\x1b[30;107m", "\x1b[40m", "\x1b[107m", "\x1b[0m"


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


def local_address(interfaces: Mapping[str, Sequence[Any]]) -> str | None:
    """Of this computer's addresses, the one that a phone in the same home is likeliest to reach."""
    found = [
        (bool(_VIRTUAL.match(name) or each.ptp), not each.address.startswith("192.168."), each.address)
        for name, addresses in interfaces.items()
        for each in addresses
        if each.family == socket.AF_INET and not each.address.startswith(("127.", "169.254."))
    ]
    return min(found)[2] if found else None


def qr_code(link: str, encoding: str) -> str:
    """It sets its own colours, since a camera needs dark on light whatever the terminal's are."""
    rows = list(map(list, segno.make_qr(link).matrix_iter(border=2)))
    if "▀▄█".encode(encoding, "ignore").decode(encoding) != "▀▄█":
        lines = ["".join(f"{_BLACK if is_dark else _WHITE}  " for is_dark in row) for row in rows]
    else:
        pairs = zip_longest(rows[::2], rows[1::2], fillvalue=[0] * len(rows))
        halves = (
            "".join(" ▀▄█"[bool(top) + 2 * bool(low)] for top, low in zip(*pair, strict=True))
            for pair in pairs
        )
        lines = [_BLACK_ON_WHITE + line for line in halves]
    return "\n".join(line + _PLAIN for line in lines)


def serve(
    *,
    host: str | None,
    port: int,
    board: Board | str | None,
    rules: str | None,
    memory: int | None,
    store: FilePath | None,
    sets: FilePath | None,
    opens: bool,
    phone: bool,
    announce: Callable[[str], None],
) -> None:
    """Run until Ctrl-C. Any address but loopback needs a key, and a `phone` gets that as a code to scan."""
    host = ("0.0.0.0" if phone else LOOPBACK) if host is None else host
    key = None if is_loopback(host) else secrets.token_urlsafe(12)
    is_up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    interfaces = {name: addresses for name, addresses in psutil.net_if_addrs().items() if name in is_up}
    outside = local_address(interfaces) if host in EVERY_ADDRESS else _in_a_url(host)
    if phone and outside is None:
        raise StayAliveError("this computer is on no network, so no phone could reach it")
    shelf = Shelf(sets or platformdirs.user_data_path("stayalive", appauthor=False) / "sets")
    if shelf.folder.exists() and not shelf.folder.is_dir():
        raise StayAliveError(f"cannot keep sets in {quoted(str(shelf.folder), 200)}: it is not a folder")
    app = make_app(host=host, board=board, rules=rules, memory=memory, store=store, shelf=shelf, key=key)
    with _listen(host, port) as listener:
        port, ending = listener.getsockname()[1], f"?key={key}" if key else ""
        inside = "[::1]" if host == "::" else LOOPBACK
        link = f"http://{outside}:{port}/{ending}"
        url = f"http://{inside}:{port}/" if host in EVERY_ADDRESS else link
        announce(f"The analysis board is at {url} (Ctrl-C ends it)")
        if phone and key:
            code = qr_code(link, getattr(sys.stdout, "encoding", None) or "ascii")
            announce(f"On a phone in the same network, open {link} or scan this code:\n{code}")
        elif phone:
            announce(f"Only this computer can reach {host}. For a phone, leave out --host.")
        elif outside and link != url:
            announce(f"Another device in the same network needs the key: {link}")
        announce(f"Your sets are kept in {shelf.folder}")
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
