"""Network cameras that serve RTSP, through PyAV."""

import math
import socket
import time
from collections.abc import Iterator

import av
from av.container import InputContainer

from daemon.cameras.feed import READ_TIMEOUT_S, START_TIMEOUT_S, CameraError
from daemon.cameras.network import NetworkFeed, Pictures, RefusedError, no_first_picture, unreachable
from pipelines.core.errors import InputError
from pipelines.core.frame import Frame
from pipelines.files.video import VideoDecoder

MAX_LAG_S = 1.0  # a picture further behind the stream's own clock is not worth acting on
CATCH_UP_S = 4.0
_OPTIONS = {
    "allowed_media_types": "video",  # the room's sound is never asked for
    "probesize": "32",  # the least; whatever is read to study the stream comes late
    "buffer_size": str(1 << 20),  # bytes; over UDP a key frame arrives in one burst
}


class RtspFeed(NetworkFeed[Frame]):
    frozen_after_s = 30.0  # an encoder repeats a still scene exactly, from one key frame to the next
    transports = ("tcp", "udp")

    def _connect(self, transport: str) -> Pictures[Frame]:
        with self._open(transport) as container:
            yield from timely(self._decoded(container))

    def _frame(self, picture: Frame) -> Frame:
        return picture.at(time.monotonic())

    def _open(self, transport: str) -> InputContainer:
        try:  # FFmpeg would give an absent camera as long as a slow one
            socket.create_connection(self._address.endpoint[1:], READ_TIMEOUT_S).close()
        except (OSError, UnicodeError) as error:
            raise unreachable(error) from None
        try:
            return av.open(
                self._address.url(with_login=True),
                format="rtsp",
                container_options=_OPTIONS | {"rtsp_transport": transport},
                metadata_errors="replace",
                timeout=(START_TIMEOUT_S, READ_TIMEOUT_S),
            )
        except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
            raise RefusedError.login("; for RTSP it must accept a Basic or MD5 Digest login") from None
        except av.HTTPNotFoundError:
            raise RefusedError("the camera has no such stream; check the path in camera.source") from None
        except av.ExitError:
            raise no_first_picture() from None
        except av.FFmpegError:
            raise CameraError("the camera gives no RTSP stream; check the port and path in camera.source") from None

    def _decoded(self, container: InputContainer) -> Iterator[Frame]:
        try:
            decoder = VideoDecoder(container, self._mount, network=True)
        except InputError as error:
            raise RefusedError(f"the camera's stream cannot be used: {error}") from None
        deadline, failure = time.monotonic() + START_TIMEOUT_S, no_first_picture()
        stalled = CameraError("the camera's stream stalled or ended")
        while time.monotonic() < deadline:
            try:
                for packet in container.demux(decoder.stream):
                    for frame in decoder.decode(packet):
                        yield frame
                        deadline, failure = time.monotonic() + READ_TIMEOUT_S, stalled
                    if time.monotonic() > deadline:
                        break
                break
            except av.ExitError:  # nothing came for a while, which may be until the first key frame
                continue
            except av.FFmpegError:
                raise stalled from None
        raise failure


def timely(frames: Iterator[Frame]) -> Iterator[Frame]:
    """Leaves out those that had been queueing for too long, by the stream's clock."""
    due = position = math.inf
    began, worked = time.monotonic(), time.thread_time()
    behind_since = None
    for frame in frames:
        now, step, position = time.monotonic(), frame.t - position, frame.t
        # Having to wait shows that nothing queues, whatever the clock says: some cameras' clocks run slow in the dark.
        waited = time.thread_time() - worked < (now - began) / 2
        due = now if waited or step <= 0 else min(now, due + step)
        if now - due <= MAX_LAG_S:
            behind_since = None
            yield frame
        elif now - (behind_since := behind_since or now) > CATCH_UP_S:
            raise CameraError("the stream is falling behind; use the camera's smaller sub-stream")
        began, worked = time.monotonic(), time.thread_time()
