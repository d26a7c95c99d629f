"""A web server that only this machine's own page can use."""

import asyncio
import errno
import json
import logging
import mimetypes
import re
import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from http import HTTPStatus
from itertools import count
from pathlib import Path

from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response

HOST = "127.0.0.1"
SOCKET_PATH = "/socket"
LONGEST_EVENT = 4096  # bytes
_FILES = {f"/{file.name}": file for file in Path(__file__).with_name("static").iterdir()}
_FILES["/"] = _FILES["/index.html"]
# Any port, since a tunnel may forward another. Any other name is a site that resolves to here.
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")
_POLICY = "default-src 'self' ws://{}; img-src 'self' data:; frame-ancestors 'none'"
_LOG = logging.getLogger(__name__)
_LOG.setLevel(logging.CRITICAL)  # a browser's spare connection is logged as a failed handshake


def refusal(request: Request) -> str:
    """Return why a request may not be served, or nothing if it may."""
    hosts = request.headers.get_all("Host")
    if len(hosts) != 1 or not _OWN_HOST.fullmatch(hosts[0]):
        return f"open this page at {HOST} or localhost"
    if any(origin != f"http://{hosts[0]}" for origin in request.headers.get_all("Origin")):
        return "pages from other origins may not connect"
    if "?" in request.path:
        return "this page takes no parameters"
    return ""


class Server:
    """Keeps every tab up to date with some named parts, on a thread of its own.

    A tab is sent the parts that differ from those it has, so a slow one skips and never lags.
    """

    def __init__(self, port: int, on_event: Callable[[int, str | None], None]) -> None:
        """Listen on loopback, at `port` or the next that is free.

        `on_event(tab, text)` is called on the server's thread, with None when the tab has gone.
        """
        self._on_event, self._numbers = on_event, count()
        self._parts: Mapping[str, str] = {}
        self._outdated: dict[int, asyncio.Event] = {}  # by tab
        listener = _listen(port)
        self.port: int = listener.getsockname()[1]
        self._loop, self._stopping = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(
            target=self._loop.run_until_complete, args=[self._serve(listener)], daemon=True
        )
        self._thread.start()

    @property
    def address(self) -> str:
        """What to open in a browser."""
        return f"http://{HOST}:{self.port}"

    @property
    def tabs(self) -> int:
        """How many have the page open."""
        return len(self._outdated)

    def show(self, parts: Mapping[str, str]) -> None:
        """Replace the parts, each of which is JSON."""
        self._parts = parts
        self._loop.call_soon_threadsafe(self._wake)

    def stop(self) -> None:
        """Send the tabs the last parts, and close."""
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()
        self._loop.close()

    async def _serve(self, listener: socket.socket) -> None:
        async with serve(
            self._attend,
            sock=listener,
            process_request=_respond,
            compression=None,
            ping_timeout=None,  # a tab in the background may sleep
            open_timeout=2,
            close_timeout=1,
            max_size=LONGEST_EVENT,
            logger=_LOG,
        ):
            await self._stopping.wait()
            await asyncio.sleep(0.05 if self._outdated else 0)

    def _wake(self) -> None:
        for outdated in self._outdated.values():
            outdated.set()

    async def _attend(self, connection: ServerConnection) -> None:
        tab = next(self._numbers)
        self._outdated[tab] = asyncio.Event()
        updating = asyncio.create_task(self._update(connection, self._outdated[tab]))
        try:
            with suppress(ConnectionClosed):
                async for text in connection:
                    self._on_event(tab, str(text))
        finally:
            updating.cancel()
            del self._outdated[tab]
            self._on_event(tab, None)

    async def _update(self, connection: ServerConnection, outdated: asyncio.Event) -> None:
        sent: Mapping[str, str] = {}
        with suppress(ConnectionClosed):
            while await outdated.wait():
                outdated.clear()
                before, sent = sent, self._parts
                news = [
                    f"{json.dumps(k)}:{part}" for k, part in sent.items() if part != before.get(k)
                ]
                if news:
                    await connection.send(f"{{{','.join(news)}}}")


def _listen(port: int) -> socket.socket:
    for candidate in range(port, 2**16):
        try:
            return socket.create_server((HOST, candidate))
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
    return socket.create_server((HOST, 0))


def _respond(connection: ServerConnection, request: Request) -> Response | None:
    """Answer with a file or a refusal, or with None let the WebSocket open."""
    if why := refusal(request):
        return connection.respond(HTTPStatus.FORBIDDEN, f"{why}\n")
    if request.path == SOCKET_PATH:
        return None
    if (file := _FILES.get(request.path)) is None:
        return connection.respond(HTTPStatus.NOT_FOUND, "there is no such file\n")
    body = file.read_bytes()
    headers = {
        "Content-Type": f"{mimetypes.guess_type(file)[0]}; charset=utf-8",
        "Content-Length": str(len(body)),
        "Content-Security-Policy": _POLICY.format(request.headers["Host"]),
        "Cache-Control": "no-cache",
        "Connection": "close",
    }
    return Response(HTTPStatus.OK, "OK", Headers(headers), body)
