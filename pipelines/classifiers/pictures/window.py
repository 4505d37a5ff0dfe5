"""The square of a picture that holds the hand, so that every method sees hands at one size wherever they are."""

from dataclasses import dataclass

import cv2
import numpy as np

from pipelines.core.sighting import Floats, Picture

MARGIN = 1.3  # a window's side, in lengths of the landmarks' bounding box
LIGHT_REACH = 49  # pixels of a network's input over which brightness and contrast are evened out
FLAT = 6.0  # grey levels; less contrast than this is noise, and is not amplified


@dataclass(frozen=True, slots=True)
class Window:
    x: float  # the centre, in the picture's pixels
    y: float
    side: float

    @classmethod
    def around(cls, points: Floats, margin: float = MARGIN) -> "Window":
        low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
        x, y = (low + high) / 2
        return cls(float(x), float(y), max(float((high - low).max()) * margin, 2.0))

    def widened(self, times: float) -> "Window":
        return Window(self.x, self.y, self.side * times)

    def cut(self, picture: Picture, size: int) -> Picture:
        """The window at `size` pixels square. Beyond the picture is the colour of its edge."""
        fine = int(np.clip(round(self.side / size), 1, 4))  # samples averaged along a pixel, against noise and aliasing
        step = self.side / (size * fine)
        start = (step - self.side) / 2 - 0.5
        to_picture = np.array([[step, 0, self.x + start], [0, step, self.y + start]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(picture, to_picture, (size * fine,) * 2, flags=flags, borderValue=edge_colour(picture))
        return resized(np.asarray(cut, np.uint8), size, size)

    def place(self, points: Floats, size: int) -> Floats:
        """Where points of the picture lie in the cut."""
        return (((points[:, :2] - (self.x, self.y)) / self.side + 0.5) * size).astype(np.float32)


def edge_colour(picture: Picture) -> list[float]:
    """Plain, because repeating the edge would draw out a finger that touches it."""
    edge = np.concatenate([picture[0, ::4], picture[-1, ::4], picture[::4, 0], picture[::4, -1]])
    return [float(level) for level in np.median(edge, axis=0)]


def resized(picture: Picture, width: int, height: int) -> Picture:
    how = cv2.INTER_AREA if width < picture.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(picture, (width, height), interpolation=how), np.uint8)


def evenly_lit(picture: Picture) -> Floats:
    """A network's input: local contrast, which is much the same in dim and bright light and on any skin."""
    colour = picture.astype(np.float32)
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    mean, square = (cv2.blur(plane, (LIGHT_REACH, LIGHT_REACH)) for plane in (grey, grey * grey))
    spread = np.sqrt(np.maximum(square - mean * mean, 0)) + FLAT
    return np.asarray(cv2.divide(cv2.subtract(colour, cv2.merge([mean] * 3)), cv2.merge([spread] * 3)), np.float32)


def as_printed(picture: Picture) -> Floats:
    """The input of the networks under their paper's settings: the whole picture at 64x64, from 0 to 1."""
    return np.asarray(resized(picture, 64, 64) / 255, np.float32)
