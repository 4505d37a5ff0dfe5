"""The feed for each kind of `camera.source`."""

import os
from collections.abc import Callable
from pathlib import Path

from daemon.cameras.feed import Feed
from daemon.cameras.file import FileFeed
from daemon.cameras.http import HttpFeed
from daemon.cameras.picamera import PiCameraFeed
from daemon.cameras.settings import CameraSettings
from daemon.cameras.usb import UsbFeed


def _rtsp_feed(settings: CameraSettings) -> Feed:
    from daemon.cameras.rtsp import RtspFeed  # loads PyAV, which no other live camera needs

    return RtspFeed(settings)


_LIVE: dict[str, Callable[[CameraSettings], Feed]] = {
    "usb": UsbFeed,
    "picamera": PiCameraFeed,
    "rtsp": _rtsp_feed,
    "http": HttpFeed,
}


def feed_for(settings: CameraSettings, folder: Path) -> Feed:
    if settings.kind == "file":
        return FileFeed(folder / os.path.expanduser(settings.source), settings.mount)  # noqa: PTH111 (never raises)
    return _LIVE[settings.kind](settings)
