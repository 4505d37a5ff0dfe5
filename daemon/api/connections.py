"""Taking connections: HTTPS and plain HTTP on one port, and no place for long for those that ask nothing."""

import asyncio
import socket
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

MAX_CONNECTIONS = 256
REQUEST_WAIT = 10.0  # seconds for a connection to get to the end of a request's headers
_TLS_HANDSHAKE = b"\x16"  # a TLS client's first byte, with which no HTTP request starts


class _Connection(H11Protocol):
    waiting_since = 0.0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self.waiting_since = time.monotonic()
        super().connection_made(transport)

    def on_response_complete(self) -> None:
        self.waiting_since = time.monotonic()
        super().on_response_complete()

    @property
    def is_waiting(self) -> bool:
        answered = self.cycle is None or self.cycle.response_complete
        return answered and not self.transport.is_closing() and not self.transport.get_write_buffer_size()


class HttpServer(uvicorn.Server):
    """`run` serves until `done`, and closes the listener."""

    def __init__(
        self, app: ASGIApp, listener: socket.socket, tls: ssl.SSLContext | None, done: Callable[[], bool]
    ) -> None:
        config = uvicorn.Config(
            app,
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,  # a forged address would dodge the limit on failed logins
            limit_concurrency=MAX_CONNECTIONS,
            timeout_graceful_shutdown=5,
        )
        super().__init__(config)
        self._listener, self._tls, self._done = listener, tls, done
        self._arriving: list[asyncio.Task[None]] = []  # not yet HTTP connections, oldest first

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # uvicorn would raise the signal again, ending the process before it says "offline"

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        self._listener.setblocking(False)
        self._accepting = asyncio.create_task(self._accept())

    async def on_tick(self, counter: int) -> bool:
        for connection in self._waiting():
            if time.monotonic() - connection.waiting_since > REQUEST_WAIT:
                connection.transport.abort()
        return await super().on_tick(counter) or self._done()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for task in (tasks := [self._accepting, *self._arriving]):
            task.cancel()
        await asyncio.wait(tasks)
        for connection in list(self.server_state.connections):
            connection.transport.abort()  # event streams never end by themselves
        await super().shutdown([self._listener])

    def _waiting(self) -> list[_Connection]:
        return [each for each in self.server_state.connections if isinstance(each, _Connection) and each.is_waiting]

    async def _accept(self) -> None:
        while True:
            try:
                client, _ = await asyncio.get_running_loop().sock_accept(self._listener)
            except OSError:  # out of descriptors, or the client has gone
                await asyncio.sleep(0.1)
                continue
            self._arriving = [task for task in self._arriving if not task.done()]
            if len(self._arriving) >= MAX_CONNECTIONS:
                self._arriving.pop(0).cancel()
            self._arriving.append(asyncio.create_task(self._admit(client)))
            await asyncio.sleep(0)  # a flood of connections must not hold up the others

    async def _admit(self, client: socket.socket) -> None:
        loop, state = asyncio.get_running_loop(), self.server_state
        with client, suppress(OSError):  # also a time-out, and a browser that does not trust the certificate
            async with asyncio.timeout(REQUEST_WAIT):
                tls = self._tls if await _first_byte(client) == _TLS_HANDSHAKE else None
                if len(state.connections) >= MAX_CONNECTIONS // 2 and (waiting := self._waiting()):
                    min(waiting, key=lambda connection: connection.waiting_since).transport.abort()
                protocol = partial(_Connection, self.config, state, self.lifespan.state)
                await loop.connect_accepted_socket(protocol, socket.socket(fileno=client.detach()), ssl=tls)


async def _first_byte(client: socket.socket) -> bytes:
    """It stays unread."""
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(client, readable.set)
    try:
        await readable.wait()
    finally:
        loop.remove_reader(client)
    return client.recv(1, socket.MSG_PEEK)
