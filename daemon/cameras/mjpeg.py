"""Cutting a stream of bytes into JPEG pictures, whatever stands between them."""

import re
from collections.abc import Callable

from daemon.cameras.feed import CameraError

MAX_PICTURE_BYTES = 8 << 20
_SCAN = 0xDA
_START = re.compile(b"\xff\xd8\xff")
_END = re.compile(b"\xff(\xd9|\xd8\xff)")  # some cameras leave the marker out, and just start the next picture


class JpegSplitter:
    """Goes by the pictures' own markers: cameras get multipart boundaries and lengths wrong, and a pipe has none."""

    def __init__(self, receive: Callable[[], bytes]) -> None:
        self._receive = receive
        self._buffer = bytearray()
        self._taken = 0  # bytes since the last picture

    def next(self) -> bytes:
        self._taken = 0
        while True:
            del self._buffer[: self._find(_START, 0)[0]]
            if (scan := self._skip_headers()) is None:
                del self._buffer[:2]
                continue
            start, end = self._find(_END, scan)
            end = start if self._buffer.startswith(_START.pattern, start) else end
            picture = bytes(self._buffer[:end])
            del self._buffer[:end]
            return picture

    def _skip_headers(self) -> int | None:
        """Where the picture's data begins. A header may hold a thumbnail with markers of its own."""
        at = 2
        while True:
            while len(self._buffer) < at + 4:
                self._fill()
            lead, marker, high, low = self._buffer[at : at + 4]
            if lead != 0xFF or marker in (0xD8, 0xD9):
                return None
            if marker == _SCAN:
                return at
            at += 1 if marker == 0xFF else 2 + (high << 8 | low)

    def _find(self, marker: re.Pattern[bytes], start: int) -> tuple[int, int]:
        while not (found := marker.search(self._buffer, start)):
            start = max(start, len(self._buffer) - 2)  # a marker has up to three bytes
            self._fill()
        return found.span()

    def _fill(self) -> None:
        if self._taken > MAX_PICTURE_BYTES:
            raise CameraError(f"the camera sent {MAX_PICTURE_BYTES >> 20} MB without one whole JPEG picture")
        if not (data := self._receive()):
            raise CameraError("the camera ended its stream")
        self._taken += len(data)
        self._buffer += data
