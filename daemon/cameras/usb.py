"""USB cameras, through Video4Linux."""

import math
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import cv2

from daemon.cameras import devices, picamera
from daemon.cameras.controls import BorrowedControls
from daemon.cameras.exposure import Exposure
from daemon.cameras.feed import ENOUGH_FPS, READ_TIMEOUT_S, CameraError, Feed
from daemon.cameras.mains import mains_hz
from daemon.cameras.settings import CameraSettings
from daemon.cameras.v4l2 import Control, Node, VideoMode
from pipelines.core.frame import BadFrameError, Frame
from pipelines.core.sighting import Picture

JPEG_FORMATS = ("MJPG", "JPEG")
RAW_FORMATS = ("YUYV", "UYVY", "NV12", "NV21", "YU12", "YV12", "BGR3", "RGB3", "GREY")  # which OpenCV converts


@dataclass(frozen=True)
class FoundCamera:
    source: str  # the value for camera.source
    name: str


def list_cameras() -> list[FoundCamera]:
    """Every camera attached to this machine. Starts none."""
    cameras = devices.scan()
    found = [FoundCamera(devices.stable_source(camera, cameras), camera.identity.card) for camera in cameras]
    return found + [FoundCamera(source, name) for source, name in picamera.attached().items()]


def choose_mode(modes: list[VideoMode], wanted: CameraSettings) -> VideoMode | None:
    """Frame rate first, then the nearest size, then JPEG, which need not be decoded until someone looks."""
    formats = JPEG_FORMATS + RAW_FORMATS

    def cost(mode: VideoMode) -> tuple[float, float, int]:
        misfit = abs(math.log(mode.width / wanted.width)) + abs(math.log(mode.height / wanted.height))
        return -min(round(mode.fps), wanted.fps, ENOUGH_FPS), misfit, formats.index(mode.fourcc)

    return min(
        (mode for mode in modes if mode.fourcc in formats and mode.width and mode.height), key=cost, default=None
    )


class UsbFeed(Feed):
    def __init__(self, settings: CameraSettings, folder: Path) -> None:
        self.name = settings.source
        self._settings, self._folder = settings, folder
        self._mount = settings.mount
        self._finder = devices.CameraFinder(settings.source)
        self._capture = cv2.VideoCapture()
        self._node: Node | None = None
        self._controls: BorrowedControls | None = None
        self._exposure: Exposure | None = None
        self._jpeg = False
        os.environ["OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT"] = str(READ_TIMEOUT_S)

    def open(self) -> None:
        *others, last = self._finder.candidates()
        for device in others:
            try:
                return self._open(device)
            except CameraError:
                self.close()
        return self._open(last)

    def _open(self, device: devices.UsbCamera) -> None:
        wanted, card = self._settings, device.identity.card
        self._node = Node(device.path)
        mode = choose_mode(self._node.modes(wanted.width, wanted.height), wanted)
        if mode is None:
            raise CameraError(f"{card} offers neither MJPEG nor an uncompressed format")
        fps = min(mode.fps, wanted.fps)
        self._jpeg = mode.fourcc in JPEG_FORMATS
        if not self._capture.open(str(device.path.resolve()), cv2.CAP_V4L2):
            raise CameraError(f"{card} cannot be started; another program may be using it")
        self._capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*mode.fourcc))
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, mode.width)
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, mode.height)
        self._capture.set(cv2.CAP_PROP_FPS, fps)
        self._capture.set(cv2.CAP_PROP_CONVERT_RGB, 0 if self._jpeg else 1)
        if not (self._capture.grab() or self._capture.grab()):  # some take longer over their first picture
            raise CameraError(f"{card} gives no picture; another program may be using it, or it lacks power")
        self._finder.remember(device)
        self._controls = BorrowedControls(self._node, device.identity, self._folder)
        if wanted.short_exposure:
            self._exposure = Exposure(self._controls, fps, wanted.mains_hz or mains_hz(self._node))
        self.name = f"{card} ({mode.fourcc} {mode.width}x{mode.height})"

    def read(self, awake: bool) -> Frame:
        if not self._capture.grab():
            raise CameraError("the camera stopped sending pictures; check its cable and power")
        t = time.monotonic()
        filled, data = self._capture.retrieve()
        if not filled:
            raise BadFrameError("the frame is empty")
        if self._jpeg:
            frame = Frame.of_jpeg(t, data.tobytes(), self._mount)
        else:
            frame = Frame.of_picture(t, cast(Picture, data), self._mount)
        if self._exposure:
            self._exposure.observe(t, awake, lambda: float(frame.thumbnail().mean()))
        return frame

    def close(self) -> None:
        if self._controls:
            self._controls.put_back(*Control)
        if self._node:
            self._node.close()
        self._exposure = self._controls = self._node = None
        self._capture.release()
