"""A video, photo, folder of frames or recording standing in for a camera: at its own speed, over and over."""

import time
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from daemon.cameras.feed import CameraError, Feed, sleep_until
from pipelines.core.errors import InputError
from pipelines.core.frame import Frame, Mount
from pipelines.core.sighting import Sighting
from pipelines.files.inputs import open_input

SEAM_S = 1 / 30  # from the last picture to the first, and between the repeats of a photo
MAX_GAP_S = 1.0  # a longer pause in the file is filled, or it would pass for a hung camera
MAX_BEHIND_S = 0.25  # further behind, the file's clock slips instead of racing to catch up
CHECK_FILE_S = 1.0


class FileFeed(Feed):
    frozen_after_s = None

    def __init__(self, path: Path, mount: Mount) -> None:
        self.name = path.name
        self._path, self._mount = path, mount
        self._playing: Generator[tuple[float, Frame | Sighting], None, None] | None = None
        self._start = self._next_check = 0.0

    def open(self) -> None:
        self._check()
        self._playing, self._start = self._play(), time.monotonic()

    def read(self, awake: bool) -> Frame | Sighting:
        assert self._playing
        try:
            position, item = next(self._playing)
        except InputError as error:
            raise CameraError(str(error)) from None
        now = time.monotonic()
        self._start = max(self._start, now - MAX_BEHIND_S - position)
        if now >= self._next_check:
            self._next_check = now + CHECK_FILE_S
            self._check()
        sleep_until(t := self._start + position)
        return item.at(t) if isinstance(item, Frame) else replace(item, t=t)

    def close(self) -> None:
        if self._playing:
            self._playing.close()

    def _check(self) -> None:
        if not self._path.exists():
            raise CameraError(f"{self._path} does not exist; camera.source takes auto, picamera, a device, URL or file")

    def _play(self) -> Generator[tuple[float, Frame | Sighting], None, None]:
        """Each item, with its seconds since the start of the first pass."""
        position = 0.0
        while True:
            items: Iterator[Frame | Sighting] = open_input(self._path, mount=self._mount)
            first = last = next(items, None)
            if first is None or last is None:
                raise CameraError(f"{self._path} holds no pictures")
            yield position, first
            for item in items:
                gap = item.t - last.t
                while gap > MAX_GAP_S:
                    position, gap = position + MAX_GAP_S, gap - MAX_GAP_S
                    yield position, last if isinstance(last, Frame) else replace(last, hands=(), motion=None)
                position, last = position + max(gap, 1e-3), item
                yield position, item
            position += SEAM_S
            if last is first:
                yield from ((position + n * SEAM_S, first) for n in count())
