"""A 720p MJPEG webcam in a real room, and what can be put in front of it."""

import argparse
import json
import subprocess
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from pipelines.core.events import Event
from pipelines.core.frame import Frame
from pipelines.core.sighting import Floats, Picture, Sighting
from pipelines.features.raised import raised_hands
from pipelines.files.datasets import read_dataset
from pipelines.files.inputs import open_input, track_clip
from pipelines.files.photos import read_photo
from pipelines.loop import Loop

SIZE = (1280, 720)
FPS = 30
NOISE = 5.0  # grey levels, before compression
JPEG_QUALITY = 85


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="The folder of data sets.")
    cv2.setNumThreads(1)
    return parser


def video_pictures(path: Path) -> Iterator[Picture]:
    """At the webcam's size."""
    return (cv2.resize(frame.picture(), SIZE) for frame in open_input(path) if isinstance(frame, Frame))


class Webcam:
    def __init__(self, data: Path) -> None:
        self.room = next(islice(video_pictures(data / "rooms" / "walk-in.mp4"), 1))
        self._random = np.random.default_rng(0)
        self._noise = self._random.normal(0, NOISE, (SIZE[1] + 200, SIZE[0] + 200, 3)).round().astype(np.int8)

    def jpeg(self, picture: Picture) -> bytes:
        top, left = self._random.integers(0, 200, 2)
        noisy = cv2.add(picture, self._noise[top : top + SIZE[1], left : left + SIZE[0]], dtype=cv2.CV_8U)
        return cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()

    def frame(self, t: float, scene: Callable[[], Picture]) -> Frame:
        """Made only if it is looked at."""
        return Frame.deferred(t, lambda: Frame.of_jpeg(t, self.jpeg(scene())).picture())


def real_palms(data: Path, count: int) -> Iterator[tuple[Picture, Floats]]:
    """Photos of people holding up a palm, each with that hand's landmarks."""
    paths = [example.path for example in read_dataset(data / "hagrid") if example.label == "palm"]
    for path in paths[:: max(1, len(paths) // count)][:count]:
        if hand := raised_hands(track_clip(path))[0]:
            yield read_photo(path), hand.points


def place_photo(room: Picture, photo: Picture, hand: Floats, hand_px: float, at: tuple[float, float]) -> Picture:
    """The photo scaled so that its hand is that long from wrist to fingertip, with the hand at that place."""
    scale = hand_px / float(np.linalg.norm(hand[12, :2] - hand[0, :2]))
    scaled = cv2.resize(
        photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    )
    shift = np.column_stack([np.eye(2), np.rint(np.array(at) - hand[9, :2] * scale)])
    return cv2.warpAffine(scaled, shift, SIZE, room.copy(), cv2.INTER_NEAREST, cv2.BORDER_TRANSPARENT)


def events_of(loop: Loop, items: Iterable[Frame | Sighting]) -> Iterator[Event]:
    for item in items:
        yield from loop.step(item).events
    yield from loop.finish().events


def ask_stock(python: Path, *arguments: str | Path) -> Any:
    """Run stock_mediapipe.py with a Python that has the mediapipe package."""
    command = [python, Path(__file__).with_name("stock_mediapipe.py"), *arguments]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
