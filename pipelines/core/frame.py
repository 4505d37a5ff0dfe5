"""One frame from a camera or a file. It is decoded only if somebody looks at it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal, Self, cast

import cv2
import numpy as np

from pipelines.core.aspect import picture_aspect, squared_size
from pipelines.core.errors import InputError
from pipelines.core.sighting import Picture

MAX_PIXELS = 64_000_000  # a phone's photo has up to 50 million
MIN_SIDE = 8  # px
MAX_ASPECT = 4  # of a picture that is stretched to its true shape, either way
THUMBNAIL_SIDE = 160  # px; a thumbnail's longer side is halved while it stays at least this long

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
_DECODINGS = {
    1: cv2.IMREAD_COLOR,
    2: cv2.IMREAD_REDUCED_COLOR_2,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    8: cv2.IMREAD_REDUCED_COLOR_8,
}
_START_OF_FRAME = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}  # JPEG markers, ITU T.81 table B.1
_END_OF_IMAGE = b"\xff\xd9"
_NO_DATA = 128  # the grey with which libjpeg fills what is missing


class BadFrameError(InputError):
    """One frame is corrupt or of an unusable size. The next may be fine."""


@dataclass(frozen=True, slots=True)
class Mount:
    """How the camera's picture differs from an upright, unmirrored one with square pixels."""

    mirrored: bool = False
    rotation: int = 0  # 0, 90, 180 or 270: the clockwise turn that sets the picture upright
    aspect: float | Literal["auto", "square"] = "auto"  # the true width over height, before that turn

    def for_video(self, size: tuple[int, int], pixel_aspect: float | None = None, network: bool = False) -> Self:
        """With the shape that the stream states or that its size suggests, unless the user has given one."""
        aspect = picture_aspect(size, pixel_aspect, network) if self.aspect == "auto" else None
        return replace(self, aspect=aspect) if aspect and 1 / MAX_ASPECT <= aspect <= MAX_ASPECT else self

    def squared(self, size: tuple[int, int]) -> tuple[int, int]:
        return size if isinstance(self.aspect, str) else squared_size(size, self.aspect)

    def undo(self, pixels: Picture, size: tuple[int, int] | None = None) -> Picture:
        """`size` is what to stretch it to before it is turned; by default its true shape."""
        stored = pixels.shape[1], pixels.shape[0]
        if (size := size or self.squared(stored)) != stored:
            pixels = cast(Picture, cv2.resize(pixels, size))
        turned = cv2.rotate(pixels, _TURNS[self.rotation]) if self.rotation else pixels
        return cast(Picture, cv2.flip(turned, 1) if self.mirrored else turned)


UPRIGHT = Mount()


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise BadFrameError(f"a picture of {width}x{height} is over the limit of {MAX_PIXELS // 10**6} megapixels")
    if min(width, height) < MIN_SIDE:
        raise BadFrameError(f"a picture of {width}x{height} is too small to show a hand")


def halve(pixels: Picture) -> Picture:
    """Average each four pixels. OpenCV does this far faster than it shrinks by any other factor."""
    height, width = pixels.shape[:2]
    if height % 2 or width % 2:  # round up, as a JPEG decoder does
        pixels = cast(Picture, cv2.copyMakeBorder(pixels, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE))
    return cast(Picture, cv2.resize(pixels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def jpeg_size(data: bytes) -> tuple[int, int]:
    """Width and height from the header, without decoding."""
    at = 2
    while data.startswith(b"\xff\xd8") and at + 9 <= len(data) and data[at] == 0xFF:
        if data[at + 1] in _START_OF_FRAME:
            return int.from_bytes(data[at + 7 : at + 9]), int.from_bytes(data[at + 5 : at + 7])
        at += 1 if data[at + 1] == 0xFF else 2 + int.from_bytes(data[at + 2 : at + 4])
    raise BadFrameError("the frame is not a JPEG picture")


class Frame:
    """`size`, `picture` and `thumbnail` raise BadFrameError for a corrupt one."""

    __slots__ = ("_mount", "_pictures", "_size", "_source", "t")

    def __init__(self, t: float, source: Picture | bytes | Callable[[], Picture], mount: Mount = UPRIGHT) -> None:
        self.t = t  # seconds, on the source's clock
        self._source = source
        self._mount = mount
        self._size: tuple[int, int] | None = None  # of the source, once known
        self._pictures: dict[int, Picture] = {}  # by how far each is shrunk

    @classmethod
    def of_picture(cls, t: float, picture: Picture, mount: Mount = UPRIGHT) -> Self:
        return cls(t, picture, mount)

    @classmethod
    def deferred(
        cls, t: float, make: Callable[[], Picture], mount: Mount = UPRIGHT, size: tuple[int, int] | None = None
    ) -> Self:
        """`make` is called at most once, and only if the frame is looked at. `size` is that of what it makes."""
        frame = cls(t, make, mount)
        if size:
            check_size(*size)
            frame._size = size
        return frame

    @classmethod
    def of_jpeg(cls, t: float, data: bytes, mount: Mount = UPRIGHT) -> Self:
        """Raises BadFrameError at once if the header is unusable."""
        check_size(*jpeg_size(data))
        return cls(t, data, mount)

    def at(self, t: float) -> "Frame":
        """The same frame on another clock."""
        frame = Frame(t, self._source, self._mount)
        frame._pictures, frame._size = self._pictures.copy(), self._size
        return frame

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of the upright picture."""
        width, height = self._squared_size()
        return (height, width) if self._mount.rotation % 180 else (width, height)

    @property
    def shrink(self) -> int:
        """Pixels of the picture across each of the thumbnail's: a power of two."""
        size = self._squared_size()
        return 1 << max(0, min(max(size) // THUMBNAIL_SIDE, min(size) // MIN_SIDE).bit_length() - 1)

    def picture(self) -> Picture:
        """Upright and unmirrored, in colour. It is shared: copy it before drawing on it."""
        return self.shrunk(1)

    def thumbnail(self) -> Picture:
        return self.shrunk(self.shrink)

    def shrunk(self, by: int) -> Picture:
        """The picture, smaller by a power of two. A JPEG is decoded straight to that size, which is cheaper."""
        if by not in self._pictures:
            source = self._made()
            has_larger = any(other < by for other in tuple(self._pictures))
            if isinstance(source, bytes) and by in _DECODINGS and not has_larger:
                width, height = (-(-side // by) for side in self._squared_size())
                self._pictures[by] = self._mount.undo(_decode(source, _DECODINGS[by]), (width, height))
            elif by == 1 and not isinstance(source, bytes):
                colour = cv2.cvtColor(source, cv2.COLOR_GRAY2BGR) if source.ndim == 2 else source
                self._pictures[by] = self._mount.undo(cast(Picture, colour))
            else:
                self._pictures[by] = halve(self.shrunk(by // 2))
        return self._pictures[by]

    def _made(self) -> Picture | bytes:
        if callable(self._source):
            self._source = self._source()
        if not isinstance(self._source, bytes):
            check_size(self._source.shape[1], self._source.shape[0])
        return self._source

    def _squared_size(self) -> tuple[int, int]:
        if self._size is None:
            source = self._made()
            self._size = jpeg_size(source) if isinstance(source, bytes) else (source.shape[1], source.shape[0])
        return self._mount.squared(self._size)


def _decode(data: bytes, mode: int) -> Picture:
    def ended_with(tail: bytes) -> Picture | None:
        return cast(Picture, cv2.imdecode(np.frombuffer(data + tail, np.uint8), mode | cv2.IMREAD_IGNORE_ORIENTATION))

    if (pixels := ended_with(b"")) is not None:
        return pixels
    # Some cameras leave out the end marker. More data would change only a picture that was really cut short.
    if (pixels := ended_with(_END_OF_IMAGE)) is None:
        raise BadFrameError("the frame's JPEG data is corrupt")
    if (pixels[-1, -1] == _NO_DATA).all() and np.any(pixels != ended_with(bytes(256) + _END_OF_IMAGE)):
        raise BadFrameError("the frame's JPEG data is cut short")
    return pixels
