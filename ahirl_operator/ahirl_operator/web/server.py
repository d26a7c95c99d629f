"""A viser server that only this machine's own page can use."""

import io
import re
from contextlib import redirect_stdout
from http import HTTPStatus
from typing import Any

import viser
from viser._messages import RunJavascriptMessage
from websockets.asyncio import server as websocket_server
from websockets.http11 import Request, Response

HOST = "127.0.0.1"
# Any port, since a tunnel may forward another. Any other name is a site that resolves to here.
_OWN_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")
_POLICY = (
    "default-src 'self' ws://{} data: blob: 'unsafe-inline' 'unsafe-eval'; frame-ancestors 'none'"
)


def refusal(request: Request) -> str:
    """Return why a request may not be served, or nothing if it may."""
    hosts = request.headers.get_all("Host")
    if len(hosts) != 1 or not _OWN_HOST.fullmatch(hosts[0]):
        return f"open this page at {HOST} or localhost"
    if any(origin != f"http://{hosts[0]}" for origin in request.headers.get_all("Origin")):
        return "pages from other origins may not connect"
    if "?" in request.path:  # viser's parameters make the page run what another server sends
        return "this page takes no parameters"
    return ""


class Server(viser.ViserServer):
    """Listens on loopback, at `port` or the next that is free."""

    def __init__(self, port: int, label: str) -> None:
        # viser has no hook for the handshake, so its one call of `serve` is wrapped.
        serve, guarded = websocket_server.serve, []

        def serve_guarded(handler: Any, host: str, port: int, **options: Any) -> Any:
            serve_file = options.pop("process_request")

            def process(connection: Any, request: Request) -> Response | None:
                if why := refusal(request):
                    return connection.respond(HTTPStatus.FORBIDDEN, f"{why}\n")
                if response := serve_file(connection, request):
                    policy = _POLICY.format(request.headers["Host"])
                    response.headers["Content-Security-Policy"] = policy
                return response

            guarded.append(True)
            port = port if port < 2**16 else 0
            return serve(handler, host, port, process_request=process, close_timeout=1, **options)

        setattr(websocket_server, "serve", serve_guarded)  # noqa: B010
        try:
            with redirect_stdout(io.StringIO()):  # its banner
                super().__init__(HOST, port, label, verbose=False)
        finally:
            setattr(websocket_server, "serve", serve)  # noqa: B010
        if not guarded:
            self.stop()
            raise RuntimeError(f"viser {viser.__version__} can't be kept to this page's origin")

    @property
    def address(self) -> str:
        """What to open in a browser."""
        return f"http://{HOST}:{self.get_port()}"

    def run_script(self, source: str) -> None:
        """Have every browser run some JavaScript when it connects."""
        self._websock_server.queue_message(RunJavascriptMessage(source=source))

    def request_share_url(self, verbose: bool = True) -> None:
        """Open no tunnel to the internet, whoever asks."""

    def stop(self) -> None:
        """Close the page."""
        with redirect_stdout(io.StringIO()):
            super().stop()
