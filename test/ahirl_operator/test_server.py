import json
import socket
from contextlib import closing
from http.client import HTTPConnection

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from ahirl_operator.web.server import HOST, SOCKET_PATH, Server


@pytest.fixture(scope="module")
def server():
    server = Server(0, lambda tab, text: server.show({"heard": json.dumps(text), "fixed": "1"}))
    yield server
    server.stop()


def get(server, path="/", **headers):
    with closing(HTTPConnection(HOST, server.port)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        response.read()
        return response


def open_socket(server, host, origin):
    """Connect to our own server, whatever name the handshake gives it."""
    link = socket.create_connection((HOST, server.port))
    return connect(f"ws://{host}{SOCKET_PATH}", sock=link, origin=origin, proxy=None)


def test_serves_the_page_on_loopback_and_forbids_framing_it(server):
    assert server.address.startswith("http://127.0.0.1:")
    response = get(server)
    assert response.status == 200
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]


def test_refuses_a_foreign_host_and_parameters(server):
    assert get(server, Host="site.invalid").status == 403
    assert get(server, "/?websocket=ws://site.invalid").status == 403
    assert get(server, "/../server.py").status == 404


@pytest.mark.parametrize("host", ["127.0.0.1:8080", "localhost:9000"])
def test_the_page_itself_may_connect(server, host):
    with open_socket(server, host, f"http://{host}") as link:
        link.send("first")
        assert json.loads(link.recv()) == {"heard": "first", "fixed": 1}
        link.send("second")
        assert json.loads(link.recv()) == {"heard": "second"}


@pytest.mark.parametrize(
    ("host", "origin"),
    [
        ("127.0.0.1:8080", "http://site.invalid"),
        ("127.0.0.1:8080", "http://127.0.0.1:8081"),
        ("127.0.0.1:8080", "null"),
        ("site.invalid:8080", "http://site.invalid:8080"),
        ("localhost.site.invalid", "http://localhost.site.invalid"),
    ],
)
def test_other_origins_may_not(server, host, origin):
    with pytest.raises(InvalidStatus, match="403"), open_socket(server, host, origin):
        pass


def test_a_taken_port_gives_way_to_the_next(server):
    other = Server(server.port, print)
    try:
        assert other.port != server.port
        assert get(other).status == 200
    finally:
        other.stop()
