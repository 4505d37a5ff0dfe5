"""Pictures of the drawn hand in a noisy room, as a file or for a network camera."""

from collections import deque
from functools import cache

import cv2
import numpy as np

from pipelines.core.sighting import Sighting
from pipelines.synthetic.painter import paint
from pipelines.synthetic.performer import perform
from tests.rigs.network_cameras import jpeg

SIZE = (480, 360)


@cache
def empty_walls(size):
    wall = paint(Sighting(0, *size)).astype(np.float32)
    wall[:, : size[0] // 10] *= 0.5
    rng = np.random.default_rng(0)
    return [(wall + rng.normal(0, 2, wall.shape)).clip(0, 255).astype(np.uint8) for _ in range(7)]


def drawn(gestures, fps, size=SIZE, **options):
    walls, sightings = empty_walls(size), perform(gestures, fps=fps, size=size, hand_px=0.4 * size[1], **options)
    return [paint(sighting, walls[number % len(walls)]) for number, sighting in enumerate(sightings)]


def write_avi(path, pictures, fps):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), fps, pictures[0].shape[1::-1])
    for picture in pictures:
        video.write(picture)
    video.release()


@cache
def jpegs(gesture, fps, size=SIZE, wake=True):
    """One gesture; for None, the empty room."""
    return [jpeg(picture) for picture in (drawn([gesture], fps, size, wake=wake) if gesture else empty_walls(size))]


class Stage:
    """`pictures` for a network camera: an empty room, until the drawn hand is cued."""

    def __init__(self, fps):
        self.fps, self.size = fps, SIZE
        self.cued = deque()

    def cue(self, gesture, wake=True):
        self.cued.extend(jpegs(gesture, self.fps, self.size, wake))

    def __call__(self, number):
        empty = jpegs(None, self.fps, self.size)
        return self.cued.popleft() if self.cued else empty[number % len(empty)]
