"""The Raspberry Pi camera module, through `rpicam-vid`: its video nodes give only raw sensor data."""

import os
import re
import select
import subprocess
import time
from dataclasses import dataclass

from daemon.cameras.feed import ENOUGH_FPS, OPEN_TIMEOUT_S, READ_TIMEOUT_S, CameraError, Feed
from daemon.cameras.mjpeg import JpegSplitter
from daemon.cameras.settings import CameraSettings
from pipelines.core.frame import Frame

PROGRAM = "rpicam-vid"
JPEG_QUALITY = 80
PIPE_BYTES = 1 << 16
_CAMERA = re.compile(r"^(\d) : (\S+)(.*(?:\n[ \t].*)*)", re.MULTILINE)
_MODE = re.compile(r"(?:'\D*(\d+)\w*' : )?(\d+)x(\d+) \[([\d.]+) fps - \(\d+, \d+\)/(\d+)x\d+ crop\]")


@dataclass(frozen=True)
class SensorMode:
    width: int
    height: int
    bits: int
    fps: float  # the most that it offers
    field: int  # of view: how many of the sensor's pixels it spans from side to side


def _listing() -> dict[str, tuple[str, str]]:
    """By each module's number: its sensor, and the text that lists its modes."""
    try:
        listing = subprocess.run([PROGRAM, "--list-cameras"], capture_output=True, timeout=OPEN_TIMEOUT_S)
    except (OSError, subprocess.TimeoutExpired):
        return {}
    found = _CAMERA.findall((listing.stdout + listing.stderr).decode(errors="replace"))
    return {number: (sensor, modes) for number, sensor, modes in found}


def attached() -> dict[str, str]:
    """The name of each module, by its camera.source."""
    names = {number: f"Pi camera module ({sensor})" for number, (sensor, _) in _listing().items()}
    return {"picamera" if number == "0" else f"picamera:{number}": name for number, name in names.items()}


def widest_mode(listed: str, wanted: CameraSettings) -> SensorMode | None:
    """The smallest that is fast enough and sees the whole room. rpicam-vid goes by size alone, and takes a crop."""
    modes, bits = [], "10"
    for stated, width, height, fps, field in _MODE.findall(listed):
        bits = stated or bits  # only a format's first line names it
        modes.append(SensorMode(int(width), int(height), int(bits), float(fps), int(field)))

    def cost(mode: SensorMode) -> tuple[float, ...]:
        share = round(mode.field / max(other.field for other in modes), 1)
        too_small = mode.width < wanted.width or mode.height < wanted.height
        return -min(mode.fps, wanted.fps, ENOUGH_FPS), -share, too_small, mode.width * mode.height, -mode.bits

    return min(modes, key=cost, default=None)


class PiCameraFeed(Feed):
    name = "Pi camera module"
    open_timeout_s = 2 * OPEN_TIMEOUT_S  # it is listed first

    def __init__(self, settings: CameraSettings) -> None:
        self._settings, self._number = settings, settings.source.partition(":")[2] or "0"
        self._mount = settings.mount
        self._process: subprocess.Popen[bytes] | None = None
        self._pictures = JpegSplitter(bytes)
        self._patience = OPEN_TIMEOUT_S
        self._said = b""
        self._pipes: list[int] = []

    def _command(self) -> list[str]:
        wanted = self._settings
        mode = widest_mode(_listing().get(self._number, ("", ""))[1], wanted)
        fps = min(wanted.fps, int(mode.fps)) if mode else wanted.fps  # asked for more, it would take the crop after all
        return [
            *(PROGRAM, "--nopreview", "--flush", "--verbose", "0", "--timeout", "0", "--output", "-"),
            *("--codec", "mjpeg", "--quality", str(JPEG_QUALITY), "--camera", self._number),
            *("--width", str(wanted.width), "--height", str(wanted.height), "--framerate", str(fps)),
            *(("--mode", f"{mode.width}:{mode.height}:{mode.bits}") if mode else ()),
            *("--exposure", "sport" if wanted.short_exposure else "normal"),
        ]

    def open(self) -> None:
        try:
            self._process = subprocess.Popen(
                self._command(), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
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
