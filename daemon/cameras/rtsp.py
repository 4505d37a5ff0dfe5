"""Network cameras that serve RTSP, through the FFmpeg inside OpenCV."""

import math
import socket
import time
from typing import cast

import cv2

from daemon.cameras.feed import OPEN_TIMEOUT_S, READ_TIMEOUT_S, CameraError, Feed
from daemon.cameras.settings import CameraSettings
from pipelines.core.frame import Frame
from pipelines.core.sighting import Picture

MAX_LAG_S = 1.0  # a picture further behind the stream's own clock is not worth acting on
CATCH_UP_S = 4.0


class RtspFeed(Feed):
    frozen_after_s = 30.0  # an encoder repeats a still scene exactly, from one key frame to the next

    def __init__(self, settings: CameraSettings) -> None:
        address = settings.address
        assert address
        self.name, self._url, self._endpoint = address.shown, address.url(with_login=True), address.endpoint
        self._mount = settings.mount
        self._capture = cv2.VideoCapture()
        self._due = self._position = math.inf

    def open(self) -> None:
        # FFmpeg gives no reason for a failure, so the commonest ones are found out first.
        try:
            socket.create_connection(self._endpoint[1:], READ_TIMEOUT_S).close()
        except (OSError, UnicodeError) as error:
            raise CameraError(
                f"the camera cannot be reached: {getattr(error, 'strerror', '') or 'no answer'}"
            ) from None
        options = [
            *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, OPEN_TIMEOUT_S * 1000),
            *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, READ_TIMEOUT_S * 1000),
            *(cv2.CAP_PROP_N_THREADS, 1),  # each further decoding thread holds back a picture
        ]
        if not self._capture.open(self._url, cv2.CAP_FFMPEG, options):
            raise CameraError("the camera gives no stream; check the user name, password and path in camera.source")
        self._due = self._position = math.inf

    def read(self, awake: bool) -> Frame:
        began = time.monotonic()
        while self._grab_lag() > MAX_LAG_S:
            if time.monotonic() - began > CATCH_UP_S:
                raise CameraError("the stream is falling behind; use the camera's smaller sub-stream")
        return Frame.of_picture(time.monotonic(), cast(Picture, self._capture.retrieve()[1]), self._mount)

    def _grab_lag(self) -> float:
        """Decode the next picture. Returns the seconds for which it had been queueing, by the stream's clock."""
        began, worked = time.monotonic(), time.thread_time()
        if not self._capture.grab():
            raise CameraError("the camera's stream stalled or ended")
        now, position = time.monotonic(), self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
        step, self._position = position - self._position, position
        # Having to wait shows that nothing queues, whatever the clock says: some cameras' clocks run slow in the dark.
        waited = time.thread_time() - worked < (now - began) / 2
        self._due = now if waited or step <= 0 else min(now, self._due + step)
        return now - self._due

    def close(self) -> None:
        self._capture.release()
