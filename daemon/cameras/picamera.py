"""The Raspberry Pi camera module, through `rpicam-vid`: its video nodes give only raw sensor data."""

import os
import re
import select
import subprocess
import time

from daemon.cameras.feed import OPEN_TIMEOUT_S, READ_TIMEOUT_S, CameraError, Feed
from daemon.cameras.mjpeg import JpegSplitter
from daemon.cameras.settings import CameraSettings
from pipelines.core.frame import Frame

PROGRAM = "rpicam-vid"
JPEG_QUALITY = 80
PIPE_BYTES = 1 << 16


def attached() -> dict[str, str]:
    """The name of each module, by its camera.source."""
    try:
        listing = subprocess.run([PROGRAM, "--list-cameras"], capture_output=True, timeout=OPEN_TIMEOUT_S)
    except (OSError, subprocess.TimeoutExpired):
        return {}
    found = re.findall(r"^(\d) : (\S+)", (listing.stdout + listing.stderr).decode(errors="replace"), re.MULTILINE)
    return {"picamera" if n == "0" else f"picamera:{n}": f"Pi camera module ({sensor})" for n, sensor in found}


class PiCameraFeed(Feed):
    name = "Pi camera module"

    def __init__(self, settings: CameraSettings) -> None:
        self._command = [
            *(PROGRAM, "--nopreview", "--flush", "--verbose", "0", "--timeout", "0", "--output", "-"),
            *("--codec", "mjpeg", "--quality", str(JPEG_QUALITY), "--camera", settings.source.partition(":")[2] or "0"),
            *("--width", str(settings.width), "--height", str(settings.height), "--framerate", str(settings.fps)),
            *("--exposure", "sport" if settings.short_exposure else "normal"),
        ]
        self._mount = settings.mount
        self._process: subprocess.Popen[bytes] | None = None
        self._pictures = JpegSplitter(bytes)
        self._patience = OPEN_TIMEOUT_S
        self._said = b""
        self._pipes: list[int] = []

    def open(self) -> None:
        try:
            self._process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
            )
        except FileNotFoundError:
            raise CameraError(f"{PROGRAM} is missing; install it with: sudo apt install rpicam-apps-lite") from None
        self._pipes = [pipe.fileno() for pipe in (self._process.stdout, self._process.stderr) if pipe]
        self._pictures, self._patience, self._said = JpegSplitter(self._receive), OPEN_TIMEOUT_S, b""

    def read(self, awake: bool) -> Frame:
        data = self._pictures.next()
        self._patience = READ_TIMEOUT_S
        return Frame.of_jpeg(time.monotonic(), data, self._mount)

    def _receive(self) -> bytes:
        pictures, messages = self._pipes
        deadline = time.monotonic() + self._patience
        while ready := select.select([pictures, messages], [], [], max(0.0, deadline - time.monotonic()))[0]:
            pipe = ready[-1]  # messages first, so that the reason for an exit has been read by the end of the pictures
            if not (data := os.read(pipe, PIPE_BYTES)):
                reason = self._said.decode(errors="replace").strip().rpartition("\n")[2].removeprefix("ERROR:")
                raise CameraError(f"{PROGRAM} stopped: {reason.strip(' *') or 'no reason given'}")
            if pipe == pictures:
                return data
            self._said = (self._said + data)[-300:]
            if time.monotonic() > deadline:
                break
        raise CameraError("the Pi camera module sends no pictures; check its ribbon cable")

    def close(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()
        self._process = None
