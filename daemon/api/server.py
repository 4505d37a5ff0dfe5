"""Runs the service and its HTTP server until the process is told to stop."""

import gc
import logging
import secrets
import signal
import socket
import ssl
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from fastapi import APIRouter

from daemon.api.app import create_app
from daemon.api.certificate import certificate_files, server_context
from daemon.api.connections import HttpServer
from daemon.api.login import TOKEN_FILE, api_token, page_address
from daemon.config.models import HttpSettings
from daemon.errors import UserError
from daemon.runtime.service import Service
from daemon.system.files import Stamp, stamp
from daemon.system.systemd import Notifier

DEAD_CLIENT_MS = 20_000  # how long a client may leave data unread before the kernel drops it
SWITCH_INTERVAL = 0.001  # seconds; a frame waits this long for a busy request after each numpy or OpenCV call

log = logging.getLogger(__name__)


class _Token:
    """The token in force. Editing or deleting its file changes it without a restart."""

    def __init__(self, service: Service) -> None:
        self._store = service.store
        self._basis: object = None
        self._value = ""

    def __call__(self) -> str:
        config, folder = self._store.config, self._store.folder
        if (config.http.token, stamp(folder / TOKEN_FILE)) != self._basis:
            try:
                self._value = api_token(config, folder)
            except OSError as error:  # gestures still work, which matters more
                log.error("Nobody can log in: %s: %s. Set http.token.", folder / TOKEN_FILE, error.strerror)
                self._value = secrets.token_urlsafe(32)
            self._basis = config.http.token, stamp(folder / TOKEN_FILE)
        return self._value


def _door(http: HttpSettings, folder: Path) -> tuple[str, int, list[Stamp | None]]:
    """Differs when the server has to listen anew, as after a certificate's renewal."""
    return http.host, http.port, [stamp(path) for path in certificate_files(http, folder) if http.encrypted]


def _tls(http: HttpSettings, folder: Path) -> ssl.SSLContext | None:
    try:
        return server_context(http, folder) if http.encrypted else None
    except UserError as error:
        if http.certificate:
            raise
        log.error("The page opens from this machine alone: %s", error)  # gestures still work, which matters more
        return None


def _listen(http: HttpSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in http.host else socket.AF_INET
    try:
        listener = socket.create_server((http.host, http.port), family=family, dualstack_ipv6=http.host == "::")
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise UserError(f"cannot listen on {http.host}:{http.port}: {cause}; change http.host or http.port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit these
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, DEAD_CLIENT_MS)
    return listener


def serve(service: Service, routers: Sequence[APIRouter] = ()) -> None:
    """Blocks until SIGTERM or Ctrl-C. `routers` are added to the API, behind its login."""
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    logging.getLogger("uvicorn.error").setLevel(logging.ERROR)  # it warns of every stray connection
    folder, http, notifier, token = service.store.folder, service.config.http, Notifier(), _Token(service)
    tls, door, listener = _tls(http, folder), _door(http, folder), _listen(http)
    token()
    app = create_app(service, token, routers)
    gc.freeze()  # or each full collection would walk every imported module, holding up a frame for tens of ms
    sys.setswitchinterval(SWITCH_INTERVAL)
    service.start()
    notifier.ready()
    log.info("The page is at %s; `handcue link --config FILE` prints its login link", page_address(service.config))

    def done() -> bool:
        return stopping.is_set() or _door(service.config.http, folder) != door

    try:
        while True:
            HttpServer(app, listener, tls, done).run()
            if stopping.is_set():
                return
            wanted = service.config.http
            try:
                tls, listener, http = _tls(wanted, folder), _listen(wanted), wanted
                log.info("The page is now at %s", page_address(service.config))
            except UserError as error:
                log.error("%s. The page stays where it was.", error)
                listener = _listen(http)
            door = _door(wanted, folder)
    finally:
        notifier.stopping()
        service.stop()
