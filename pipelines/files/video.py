"""Compressed video as frames, through PyAV. Import it late: it is large, and a USB camera does not need it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import cast

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter

from pipelines.core.errors import InputError
from pipelines.core.frame import BadFrameError, Frame, Mount
from pipelines.core.sighting import Picture

_HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)  # as phones film by default
_WIDE_GAMUT = (ColorPrimaries.BT2020, ColorPrimaries.SMPTE431, ColorPrimaries.SMPTE432)


class VideoDecoder:
    """One stream's frames, each at its own size. The colours of a frame are converted only if it is looked at."""

    def __init__(self, container: InputContainer, mount: Mount, network: bool = False) -> None:
        if not container.streams.video:
            raise InputError("it holds no video")
        self.stream = container.streams.video[0]
        if self.stream.codec_context is None:
            raise InputError("its kind of video is not read; H.264, H.265, VP9, AV1, MPEG-4 and MJPEG are")
        self.stream.codec_context.thread_count = 1  # more cost more than they save, and each holds back a picture
        self._mount, self._network = mount, network
        self._first_size: tuple[int, int] | None = None
        self._reformatter, self._lock = VideoReformatter(), threading.Lock()

    def decode(self, packet: av.Packet) -> list[Frame]:  # type: ignore[type-arg]
        """Timed by the stream's own clock, or 0 without one. None come of a damaged packet, or before a key frame."""
        try:
            return [self._frame(decoded) for decoded in self.stream.decode(packet)]
        except (av.FFmpegError, BadFrameError):
            return []

    def _frame(self, decoded: av.VideoFrame) -> Frame:
        stamp, size = decoded.best_effort_timestamp, (decoded.width, decoded.height)
        t = 0.0 if stamp is None else (stamp - (self.stream.start_time or 0)) * float(self.stream.time_base or 0)
        self._first_size = self._first_size or size
        stated = self.stream.codec_context.sample_aspect_ratio
        if size == self._first_size:  # the container overrules the codec, but speaks only of how the video begins
            stated = self.stream.sample_aspect_ratio or stated
        pixel_aspect, turns = float(stated or 1), round(decoded.rotation / 90) % 4
        if turns % 2:
            size, pixel_aspect = size[::-1], 1 / pixel_aspect
        mount = self._mount.for_video(size, pixel_aspect, self._network)
        return Frame.deferred(t, partial(self._picture, decoded, turns), mount, size)

    def _picture(self, decoded: av.VideoFrame, turns: int) -> Picture:
        with self._lock:  # the page's preview and the tracker may look at once
            try:
                pixels = self._reformatter.reformat(
                    decoded,
                    format="bgr24",
                    interpolation="BICUBIC",
                    dst_color_trc=ColorTrc.BT709 if decoded.color_trc in _HDR else None,
                    dst_color_primaries=ColorPrimaries.BT709 if decoded.color_primaries in _WIDE_GAMUT else None,
                    threads=1,
                ).to_ndarray()
            except av.FFmpegError:
                raise BadFrameError(f"the frame's colours ({decoded.format.name}) cannot be converted") from None
        return cast(Picture, np.ascontiguousarray(np.rot90(pixels, turns)))


def decoded_frames(path: Path, mount: Mount) -> Iterator[Frame]:
    """A file that was cut short gives what it has."""
    with _opened(path) as container, suppress(av.FFmpegError):
        decoder = VideoDecoder(container, mount)
        for packet in container.demux(decoder.stream):
            yield from decoder.decode(packet)


def count_frames(path: Path) -> tuple[int, float]:
    """How many, and the seconds from the first to the last (0 without a clock). Nothing is decoded."""
    frames, first, last = 0, np.inf, -np.inf
    with _opened(path) as container, suppress(av.FFmpegError):
        for packet in container.demux(container.streams.video[:1]):
            frames += bool(packet.size)
            if packet.pts is not None and packet.time_base:
                t = float(packet.pts * packet.time_base)
                first, last = min(first, t), max(last, t)
    return frames, max(last - first, 0.0)


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    try:  # an absolute path cannot be taken for one of FFmpeg's protocols
        container = av.open(str(path.absolute()), metadata_errors="replace")
    except av.FFmpegError:
        raise InputError("it cannot be read as a video") from None
    with container:
        yield container
