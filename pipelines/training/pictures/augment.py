"""Varied copies of training photos, so that a network shown hands on a white wall also knows them in a dim room."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from pipelines.classifiers.pictures.silhouette import Silhouette, mask_and_grey
from pipelines.classifiers.pictures.skin import Mask, cut_out
from pipelines.classifiers.pictures.window import resized
from pipelines.core.sighting import Floats, Picture
from pipelines.training.pictures.photos import TrainingPhoto

TILT = 20.0  # degrees, either way
SILHOUETTE_TILT = 18.0
STRETCH = 0.12  # of width against height, either way
CLUTTERED = 0.5  # the share of copies whose background is replaced
CLUTTER_PX = 1024
MASK_PX = 96


@dataclass(frozen=True, slots=True)
class Surroundings:
    """A hand's window and what surrounds it."""

    picture: Picture
    hand: Mask
    window_px: float  # the side of the hand's window, which is in the middle
    mirror: bool

    @classmethod
    def of(cls, example: TrainingPhoto, picture: Picture, window_px: int, context: int) -> "Surroundings":
        """`context` is the scene's side, in windows."""
        _, mask = cut_out(picture, example.window, example.photo.hand, MASK_PX)
        grown = np.asarray(cv2.dilate(mask, np.ones((3, 3), np.uint8)), np.uint8)
        matte = np.pad(resized(grown, window_px, window_px), window_px * (context - 1) // 2)
        return cls(example.window.widened(context).cut(picture, len(matte)), matte, window_px, example.mirror)


class Augmenter:
    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._clutter = _draw_clutter(rng)
        self._noise = rng.standard_normal((256, 256, 3), np.float32)

    def restage(self, scene: Surroundings, size: int, fill: float, shift: float) -> tuple[Picture, Floats]:
        """A copy `size` square, and the 2x3 matrix that leads there from the scene.

        The hand's window takes `fill` of the side, and is off centre by up to `shift` of the side.
        """
        rng = self._rng
        tilt, stretch, x, y = rng.uniform(-1, 1, 4)
        matrix = cv2.getRotationMatrix2D((0, 0), TILT * tilt, size * fill / scene.window_px)
        matrix[0] *= (1 + STRETCH * stretch) * (-1 if scene.mirror and rng.random() < 0.5 else 1)
        matrix[:, 2] = size * (0.5 + shift * np.array([x, y])) - matrix[:, :2].sum(axis=1) * len(scene.picture) / 2
        copy = cv2.warpAffine(scene.picture, matrix, (size, size), borderMode=cv2.BORDER_REPLICATE)
        if rng.random() < CLUTTERED:
            hand = cv2.warpAffine(scene.hand, matrix, (size, size)).astype(np.float32) / 255
            shaded = cv2.convertScaleAbs(copy, alpha=rng.uniform(0.4, 1.1))  # darker skin, or a hand against the light
            copy = cv2.blendLinear(shaded, self.clutter(size), hand, 1 - hand)
        return self.relight(np.asarray(copy, np.uint8)), matrix.astype(np.float32)

    def clutter(self, size: int) -> Picture:
        side = int(size * self._rng.uniform(0.5, 2))
        x, y = self._rng.integers(0, CLUTTER_PX - side, 2)
        return np.asarray(cv2.resize(self._clutter[y : y + side, x : x + side], (size, size)), np.uint8)

    def relight(self, picture: Picture) -> Picture:
        """Another exposure, lamp colour, focus and sensor."""
        rng = self._rng
        exposure, saturation, blur, noise = rng.random(4)
        if blur < 0.25:
            picture = np.asarray(cv2.GaussianBlur(picture, (5, 5), 0.4 + 3 * blur), np.uint8)
        colourful = max(0.0, 1.5 * saturation - 0.15)  # a tenth are grey, as under infrared
        mix = colourful * np.eye(3) + (1 - colourful) / 3
        gains = 2 ** (2.6 * np.sqrt(exposure) - 1.9 + 0.15 * min(colourful, 1) * rng.standard_normal((3, 1)))
        lit = cv2.transform(picture, gains * mix)
        x, y = rng.integers(0, len(self._noise) - len(picture), 2)
        grain = self._noise[y : y + len(picture), x : x + len(picture)]
        return np.asarray(cv2.addWeighted(lit, 1, grain, 6 * noise**2, 0, dtype=cv2.CV_8U), np.uint8)


def silhouettes(example: TrainingPhoto, count: int, rng: np.random.Generator) -> Iterator[Silhouette]:
    """The photo's own, then tilted and stretched ones, every other one as the other hand."""
    mask, grey = mask_and_grey(example.photo.picture(), example.window, example.photo.hand)
    for number in range(count):
        tilt, stretch = rng.uniform(-1, 1, 2) * (number > 1)
        warp = cv2.getRotationMatrix2D((0, 0), SILHOUETTE_TILT * tilt, 1)[:, :2]
        warp[0] *= (1 + STRETCH * stretch) * (-1 if example.mirror and number % 2 else 1)
        yield Silhouette.cropped(mask, grey, warp)


def _draw_clutter(rng: np.random.Generator) -> Picture:
    """Overlapping blocks, blobs and bars, large to small: the edges and dull colours of a room, skin's among them."""
    canvas = np.full((CLUTTER_PX, CLUTTER_PX, 3), 128, np.uint8)
    for extent in np.sort(8 / rng.uniform(0.03, 1, 2500))[::-1]:
        tint = (-0.25, -0.05, 0.2) if rng.random() < 0.3 else rng.normal(0, 0.15, 3)
        colour = (rng.uniform(15, 240) * (1 + np.array(tint))).clip(0, 255).tolist()
        tilt = rng.uniform(0, 180) if rng.random() < 0.5 else 90.0 * rng.integers(2)
        sides = (extent * rng.uniform(1, 3), extent * rng.uniform(0.1, 1))
        shape = (tuple(rng.uniform(0, CLUTTER_PX, 2)), sides, tilt)
        if rng.random() < 0.3:
            cv2.ellipse(canvas, shape, colour, cv2.FILLED)
        else:
            cv2.fillConvexPoly(canvas, cv2.boxPoints(shape).astype(np.int32), colour)
    shade = cv2.resize(rng.uniform(0.75, 1.15, (64, 64)), canvas.shape[:2], interpolation=cv2.INTER_CUBIC)
    return np.asarray(cv2.GaussianBlur(cv2.convertScaleAbs(canvas * shade[..., None]), (3, 3), 0), np.uint8)
