"""A studio photo of a hand as it would look in clutter, in low light and in bright light. All three are simulated."""

from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

import cv2
import numpy as np

from benchmarks.poor_webcam import add_noise
from pipelines.classifiers.pictures.skin import Mask, largest_patch, tidied
from pipelines.core.frame import Frame
from pipelines.core.sighting import Picture
from pipelines.files.datasets import read_dataset
from pipelines.files.inputs import open_input

Condition = Callable[[Picture, np.random.Generator], Picture]

LOW_GAIN = 0.2
LOW_NOISE = 4.0  # grey levels
BRIGHT_GAIN = 1.8
PATCH_PX = 200  # of a room, behind one hand


def conditions(rooms: Path) -> dict[str, Condition]:
    firsts = (frame for example in read_dataset(rooms) for frame in islice(open_input(example.path), 1))
    backgrounds = [frame.picture() for frame in firsts if isinstance(frame, Frame)]
    return {
        "cluttered": lambda picture, rng: _cluttered(picture, backgrounds, rng),
        "low light": lambda picture, rng: add_noise(picture, LOW_NOISE, rng, LOW_GAIN),
        "bright light": lambda picture, _: np.asarray(cv2.convertScaleAbs(picture, alpha=BRIGHT_GAIN), np.uint8),
    }


def _cluttered(picture: Picture, rooms: Sequence[Picture], rng: np.random.Generator) -> Picture:
    """The hand, keyed out by a fixed range of skin colour, before the busiest of five patches of real rooms."""

    def patch() -> Picture:
        room = rooms[rng.integers(len(rooms))]
        y, x = rng.integers(np.array(room.shape[:2]) - PATCH_PX)
        cut = room[y : y + PATCH_PX, x : x + PATCH_PX]
        return np.asarray(cv2.resize(cut, picture.shape[1::-1], interpolation=cv2.INTER_AREA), np.uint8)

    busiest = max((patch() for _ in range(5)), key=lambda cut: np.count_nonzero(cv2.Canny(cut, 50, 100)))
    hand = cv2.GaussianBlur(_keyed(picture), (3, 3), 0).astype(np.float32) / 255
    return np.asarray(cv2.blendLinear(picture, busiest, hand, 1 - hand), np.uint8)


def _keyed(picture: Picture) -> Mask:
    hue, saturation, value = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2HSV))
    red = cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb)[..., 1]
    skin = ((hue <= 25) | (hue >= 165)) & (saturation >= 35) & (value >= 30) & (red >= 135)
    return largest_patch(tidied(skin.astype(np.uint8) * 255))
