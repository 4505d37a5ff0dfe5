"""What a Video4Linux node is, offers and can be set to. OpenCV streams from it, but can list none of this.

Numbers and layouts are those of the kernel's user-space API, and the same on x86-64 and arm64. The packages that
wrap it are under the GPL, or have no wheel for a Pi.
"""

import os
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from fcntl import ioctl
from itertools import count
from pathlib import Path
from typing import Any


class Control(IntEnum):
    GAIN = 0x00980913
    POWER_LINE_FREQUENCY = 0x00980918
    EXPOSURE_AUTO = 0x009A0901
    EXPOSURE_ABSOLUTE = 0x009A0902  # in 100 microseconds
    EXPOSURE_AUTO_PRIORITY = 0x009A0903  # 0: the frame rate must remain constant


EXPOSURE_MANUAL = 1
EXPOSURE_SHUTTER_PRIORITY = 2  # the time is set by hand, as in manual mode
POWER_LINE_FREQUENCY_50HZ = 1
POWER_LINE_FREQUENCY_60HZ = 2
BUF_TYPE_VIDEO_CAPTURE = 1
CAP_VIDEO_CAPTURE = 0x1
CAP_VIDEO_M2M = 0x8000
CAP_IO_MC = 0x20000000
CTRL_FLAG_DISABLED = 0x1
FRMSIZE_TYPE_DISCRETE = 1


@dataclass(frozen=True)
class Request:
    number: int
    layout: str  # of its structure, for `struct`
    direction: int = 3  # the kernel reads and writes the structure; 2: only writes

    @property
    def code(self) -> int:
        return self.direction << 30 | struct.calcsize(self.layout) << 16 | ord("V") << 8 | self.number


QUERYCAP = Request(0, "16s32s32sIII12x", direction=2)
ENUM_FMT = Request(2, "III32sI16x")
G_CTRL = Request(27, "Ii")
S_CTRL = Request(28, "Ii")
QUERYCTRL = Request(36, "II32siiiiI8x")
ENUM_FRAMESIZES = Request(74, "III6I8x")
ENUM_FRAMEINTERVALS = Request(75, "IIIII6I8x")

# Parts of the Pi camera module's pipeline, which only libcamera can drive.
_PIPELINE_DRIVERS = {"bcm2835-isp", "unicam", "rp1-cfe", "pispbe"}


@dataclass(frozen=True)
class Identity:
    """Survives renumbering."""

    card: str  # the model's name
    bus: str  # the socket that it is plugged into


@dataclass(frozen=True)
class VideoMode:
    fourcc: str
    width: int
    height: int
    fps: float  # the most that it offers


@dataclass(frozen=True)
class Limits:
    least: int
    most: int
    default: int

    def clamp(self, value: float) -> int:
        return min(max(round(value), self.least), self.most)


class Node:
    """An open /dev/video node. Opening one neither starts the camera nor disturbs a program that streams from it."""

    def __init__(self, path: Path) -> None:
        self._fd = os.open(path, os.O_RDWR | os.O_NONBLOCK | os.O_NOCTTY)

    def close(self) -> None:
        os.close(self._fd)

    def identity(self) -> Identity | None:
        """None unless it is a camera, as against a codec, a metadata node or a part of an image processor."""
        *texts, _version, _of_whole_device, capabilities = self._ask(QUERYCAP)
        driver, card, bus = (text.split(b"\0")[0].decode(errors="replace") for text in texts)
        if not capabilities & CAP_VIDEO_CAPTURE or capabilities & (CAP_VIDEO_M2M | CAP_IO_MC):
            return None
        return None if driver in _PIPELINE_DRIVERS else Identity(card, bus)

    def modes(self, width: int, height: int) -> list[VideoMode]:
        """Every format and size. Where sizes are a range, the one nearest to `width` x `height`."""
        modes = []
        for *_, code in self._list(ENUM_FMT, BUF_TYPE_VIDEO_CAPTURE):
            for _, _, kind, *sizes in self._list(ENUM_FRAMESIZES, code):
                size = sizes[:2]
                if kind != FRMSIZE_TYPE_DISCRETE:
                    size = [min(max(width, sizes[0]), sizes[1]), min(max(height, sizes[3]), sizes[4])]
                # The first fraction is the interval itself, or a range's shortest.
                rates = [row[6] / row[5] for row in self._list(ENUM_FRAMEINTERVALS, code, *size) if row[5]]
                modes.append(
                    VideoMode(code.to_bytes(4, "little").decode("latin-1"), size[0], size[1], max(rates, default=30))
                )
        return modes

    def limits(self, control: Control) -> Limits | None:
        """None if the camera lacks the control."""
        try:
            _, _, _, least, most, _, default, flags = self._ask(QUERYCTRL, control)
        except OSError:
            return None
        return None if flags & CTRL_FLAG_DISABLED else Limits(least, most, default)

    def get(self, control: Control) -> int:
        return int(self._ask(G_CTRL, control)[1])

    def set(self, control: Control, value: int) -> None:
        self._ask(S_CTRL, control, value)

    def _ask(self, request: Request, *leading: int) -> tuple[Any, ...]:
        buffer = bytearray(struct.calcsize(request.layout))
        struct.pack_into(f"{len(leading)}I", buffer, 0, *(field & 0xFFFFFFFF for field in leading))
        ioctl(self._fd, request.code, buffer)
        return struct.unpack(request.layout, buffer)

    def _list(self, request: Request, *leading: int) -> Iterator[tuple[Any, ...]]:
        for index in count():
            try:
                yield self._ask(request, index, *leading)
            except OSError:  # EINVAL ends every list
                return
