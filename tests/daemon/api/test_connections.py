"""The real server on a loopback socket."""

import socket
import ssl
import threading
from contextlib import ExitStack, suppress

import httpx
import pytest

from daemon.api import connections
from daemon.api.certificate import CERTIFICATE_FILE, server_context
from daemon.config.models import HttpSettings
from tests.rigs.daemon import TOKEN
from tests.rigs.support import LOOPBACK

OPENINGS = {"nothing": b"", "half a request": b"GET /health HTTP/1.1\r\nHost: a", "half a handshake": b"\x16\x03"}


@pytest.fixture
def port(api, tmp_path):
    listener, done = socket.create_server((LOOPBACK, 0), backlog=1024), threading.Event()
    server = connections.HttpServer(api.app, listener, server_context(HttpSettings(), tmp_path), done.is_set)
    (thread := threading.Thread(target=server.run)).start()
    yield listener.getsockname()[1]
    done.set()
    thread.join()


def browser(port, **options):
    return httpx.Client(base_url=f"http://{LOOPBACK}:{port}", trust_env=False, timeout=30, **options)


def test_one_port_serves_plain_http_and_https_with_a_certificate_that_a_script_can_trust(port, tmp_path):
    with browser(port, verify=ssl.create_default_context(cafile=tmp_path / CERTIFICATE_FILE)) as client:
        assert client.get("/blueprint.yaml").is_success
        assert "Secure" in client.get(f"https://{LOOPBACK}:{port}/login?token={TOKEN}").headers["set-cookie"]


@pytest.mark.parametrize("opening", OPENINGS)
def test_connections_that_ask_nothing_keep_nobody_out(port, opening):
    with ExitStack() as held, browser(port) as client:
        for _ in range(connections.MAX_CONNECTIONS + 10):
            held.enter_context(socket.create_connection((LOOPBACK, port))).sendall(OPENINGS[opening])
        assert client.get("/blueprint.yaml").status_code == 200


@pytest.mark.parametrize("opening", OPENINGS)
def test_a_connection_that_asks_nothing_is_closed(port, monkeypatch, opening):
    monkeypatch.setattr(connections, "REQUEST_WAIT", 0.2)
    with socket.create_connection((LOOPBACK, port), timeout=30) as silent, suppress(ConnectionResetError):
        silent.sendall(OPENINGS[opening])
        assert silent.recv(1) == b""


def test_logging_out_in_one_window_ends_the_others_stream_and_no_other_browsers_login(port):
    with browser(port) as one, browser(port) as phone:
        for client in (one, phone):
            client.get(f"/login?token={TOKEN}")
        with browser(port, cookies=dict(one.cookies)) as other, other.stream("GET", "/api/events?live=true") as stream:
            lines = stream.iter_lines()
            assert next(lines).startswith("data:")
            one.post("/api/logout").raise_for_status()
            assert len(list(zip(lines, range(20), strict=False))) < 20
            assert other.get("/api/status").status_code == 401
        assert phone.get("/api/status").status_code == 200
