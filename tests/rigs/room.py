"""A noisy room with things in it, and the drawn hand anywhere and at any size."""

from functools import cache, partial

import cv2
import numpy as np

from pipelines.core.frame import Frame
from pipelines.core.sighting import Hand, Sighting
from pipelines.synthetic.painter import paint
from pipelines.synthetic.performer import perform

SIZE = (640, 360)


@cache
def _furnished(size):
    blocks = np.random.default_rng(0).integers(50, 130, (6, 10, 1)) + np.array([20, 8, 0])
    return cv2.resize(blocks.astype(np.uint8), size, interpolation=cv2.INTER_NEAREST)


@cache
def _noise(size, sigma):
    return np.random.default_rng(1).normal(0, sigma, (size[1] + 64, size[0] + 64, 3)).round().astype(np.int8)


@cache
def _palm():
    """Landmarks of an open palm, centred, one unit from wrist to fingertip."""
    shown = [sighting for sighting in perform([]) if sighting.hands]
    points = shown[len(shown) // 2].hands[0].points
    return (points - points[:, :2].mean(axis=0) @ np.eye(2, 3)) / np.linalg.norm(points[12, :2] - points[0, :2])


def palm(x, y, length=110):
    return (_palm() * length + [x, y, 0]).astype(np.float32)


def room(*hands, size=SIZE):
    return paint(Sighting(0, *size, tuple(Hand(points) for points in hands)), _furnished(size))


def noisy(picture, t=0.0, sigma=3):
    height, width = picture.shape[:2]
    top, left = np.random.default_rng(abs(round(t * 1000))).integers(0, 64, 2)
    return cv2.add(picture, _noise((width, height), sigma)[top : top + height, left : left + width], dtype=cv2.CV_8U)


def film(scene, seconds, fps=30, sigma=3):
    """Frames of `scene(t)`, each painted only if it is looked at."""

    def shoot(t):
        return noisy(scene(t), t, sigma)

    return [Frame.deferred(number / fps, partial(shoot, number / fps)) for number in range(round(seconds * fps))]


def smeared(scene, exposure):
    return lambda t: np.mean([scene(t + at) for at in np.linspace(-exposure / 2, exposure / 2, 7)], 0).astype(np.uint8)
