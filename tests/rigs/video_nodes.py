"""A stand-in for the kernel's video nodes and for OpenCV's streaming from them."""

import errno
import os
import struct
import time
from dataclasses import dataclass, field

import cv2
import numpy as np

from daemon.cameras import devices, v4l2
from daemon.cameras.v4l2 import Control
from tests.rigs.network_cameras import jpeg, room

CAPTURE, M2M_MPLANE, META = 0x1, 0x4000, 0x800000
_UNOPENED = cv2.VideoCapture()
WEBCAM_MODES = {
    "YUYV": {(640, 480): 30, (1280, 720): 10},
    "MJPG": {(640, 480): 30, (1280, 720): 30, (1920, 1080): 30},
    "H264": {(1280, 720): 30},
}


def webcam_controls():
    """Least, most, default and value."""
    return {
        Control.EXPOSURE_AUTO: [0, 3, 3, 3],
        Control.EXPOSURE_ABSOLUTE: [3, 2047, 250, 250],
        Control.EXPOSURE_AUTO_PRIORITY: [0, 1, 0, 1],
        Control.GAIN: [0, 255, 0, 0],
    }


@dataclass
class VideoNode:
    card: str = "Webcam"
    bus: str = "usb-1.1"
    driver: str = "uvcvideo"
    capabilities: int = CAPTURE
    modes: dict = field(default_factory=lambda: WEBCAM_MODES)
    controls: dict = field(default_factory=webcam_controls)
    level: int = 120
    busy: bool = False
    streaming: bool = False

    def value(self, control):
        return self.controls[control][3]

    def ioctl(self, code, buffer):
        index, second, third, fourth = struct.unpack("4I", bytes(buffer[:16]).ljust(16, b"\0"))
        fourcc = second.to_bytes(4, "little").decode("latin-1")
        if code == v4l2.QUERYCAP.code:
            texts = (text.encode() for text in (self.driver, self.card, self.bus))
            struct.pack_into("16s32s32sIII", buffer, 0, *texts, 0, self.capabilities | CAPTURE, self.capabilities)
        elif code == v4l2.ENUM_FMT.code:
            buffer[44:48] = list(self.modes)[index].encode()
        elif code == v4l2.ENUM_FRAMESIZES.code:
            struct.pack_into("3I", buffer, 8, 1, *list(self.modes[fourcc])[index])
        elif code == v4l2.ENUM_FRAMEINTERVALS.code:
            struct.pack_into("3I", buffer, 16, 1, 1, [self.modes[fourcc][third, fourth], 5][index])
        elif code == v4l2.QUERYCTRL.code:
            least, most, default, _ = self.controls[index]
            struct.pack_into("4i", buffer, 40, least, most, 1, default)
        elif code == v4l2.G_CTRL.code:
            struct.pack_into("i", buffer, 4, self.value(index))
        else:
            assert code == v4l2.S_CTRL.code
            assert self.controls[index][0] <= second <= self.controls[index][1]
            if index == Control.EXPOSURE_AUTO and second not in (1, 3):  # all that most webcams offer
                raise OSError(errno.EINVAL, "Invalid argument")
            if index == Control.EXPOSURE_ABSOLUTE and self.value(Control.EXPOSURE_AUTO) != v4l2.EXPOSURE_MANUAL:
                raise OSError(errno.EACCES, "Permission denied")
            self.controls[index][3] = second


class VideoNodes:
    """A /dev of its own."""

    def __init__(self, folder, monkeypatch):
        self.dev = folder / "dev"
        self.dev.mkdir()
        self.nodes = {}
        monkeypatch.setattr(devices, "DEV", self.dev)
        monkeypatch.setattr(devices, "VIDEO_MAJOR", 0)  # that of the plain files in it
        monkeypatch.setattr(v4l2, "ioctl", self._ioctl)
        monkeypatch.setattr(cv2, "VideoCapture", lambda: _Capture(self))

    def plug_in(self, number, node, links=()):
        path = self.dev / f"video{number}"
        path.touch()
        self.nodes[path.stat().st_ino] = node
        for name in links:
            link = self.dev / "v4l" / name
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(path)
        return node

    def unplug(self, number):
        path = self.dev / f"video{number}"
        node = self.nodes.pop(path.stat().st_ino)
        path.unlink()
        node.streaming = False
        return node

    def _ioctl(self, fd, code, buffer):
        try:
            self.nodes[os.fstat(fd).st_ino].ioctl(code, buffer)
        except LookupError:
            raise OSError(errno.EINVAL, "Invalid argument") from None


class _Capture:
    def __init__(self, nodes):
        self._nodes, self._node, self._asked, self._count = nodes, None, {}, 0

    def open(self, path, _backend):
        node = self._nodes.nodes[os.stat(path).st_ino]  # noqa: PTH116
        if not node.busy:
            self._node, node.streaming = node, True
        return not node.busy

    def set(self, name, value):
        _UNOPENED.set(name, value)  # raises for a value that OpenCV does not take
        self._asked[name] = value

    def grab(self):
        time.sleep(0.01)
        return self._node.streaming

    def retrieve(self):
        self._count += 1
        if self._count == 1:  # as from many webcams
            return False, None
        size = self._asked[cv2.CAP_PROP_FRAME_WIDTH], self._asked[cv2.CAP_PROP_FRAME_HEIGHT]
        picture = cv2.resize(room(self._count, (64, 48), self._node.level), size)
        return True, picture if self._asked[cv2.CAP_PROP_CONVERT_RGB] else np.frombuffer(jpeg(picture), np.uint8)[None]

    def release(self):
        if self._node:
            self._node.streaming = False
        self._node = None
