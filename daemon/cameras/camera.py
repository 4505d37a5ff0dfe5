"""Supervised capture: always the newest picture, and a camera that comes back by itself."""

import logging
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from daemon.cameras.feed import READ_TIMEOUT_S, CameraError, Feed
from daemon.cameras.kinds import feed_for
from daemon.cameras.monitor import PictureMonitor
from daemon.cameras.settings import CameraSettings
from pipelines.core.errors import InputError
from pipelines.core.frame import Frame
from pipelines.core.sighting import Sighting

log = logging.getLogger(__name__)

RETRY_S = 1.0
RELEASE_S = 1.0  # how long `stop` waits; a read that is still blocked then releases the camera when it returns
STALE_S = 0.5  # a picture that nobody took for this long is no longer worth acting on
HUNG_READING_S = READ_TIMEOUT_S + 2.0  # past the feed's own time-outs, which a stuck driver may ignore
HUNG_OPENING_S = READ_TIMEOUT_S + 1.0  # past the time that the feed allows for opening
MAX_HUNG_THREADS = 4
REPEAT_LOG_S = 3600.0  # a flapping camera must not wear out the SD card

State = Literal["off", "opening", "streaming", "frozen", "failed"]


@dataclass(frozen=True)
class CameraStatus:
    state: State
    problem: str | None  # in plain words, with no secret
    name: str
    fps: float  # of the pictures that arrive, looked at or not

    @property
    def ok(self) -> bool:
        return self.state in ("off", "streaming")


def _origin(error: Exception) -> str:
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"


class _Capture(threading.Thread):
    """A thread with the feed that it alone touches, so that a hung one can be left behind."""

    def __init__(self, feed: Feed, work: Callable[["_Capture"], None]) -> None:
        super().__init__(target=work, args=(self,), name="camera", daemon=True)
        self.feed = feed
        self.monitor = PictureMonitor(feed.frozen_after_s)
        self.dismissed = threading.Event()
        self.deadline = time.monotonic() + feed.open_timeout_s + HUNG_OPENING_S

    def dismiss(self) -> None:
        self.dismissed.set()
        self.feed.cancel()


class Camera:
    """`folder` is where a relative file name starts. `open_feed` replaces the feed that the settings name."""

    def __init__(self, settings: CameraSettings, folder: Path, open_feed: Callable[[], Feed] | None = None) -> None:
        self._open_feed = open_feed or partial(feed_for, settings, folder)
        self._changed = threading.Condition()
        self._capture: _Capture | None = None
        self._hung: list[_Capture] = []
        self._newest: Frame | Sighting | None = None
        self._awake = False
        self._state: State = "off"
        self._problem: str | None = None
        self._logged: dict[str, float] = {}
        self._complained = False  # the log's last word on this camera is a problem

    def start(self) -> None:
        with self._changed:
            if self._capture is None:
                self._state, self._problem = "opening", None
                self._launch()

    def stop(self) -> None:
        with self._changed:
            capture, self._capture, self._newest = self._capture, None, None
            self._state, self._problem = "off", None
            self._changed.notify_all()
        if capture:
            capture.dismiss()
            capture.join(RELEASE_S)

    def set_awake(self, awake: bool) -> None:
        self._awake = awake

    @property
    def status(self) -> CameraStatus:
        with self._changed:
            capture = self._capture
            fps = capture.monitor.fps if capture and self._state in ("streaming", "frozen") else 0.0
            return CameraStatus(self._state, self._problem, capture.feed.name if capture else "", fps)

    def next(self, timeout: float) -> Frame | Sighting | None:
        """The newest picture not yet taken, waiting for one if need be."""
        with self._changed:
            if self._newest is None or time.monotonic() - self._newest.t > STALE_S:
                self._newest = None
                self._changed.wait(timeout)
            newest, self._newest = self._newest, None
            if newest is None and self._capture and time.monotonic() > self._capture.deadline:
                self._replace(self._capture)
            return newest

    def _launch(self) -> None:
        self._capture = _Capture(self._open_feed(), self._supervise)
        self._capture.start()

    def _replace(self, hung: _Capture) -> None:
        self._hung = [capture for capture in self._hung if capture.is_alive()]
        if len(self._hung) >= MAX_HUNG_THREADS:
            self._report(hung, "failed", "the camera keeps hanging; unplug it and plug it in again")
            return
        self._report(hung, "failed", "the camera hangs; opening it again")
        hung.dismiss()
        self._hung.append(hung)
        self._launch()

    def _supervise(self, capture: _Capture) -> None:
        while not capture.dismissed.is_set():
            pause = RETRY_S
            capture.deadline = time.monotonic() + capture.feed.open_timeout_s + HUNG_OPENING_S
            try:
                capture.feed.open()
                self._stream(capture)
                pause = 0
            except (CameraError, InputError) as error:
                self._report(capture, "failed", str(error))
            except Exception as error:  # whatever a driver or library throws; its text might quote a password
                reason = error.strerror if isinstance(error, OSError) else _origin(error)
                self._report(capture, "failed", f"the camera cannot be read ({reason})")
            with suppress(Exception):
                capture.feed.close()
            capture.dismissed.wait(pause)

    def _stream(self, capture: _Capture) -> None:
        """Until dismissed, or until a frozen picture calls for a fresh start."""
        monitor = capture.monitor
        monitor.opened(time.monotonic())
        while not capture.dismissed.is_set():
            try:
                item = capture.feed.read(self._awake)
                monitor.arrived(item)
            except InputError as damage:
                if monitor.nothing_usable(time.monotonic()):
                    raise CameraError(f"the camera's pictures cannot be used: {damage}") from None
                continue
            capture.deadline = item.t + HUNG_READING_S
            with self._changed:
                if monitor.frozen:
                    self._report(capture, "frozen", "the picture is frozen; opening the camera again")
                else:
                    self._report(capture, "streaming", None)
                if capture is self._capture:
                    self._newest = item
                    self._changed.notify()
            if monitor.wants_reopening(item.t):
                return

    def _report(self, capture: _Capture, state: State, problem: str | None) -> None:
        with self._changed:
            if capture is not self._capture or (state, problem) == (self._state, self._problem):
                return
            self._state, self._problem = state, problem
            message, now = f"Camera {capture.feed.name}: {problem or 'pictures are arriving'}", time.monotonic()
            self._logged = {text: t for text, t in self._logged.items() if now - t < REPEAT_LOG_S}
            if message not in self._logged or (self._complained and not problem):
                self._logged[message], self._complained = now, problem is not None
                log.log(logging.WARNING if problem else logging.INFO, "%s", message)
