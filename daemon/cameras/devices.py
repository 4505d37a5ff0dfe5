"""Finding USB cameras among the video nodes, and finding the same one again after it was renumbered."""

import errno
import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from daemon.cameras.feed import CameraError
from daemon.cameras.v4l2 import Identity, Node

# compose.yaml shows the host's devices here, so that the container keeps a /dev of its own.
DEV = Path("/host/dev" if Path("/host/dev").is_dir() else "/dev")
VIDEO_MAJOR = 81  # the kernel's number for video nodes


@dataclass(frozen=True)
class UsbCamera:
    path: Path
    identity: Identity


def _nodes() -> list[Path]:
    return sorted(DEV.glob("video[0-9]*"), key=lambda path: (len(path.name), path.name))


def _inspect(path: Path) -> Identity | None:
    if os.major(path.stat().st_rdev) != VIDEO_MAJOR:  # merely opening a watchdog or a serial port has effects
        raise OSError(errno.ENODEV, os.strerror(errno.ENODEV))
    with closing(Node(path)) as node:
        return node.identity()


def scan() -> list[UsbCamera]:
    """The cameras that this user may open, lowest number first."""
    found: list[UsbCamera] = []
    for path in _nodes():
        try:
            identity = _inspect(path)
        except OSError:
            continue
        # A laptop's infrared sensor is a second node of its camera.
        if identity and all(identity != other.identity for other in found):
            found.append(UsbCamera(path, identity))
    return found


def stable_source(device: UsbCamera, among: list[UsbCamera]) -> str:
    """udev's link that survives a reboot: by model and serial number or, for twins, which may share both, by socket."""
    twins = sum(other.identity.card == device.identity.card for other in among) > 1
    for folder in ["by-path"] if twins else ["by-id", "by-path"]:
        for link in sorted((DEV / "v4l" / folder).glob("*")):
            if link.resolve() == device.path.resolve():
                return f"/dev/{link.relative_to(DEV)}"
    return f"/dev/{device.path.name}"


class CameraFinder:
    """Turns a `camera.source` into a device, and afterwards keeps to the camera that it meant."""

    def __init__(self, source: str) -> None:
        name = f"video{int(source)}" if source.isdigit() else source.removeprefix("/dev/")
        self._path = None if source.lower() == "auto" else DEV / name
        self._own: Identity | None = None
        self._others: set[Identity] = set()

    def candidates(self) -> list[UsbCamera]:
        """Never empty. Several only for `auto`, which takes the first that no other program is using."""
        cameras = [camera for camera in scan() if camera.identity not in self._others]
        if self._own:
            same = [camera for camera in cameras if camera.identity == self._own]
            same = same or [camera for camera in cameras if camera.identity.card == self._own.card]
            if same and not (self._path and self._path.is_symlink()):
                return same[:1]
        if self._path is None:
            if cameras:
                return cameras
            for path in _nodes():
                self._named(path, missing_ok=True)  # raises for one that may not be opened
        elif (device := self._named(self._path)) and (self._path.is_symlink() or device.identity not in self._others):
            return [device]
        if self._own:
            raise CameraError(f"{self._own.card} has been unplugged")
        raise CameraError("no camera found; plug in a USB camera, or set camera.source (picamera for the Pi's module)")

    def remember(self, device: UsbCamera) -> None:
        self._own = device.identity
        self._others = {camera.identity for camera in scan()} - {device.identity}

    def _named(self, path: Path, missing_ok: bool = False) -> UsbCamera | None:
        try:
            if identity := _inspect(path):
                return UsbCamera(path, identity)
            problem = "is not a camera, but a codec, a metadata node or a part of the Pi camera module"
        except PermissionError:
            raise CameraError(f"no permission to open {path}; add this user to the group 'video'") from None
        except FileNotFoundError:
            problem = "does not exist"
        except OSError:
            problem = "is not a camera"
        if missing_ok or self._own:
            return None
        cameras = scan()
        advice = f"try {stable_source(cameras[0], cameras)}" if cameras else "no USB camera is plugged in"
        raise CameraError(f"{path} {problem}; {advice}")
