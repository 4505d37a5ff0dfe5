"""What RTSP and HTTP cameras share: waiting for a slow one without being held up by a dead connection."""

import threading
import time
from abc import abstractmethod
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import cycle
from typing import Generic, Self, TypeVar

from daemon.cameras.feed import START_TIMEOUT_S, CameraError, Feed
from daemon.cameras.settings import CameraSettings
from pipelines.core.frame import Frame

ANOTHER_TRY_S = 4.0  # of silence, after which a further connection is made beside those that wait
HEAD_START_S = 0.5  # of the preferred transport, since a relay answers all its waiting clients at once

T = TypeVar("T")  # a picture as the connection delivers it
Pictures = Generator[T, None, None]


class RefusedError(CameraError):
    """The camera said no to the login or the path. No other transport would help, and it may count the tries."""

    @classmethod
    def login(cls, hint: str = "") -> Self:
        return cls(f"the camera refused the user name or password in camera.source{hint}")


class NetworkFeed(Feed, Generic[T]):
    """Silence may mean a camera that is starting, a dead connection or a transport that it only pretends to offer.

    So a silent connection is kept, others are tried beside it, and the first to bring a picture is used.
    """

    open_timeout_s = START_TIMEOUT_S
    transports: tuple[str, ...] = ("tcp",)  # the preferred one first

    def __init__(self, settings: CameraSettings) -> None:
        address = settings.address
        assert address
        self.name, self._address, self._mount = address.shown, address, settings.mount
        self._pictures: Pictures[T] | None = None
        self._proven: tuple[str, ...] = ()
        self._cancelled: Future[Pictures[T]] = Future()

    @abstractmethod
    def _connect(self, transport: str) -> Pictures[T]:
        """One connection's pictures. It ends only in CameraError, or by being closed."""

    @abstractmethod
    def _frame(self, picture: T) -> Frame:
        """Timed now. InputError for a damaged one."""

    def open(self) -> None:
        transports, self._proven = self._proven or self.transports, ()
        attempts: list[Future[Pictures[T]]] = []
        try:
            winner = self._race(transports, attempts)
            self._pictures, self._proven = attempts.pop(winner).result(), (transports[winner % len(transports)],)
        finally:
            for loser in attempts:
                loser.add_done_callback(_hang_up)

    def read(self, awake: bool) -> Frame:
        assert self._pictures
        return self._frame(next(self._pictures))

    def close(self) -> None:
        if self._pictures:
            self._pictures.close()
        self._pictures = None

    def cancel(self) -> None:
        self._cancelled.set_exception(CameraError("the camera was switched off"))

    def _race(self, transports: tuple[str, ...], attempts: list[Future[Pictures[T]]]) -> int:
        """Adds to `attempts` until one has brought a picture, and returns its place."""
        next_try = time.monotonic()
        deadline, turns = next_try + self.open_timeout_s, cycle(transports)
        while not self._cancelled.done() and (now := time.monotonic()) < deadline:
            waiting = [attempt for attempt in attempts if not attempt.done()]
            errors = [attempt.exception() for attempt in attempts if attempt not in waiting]
            if None in errors:
                wait(attempts[:1], HEAD_START_S)
                return next(at for at, attempt in enumerate(attempts) if attempt.done() and not attempt.exception())
            if errors and not waiting and (len(errors) >= len(transports) or isinstance(errors[0], RefusedError)):
                attempts[0].result()  # raises
            if now >= next_try or not waiting:
                attempts.append(self._begin(next(turns)))
                next_try = now + ANOTHER_TRY_S
            else:
                wait([*waiting, self._cancelled], min(next_try, deadline) - now, FIRST_COMPLETED)
        raise no_first_picture()

    def _begin(self, transport: str) -> Future[Pictures[T]]:
        attempt: Future[Pictures[T]] = Future()

        def connect() -> None:
            try:
                next(pictures := self._connect(transport))
                attempt.set_result(pictures)
            except Exception as error:
                attempt.set_exception(error)

        threading.Thread(target=connect, name="camera-connection", daemon=True).start()  # an exit waits for none
        return attempt


def _hang_up(attempt: Future[Pictures[T]]) -> None:
    if not attempt.exception():
        attempt.result().close()


def no_first_picture() -> CameraError:
    return CameraError(f"the camera was reached, but sent no picture in {START_TIMEOUT_S} seconds")


def unreachable(error: Exception) -> CameraError:
    """In our own words or the system's: a library's message may quote the address, password and all."""
    return CameraError(f"the camera cannot be reached: {getattr(error, 'strerror', None) or 'no answer'}")
