"""What every kind of camera provides."""

import time
from abc import ABC, abstractmethod

from pipelines.core.frame import Frame
from pipelines.core.sighting import Sighting

OPEN_TIMEOUT_S = 5  # from asking until the first picture
START_TIMEOUT_S = 20  # the same over the network, where a stream may start on demand and then wait for a key frame
READ_TIMEOUT_S = 3  # between pictures
ENOUGH_FPS = 24  # more adds little to a gesture, so from here other things decide a camera's mode


class CameraError(Exception):
    """The camera gives no pictures. The message says why and what to try, and holds no secret."""


class Feed(ABC):
    """One camera's pictures. It is opened, read and closed by one thread, and opened again after any failure."""

    name = ""  # for people; holds no secret
    frozen_after_s: float | None = 5.0  # a sensor's noise changes every picture; None where nothing need change
    open_timeout_s: float = OPEN_TIMEOUT_S

    @abstractmethod
    def open(self) -> None: ...

    @abstractmethod
    def read(self, awake: bool) -> Frame | Sighting:
        """Wait for the next picture, timed by `time.monotonic`. InputError: this one is damaged, the next may do."""

    @abstractmethod
    def close(self) -> None:
        """Release whatever `open` took, even if it failed half-way."""

    def cancel(self) -> None:  # noqa: B027 (only a feed that is slow to open needs it)
        """Called once, from another thread, when it is no longer wanted: stop opening."""


def sleep_until(t: float) -> None:
    time.sleep(max(0.0, t - time.monotonic()))
