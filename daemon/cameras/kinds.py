"""The feed for each kind of `camera.source`."""

import os
from pathlib import Path

from daemon.cameras.feed import Feed
from daemon.cameras.file import FileFeed
from daemon.cameras.http import HttpFeed
from daemon.cameras.picamera import PiCameraFeed
from daemon.cameras.settings import CameraSettings
from daemon.cameras.usb import UsbFeed


def feed_for(settings: CameraSettings, folder: Path) -> Feed:
    match settings.kind:
        case "usb":
            return UsbFeed(settings, folder)
        case "picamera":
            return PiCameraFeed(settings)
        case "http":
            return HttpFeed(settings)
        case "rtsp":
            from daemon.cameras.rtsp import RtspFeed  # loads PyAV, which no other live camera needs

            return RtspFeed(settings)
        case "file":
            return FileFeed(folder / os.path.expanduser(settings.source), settings.mount)  # noqa: PTH111 (never raises)
